"""Concepts from a list of terms: a user's own, or the one that MedMentions yields."""

import csv
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Self

from fewlabel.core.errors import InputError
from fewlabel.core.fitting import FitContext
from fewlabel.ingest.corpora import pubtator
from fewlabel.ingest.formats.decoding import read_lines
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile
from fewlabel.text.annotate.phrases import PhraseSource
from fewlabel.text.annotate.semantic_types import read_type_names

_HEADINGS = {"phrase", "term", "word", "text"}
_TABBED = re.compile(r'(?:^|\t)(?:"((?:[^"]|"")+)"(?![^\t])|([^\t]*))')


class Lexicon(PhraseSource, tag="concepts/lexicon"):
    """A term, its concept and optionally a count on each line; or a PubTator file."""

    path: str = "resource:medmentions-lexicon"
    """The list, separated by tabs, commas or semicolons, with or without a header."""
    type_names: str | None = None
    """MetaMap's list of semantic types, for a lexicon whose concepts are TUIs."""

    def files(self) -> list[str]:
        return [self.path, *([self.type_names] if self.type_names else [])]

    def fit(self, context: FitContext) -> Self:
        path = context.paths[self.path]
        entries = _entries(path)
        if self.type_names:
            # Of several types the first stands for the phrase; `UnknownType` is none.
            names = read_type_names(context.paths[self.type_names])
            typed = ((phrase, types.split(",")[0], count) for phrase, types, count in entries)
            entries = ((phrase, names[tui], count) for phrase, tui, count in typed if tui in names)
        self.keep(entries)
        if not self.phrases_:
            raise InputError(f"{path}: holds no term. Give a term and its concept on each line.")
        return self


def _entries(path: Path) -> Iterator[tuple[str, str, int]]:
    lines = [line.rstrip("\n") for line in read_lines(InputFile(path, Columns()))]
    first = next(chain(filter(str.strip, lines), [""]))
    if pubtator.TEXT_LINE.match(first):
        yield from ((phrase, types, 1) for phrase, types in pubtator.read_mentions(lines))
        return
    delimiter = "\t" if "\t" in first else max(",;", key=first.count)
    header = [cell.lower() for cell in _cells(first, delimiter)]
    swapped = header[1] in _HEADINGS and header[0] not in _HEADINGS
    for number, line in enumerate(lines, 1):
        term, concept, count, *_ = _cells(line, delimiter)
        term, concept = (concept, term) if swapped else (term, concept)
        if (line == first and term.lower() in _HEADINGS) or not (term or concept):
            continue
        if not (term and concept):
            raise InputError(
                f"{path}, line {number}: expected a term and its concept, with {delimiter!r} "
                "between them. Mend or remove the line."
            )
        yield term, concept, int(count) if count.isdecimal() else 1


def _cells(line: str, delimiter: str) -> list[str]:
    """At least three. Between tabs, quotation marks are part of a term unless they enclose it."""
    if delimiter == "\t":
        cells = [quoted.replace('""', '"') or plain for quoted, plain in _TABBED.findall(line)]
    else:
        cells = next(csv.reader([line[:9999]], delimiter=delimiter))
    return [*map(str.strip, cells), "", "", ""]
