"""A user's file: its bytes, the options for it, and what to tell the user about it."""

import gzip
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO, cast

from fewlabel.errors import InputError
from fewlabel.ingest.rows import Columns

_GZIP_SIGNATURE = b"\x1f\x8b"


def option(name: str) -> str:
    """Name a field of `Columns` as a config key and as a flag."""
    return f"`{name}:` or --{name.replace('_', '-')}"


def quoted(values: Iterable[str], limit: int = 12) -> str:
    """List values in a message, cutting long ones and long lists short."""
    shown = [repr(v if len(v) <= 50 else v[:50] + "…") for v in islice(values, limit + 1)]
    return ", ".join(shown if len(shown) <= limit else [*shown[:limit], "…"])


@dataclass
class Source:
    """A file or folder that is being read."""

    path: Path
    columns: Columns
    notes: list[str] = field(default_factory=list)
    # False when the options were meant for another file, and so are only hints.
    strict: bool = True
    _noted: set[str] = field(default_factory=set, init=False)

    @property
    def suffix(self) -> str:
        """The suffix in lower case, looking past `.gz`."""
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    def is_folder(self) -> bool:
        """Tell whether this is a folder. A path that is wrong is left for `open` to explain."""
        try:
            return self.path.is_dir()
        except OSError:
            return False

    def error(self, problem: str, place: str | None = None) -> InputError:
        """Make the error for a problem at a place such as "line 3"."""
        return InputError(
            f"{self.path}, {place}: {problem}" if place else f"{self.path}: {problem}"
        )

    def note(self, remark: str, place: str | None = None) -> None:
        """Tell the user something once, with the first place that it applies to."""
        if remark not in self._noted:
            self._noted.add(remark)
            self.notes.append(f"{self.path.name}: {remark}{f' (first: {place})' if place else ''}.")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the bytes, unpacked if they are gzipped."""
        try:
            with self.path.open("rb") as file:
                packed = file.read(2) == _GZIP_SIGNATURE
                file.seek(0)
                yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if packed else file
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self.error("the gzip data is damaged or cut short. Copy it again.") from error
        except OSError as error:
            raise self.error(
                f"cannot be read ({error.strerror or error}). Check the path."
            ) from error

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        """Open the bytes for a reader that jumps about, which is slow within gzip data."""
        with self.open() as file:
            if not isinstance(file, gzip.GzipFile):
                yield file
                return
            with tempfile.TemporaryFile() as unpacked:
                shutil.copyfileobj(file, unpacked)
                yield unpacked

    def first_bytes(self, count: int) -> bytes:
        """Read the start of the file."""
        with self.open() as file:
            return file.read(count)
