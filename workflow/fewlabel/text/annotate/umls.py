"""Semantic types from the UMLS Metathesaurus, for users who hold its licence."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self

from fewlabel.core.errors import InputError
from fewlabel.core.fitting import FitContext
from fewlabel.core.storage.compressed import read_lines
from fewlabel.text.annotate.phrases import PhraseSource

_CONSO_FIELDS, _STY_FIELDS = 18, 6


class UmlsTypes(PhraseSource, tag="concepts/umls"):
    """The English, unsuppressed strings of `MRCONSO.RRF`, typed by `MRSTY.RRF`."""

    mrconso: str
    """The path of `MRCONSO.RRF`."""
    mrsty: str
    """The path of `MRSTY.RRF`."""
    vocabularies: tuple[str, ...] = ()
    """Keep only these source vocabularies, such as `[MSH, SNOMEDCT_US]`, to save memory."""

    def files(self) -> list[str]:
        return [self.mrconso, self.mrsty]

    def fit(self, context: FitContext) -> Self:
        types: dict[str, str] = {}
        for cui, _, _, name, *_ in _records(context.paths[self.mrsty], _STY_FIELDS, "MRSTY"):
            types.setdefault(cui, name)
        self.keep(
            (cells[14], types[cells[0]], 1)
            for cells in _records(context.paths[self.mrconso], _CONSO_FIELDS, "MRCONSO")
            if cells[1] == "ENG" and cells[16] == "N" and cells[0] in types
            if not self.vocabularies or cells[11] in self.vocabularies
        )
        if not self.phrases_:
            raise InputError(
                f"{context.paths[self.mrconso]}: no English string has a type in "
                f"{context.paths[self.mrsty]}. Give files of one release, and check "
                "`vocabularies:`."
            )
        return self


def _records(path: Path, fields: int, kind: str) -> Iterator[list[str]]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            cells = line.split("|")
            if len(cells) < fields:
                raise InputError(
                    f"{path}, line {number}: has {len(cells)} fields, and {kind}.RRF has {fields}. "
                    "Check `mrconso:` and `mrsty:`."
                )
            yield cells
