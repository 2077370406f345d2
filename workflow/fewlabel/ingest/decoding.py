"""From bytes to lines of text, in whichever encoding the file was saved."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from fewlabel.ingest.source import Source, option
from fewlabel.limits import MAX_LINE_CHARACTERS, MAX_TEXT_CHARACTERS

_CHUNK_BYTES = 1 << 20
_HEAD_BYTES = 1 << 16
# UTF-32 comes first, since its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive. Unpack it or, if it is a workbook, name it .xlsx",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as plain .xlsx or CSV",
    b"%PDF-": "a PDF. Save its text as .txt",
    b"{\\rtf": "rich text. Save it as plain text",
    b"\xfd7zXZ": "packed with xz. Unpack it",
    b"BZh91AY": "packed with bzip2. Unpack it",
}
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_UNDECODED = re.compile("[\udc80-\udcff]")
_WORD_IN_ANOTHER_SCRIPT = re.compile(rb"[\x80-\xff]{4,}")
_FIX = f"Save the file as UTF-8, or name its encoding with {option('encoding')}."


@contextmanager
def open_text(source: Source, encoding: str | None = None) -> Iterator[IO[str]]:
    """Open the file as text, with any kind of line end turned into a line feed."""
    encoding = encoding or find_encoding(source)
    with source.open() as file, io.TextIOWrapper(file, encoding) as text:
        yield text


def read_lines(source: Source, encoding: str | None = None) -> Iterator[str]:
    """Yield the lines, each with its line feed."""
    with open_text(source, encoding) as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS), ""), 1):
            if len(line) == MAX_LINE_CHARACTERS:
                raise source.error(
                    f"the line is far longer than the {MAX_TEXT_CHARACTERS:,} characters that a "
                    "text may have. Put each text on a line of its own.",
                    f"line {number}",
                )
            # Files that were joined end to end have byte-order marks further down, too.
            yield line.lstrip("\ufeff")


def read_head(source: Source) -> str:
    """Decode the start of the file, well enough to tell its format."""
    start = source.first_bytes(_HEAD_BYTES)
    head = start.decode(_wide_encoding(start) or "utf-8", "replace")
    return head.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def find_encoding(source: Source) -> str:
    """Name an encoding in which the whole file can be decoded."""
    start = source.first_bytes(_HEAD_BYTES)
    if wide := _wide_encoding(start):
        return _checked(source, wide)
    _refuse_binary(source, start)
    given = source.columns.encoding
    if given and source.strict:
        return _checked(source, given)
    line = _first_faulty_line(source, "utf-8")
    if line is None:
        return "utf-8"
    if given:
        return _checked(source, given)
    if not _looks_western(source):
        raise source.error(f"the text is neither UTF-8 nor Windows-1252. {_FIX}", f"line {line}")
    source.note(
        f"text that is not UTF-8 was read as Windows-1252; if letters look wrong, "
        f"set {option('encoding')}",
        f"line {line}",
    )
    return _checked(source, "cp1252")


def _wide_encoding(start: bytes) -> str | None:
    """Tell UTF-16 and UTF-32 by their mark, or by the zero bytes beside Latin letters."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if start.startswith(mark):
            return encoding
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > max(len(start) / 8, 10 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _refuse_binary(source: Source, start: bytes) -> None:
    for signature, kind in _NOT_TEXT.items():
        if start.startswith(signature):
            raise source.error(f"this is {kind}.")
    if len(_CONTROL_BYTE.findall(start)) > max(20, len(start) / 20):
        raise source.error("this is not a text file. Unpack it, or export it as CSV or .xlsx.")


def _checked(source: Source, encoding: str) -> str:
    try:
        "".encode(encoding)  # Unlike a look-up, this refuses codecs that are not for text.
        line = _first_faulty_line(source, encoding)
    except (LookupError, ValueError) as error:
        raise source.error(
            f"cannot be read as {encoding!r}. Set {option('encoding')} to a name such as "
            "utf-8, cp1251 or shift_jis."
        ) from error
    if line:
        raise source.error(f"the text is not valid {encoding}. {_FIX}", f"line {line}")
    return encoding


def _first_faulty_line(source: Source, encoding: str) -> int | None:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with source.open() as file:
        try:
            while chunk := file.read(_CHUNK_BYTES):
                # Encoding again refuses the lone surrogates that a few codecs let through.
                line += decoder.decode(chunk).encode().count(b"\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(encoding, "replace")
            return line + before.count("\n")
    return None


def _looks_western(source: Source) -> bool:
    """Tell accents among ASCII letters from other scripts, and from slightly damaged UTF-8."""
    with source.open() as file:
        chunks = iter(partial(file.read, _CHUNK_BYTES), b"")
        chunk = next((each for each in chunks if not each.isascii()), b"")
    high = len(chunk) - len(chunk.decode("ascii", "ignore"))
    undecoded = len(_UNDECODED.findall(chunk.decode("utf-8", "surrogateescape")))
    in_words = sum(map(len, _WORD_IN_ANOTHER_SCRIPT.findall(chunk)))
    return undecoded > 0.8 * high and in_words < 0.3 * high
