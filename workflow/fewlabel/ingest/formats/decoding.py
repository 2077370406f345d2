"""From bytes to lines of text."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO

from fewlabel.core.limits import (
    MAX_EMPTY_LINES,
    MAX_FILE_BYTES,
    MAX_LINE_CHARACTERS,
    MAX_TEXT_CHARACTERS,
)
from fewlabel.core.storage.compressed import open_bytes
from fewlabel.ingest.source import InputFile, option

_HEAD = 1 << 16
_UNICODE = [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive. Unpack it or, if it is a workbook, name it .xlsx",
    b"%PDF-": "a PDF. Save its text as .txt",
    b"{\\rtf": "rich text. Save it as plain text",
}
# Western text has single accented letters. A run of them is a word of another script.
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}[\xc0-\xff]")
_UNDECODED = re.compile("[\ud800-\udfff]")
_FIX = f"Save the file as UTF-8 text, or name its encoding with {option('encoding')}."


def find_encoding(source: InputFile) -> str:
    """The encoding from the options, or else as detected in the first line that is not ASCII."""
    import chardet

    for signature, kind in _NOT_TEXT.items():
        if source.first_bytes(len(signature)) == signature:
            raise source.error(f"this is {kind}.")
    with open_bytes(source.path) as file:
        chunks = islice(
            iter(lambda: file.read(_HEAD) + file.readline(_HEAD), b""), MAX_FILE_BYTES // _HEAD
        )
        line = next((chunk for chunk in chunks if b"\0" in chunk or not chunk.isascii()), b"")
    if b"\0" not in line:
        line = next((part for part in line.split(b"\n") if not part.isascii()), b"")
    found = chardet.detect(line, include_encodings=["utf-8", *_UNICODE, "cp1252"])["encoding"]
    found, given = (found or "utf-8").lower(), source.columns.encoding
    if found in _UNICODE:
        return found
    if given and (source.strict or found != "utf-8"):
        return given
    if found == "utf-8" or _OTHER_SCRIPT.search(line):
        return "utf-8"
    source.note(
        f"text that is not UTF-8 was read as Windows-1252; if letters look wrong, "
        f"set {option('encoding')}"
    )
    return "cp1252"


@contextmanager
def open_text(source: InputFile) -> Iterator[IO[str]]:
    """Open the file as text, with any kind of line end turned into a line feed."""
    source.encoding = encoding = source.encoding or find_encoding(source)
    with open_bytes(source.path) as file:
        try:
            text = io.TextIOWrapper(file, encoding, "surrogateescape")
        except (LookupError, ValueError) as error:
            raise source.error(
                f"cannot be read as {encoding!r}. Set {option('encoding')} to a name such as "
                "utf-8, cp1251 or shift_jis."
            ) from error
        try:
            yield text
        except UnicodeError as error:
            raise source.error(f"the text is not valid {encoding}. {_FIX}") from error


def read_lines(source: InputFile) -> Iterator[str]:
    """Yield the lines, each with its line feed."""
    filled = 0
    with open_text(source) as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS), ""), 1):
            if len(line) == MAX_LINE_CHARACTERS:
                raise source.error(
                    f"the line is far longer than the {MAX_TEXT_CHARACTERS:,} characters that a "
                    "text may have. Put each text on a line of its own.",
                    f"line {number}",
                )
            if not line.isspace():
                filled = number
            elif number - filled > MAX_EMPTY_LINES:
                raise source.error(
                    f"more than the limit of {MAX_EMPTY_LINES:,} empty lines follow. Remove them.",
                    f"line {filled + 1}",
                )
            if not line.isascii() and _UNDECODED.search(line):
                raise source.error(f"this is not {source.encoding} text. {_FIX}", f"line {number}")
            # Files that were joined end to end have byte-order marks further down, too.
            yield line.lstrip("\ufeff")


def read_head(source: InputFile) -> str:
    """The start of the file, from which its format is detected."""
    if source.head is None:
        with open_text(source) as text:
            source.head = text.read(_HEAD).replace("\ufeff", "")
    return source.head
