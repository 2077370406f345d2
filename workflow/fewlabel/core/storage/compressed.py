"""Reading files that may be compressed, and their checksums."""

import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from fewlabel.core.errors import InputError

# Those of zlib, ISA-L, xz and Zstandard, which have no common base. xopen picks the library.
_DECOMPRESSION_ERRORS = ("error", "IsalError", "LZMAError", "ZstdError")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The content of a file, unpacked if it is gzip, bzip2 or xz."""
    from xopen import xopen

    try:
        # Given a descriptor, xopen goes by the content. A browser may unpack a file and keep `.gz`.
        raw = os.fdopen(os.open(path, os.O_RDONLY), "rb")
        with raw, xopen(raw, "rb", threads=0) as file:
            yield file
    except Exception as error:
        if isinstance(error, OSError | EOFError) or type(error).__name__ in _DECOMPRESSION_ERRORS:
            reason = getattr(error, "strerror", None) or f"it is damaged or cut short: {error}"
            raise InputError(
                f"{path}: cannot be read ({reason}). Check the path, or copy it again."
            ) from error
        raise


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, with their endings."""
    with open_bytes(path) as file:
        yield from io.TextIOWrapper(file, "utf-8-sig", "replace")


def sha256(path: Path) -> str:
    """A file's checksum."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
