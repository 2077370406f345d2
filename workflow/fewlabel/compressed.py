"""Open a large file that may be compressed, and turn damage into a clear error."""

import bz2
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from fewlabel.errors import InputError


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The content of a plain, gzip or bzip2 file."""
    try:
        with path.open("rb") as file:
            magic = file.peek(3)[:3]
            if magic[:2] == b"\x1f\x8b":
                yield cast(IO[bytes], gzip.GzipFile(fileobj=file))
            else:
                yield bz2.BZ2File(file) if magic == b"BZh" else file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read ({error}). Check it, or get it again.") from error


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, with their endings."""
    with open_bytes(path) as file:
        yield from io.TextIOWrapper(file, "utf-8-sig", "replace")
