"""Refuse input that exceeds a limit while it is being read, before it fills the memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import IO

from fewlabel.core import limits
from fewlabel.core.storage.compressed import open_bytes
from fewlabel.ingest.formats.table import Record
from fewlabel.ingest.source import InputFile

_CHUNK = 1 << 20
# What a line costs in memory beyond its characters.
_LINE_OVERHEAD = 40
_SPLIT = "Split it, or give the unlabelled rows with --unlabelled, which are streamed."


class RecordSize:
    """The size of a record that is made of several lines."""

    def __init__(self, source: InputFile) -> None:
        self.source, self.size = source, 0

    def add(self, characters: int, first_line: int) -> None:
        """Count a line."""
        self.size += characters + _LINE_OVERHEAD
        if self.size > limits.MAX_RECORD_CHARACTERS:
            raise too_long(self.source, f"line {first_line}")


def too_long(source: InputFile, place: str | None) -> Exception:
    """The error for a record past the limit."""
    return source.error(
        f"one record is far longer than the limit of {limits.MAX_TEXT_CHARACTERS:,} characters for "
        "a text. Check that it ends where it should, or split it.",
        place,
    )


@dataclass
class Scan:
    """A stream's size, how often it has a mark, and roughly the most bytes between two marks."""

    size: int = 0
    marks: int = 0
    longest: int = 0


def scan(file: IO[bytes], mark: bytes, most_marks: int) -> Scan:
    """Measure a stream without keeping it. This ends as soon as it is past a limit."""
    found, run = Scan(), 0
    for chunk in iter(partial(file.read, _CHUNK), b""):
        count = chunk.count(mark)
        run = 0 if count else run + len(chunk)
        found = Scan(found.size + len(chunk), found.marks + count, max(found.longest, run))
        if found.size > limits.MAX_FILE_BYTES or found.marks > most_marks:
            break
    return found


def too_large(source: InputFile) -> Exception:
    """The error for a file past the limit."""
    return source.error(
        f"the file is past the limit of {limits.MAX_FILE_BYTES >> 20:,} MB or "
        f"{limits.MAX_LINES:,} lines, once it is unpacked. {_SPLIT}"
    )


def too_many(source: InputFile) -> Exception:
    """The error for more records than the limit."""
    return source.error(
        f"there are more than the limit of {limits.MAX_RECORDS:,} records. {_SPLIT}"
    )


def check_fits_memory(source: InputFile) -> None:
    """Refuse a file that is too large to hold, by one quick pass over its bytes."""
    if not source.is_folder():
        with open_bytes(source.path) as file:
            found = scan(file, b"\n", limits.MAX_LINES)
        if found.size > limits.MAX_FILE_BYTES or found.marks > limits.MAX_LINES:
            raise too_large(source)


def hold(source: InputFile, records: Iterable[Record]) -> list[Record]:
    """Read all records into a list, and refuse the file if there are too many."""
    held, size = [], 0
    for record in records:
        held.append(record)
        size += sum(map(len, record.cells.values()))
        if len(held) > limits.MAX_RECORDS:
            raise too_many(source)
        if size > limits.MAX_FILE_BYTES:
            raise too_large(source)
    return held
