"""The PubTator format, in which MedMentions comes: abstracts, then their mentions."""

import re
from collections.abc import Iterable, Iterator

from fewlabel.ingest.rows import Row

TEXT_LINE = re.compile(r"(\d+)\|([ta])\|(.*)")


def read_abstracts(lines: Iterable[str]) -> Iterator[Row]:
    """Each title with its abstract."""
    title = ""
    for line in lines:
        if match := TEXT_LINE.match(line):
            if match[2] == "t":
                title = match[3]
            else:
                yield Row(match[1], f"{title}\n\n{match[3]}")


def read_mentions(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each mention's words, with its semantic types joined by commas."""
    for line in lines:
        cells = line.rstrip("\r\n").split("\t")
        if len(cells) >= 6 and not TEXT_LINE.match(line):
            yield cells[3], cells[4]
