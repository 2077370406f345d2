"""fastText's training format: a text on each line, with words like `__label__spam` as labels."""

import re
from collections.abc import Iterator

from fewlabel.ingest.formats.decoding import read_head, read_lines
from fewlabel.ingest.formats.table import Cell, Record, Table
from fewlabel.ingest.source import InputFile

SUFFIXES = ()
OPTIONS = ("encoding",)

_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")


def recognises(source: InputFile) -> bool:
    """Tell whether a line near the start has a label."""
    return bool(_LABEL.search(read_head(source)))


def read(source: InputFile) -> Table:
    """Read a record for each line that is not blank."""
    return Table(["text", "label"], _records(source))


def _records(source: InputFile) -> Iterator[Record]:
    for number, line in enumerate(read_lines(source), 1):
        if line.strip():
            # doccano adds its annotators' comments at the end.
            text, *comments = _LABEL.sub("", line).split(" __comment__")
            cells: dict[str, Cell] = {"text": text, "label": tuple(_LABEL.findall(line)) or ""}
            yield Record(
                f"line {number}", cells | ({"comments": tuple(comments)} if comments else {})
            )
