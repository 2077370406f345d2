"""Which column holds the labels, if the user has not said. A guess needs evidence."""

import re
from collections.abc import Callable, Sequence

from fewlabel.ingest import headings
from fewlabel.ingest.source import InputFile

_MAX_GUESSED_CLASSES = 50
# A table with a title, and this many columns that describe references, is a search's export.
_MIN_BIBLIOGRAPHIC = 4
_VERDICT = re.compile(r"(?i)(in|ex)clu(de|ded|sion)|(ir|not )?relevant|maybe|unsure")
_FLAG = re.compile(r"-?[01]([.,]0+)?")
_DATE = re.compile(r"(19|20)\d\d(\.0|[-/.]\d\d?([-/.]\d\d?.*)?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}.*")

# The filled cells of a column.
Values = Callable[[str], list[str]]


def is_bibliographic(source: InputFile, names: Sequence[str]) -> bool:
    """Whether the records are references, whose publisher, year and type are no labels."""
    if source.exporter is not None and source.exporter.name != "fewlabel":
        return source.exporter.bibliographic
    meanings = {headings.meaning(name) for name in names}
    described = sum(map(headings.describes_a_reference, meanings))
    return (
        bool(meanings & {*headings.TITLE, *headings.ABSTRACT}) and described >= _MIN_BIBLIOGRAPHIC
    )


def label_candidates(
    source: InputFile, names: Sequence[str], values: Values, bibliographic: bool
) -> tuple[list[str], bool]:
    """The columns among `names` with the best evidence, and whether that is their heading."""
    by_meaning = {headings.meaning(name): name for name in reversed(names)}
    # fewlabel's own exports keep the columns that their labels first came from.
    if headings.FEWLABEL_LABEL in by_meaning:
        return [by_meaning[headings.FEWLABEL_LABEL]], True
    exporter = source.exporter
    own = [
        by_meaning[name]
        for name in (exporter.label if exporter else "").split()
        if name in by_meaning
    ]
    if filled := [name for name in own if values(name) and not _numbers_records(values(name))]:
        return filled[:1], True
    if answers := [name for name in source.answers if name in names]:
        return answers, True
    names = [
        name
        for name in names
        if headings.meaning(name) not in (exporter.metadata if exporter else "").split()
    ]
    named = [
        name for name in names if _sounds_like_label(name, exporter is not None and bibliographic)
    ]
    named = [name for name in named if not (bibliographic and _numbers_records(values(name)))]
    if filled := [name for name in named if values(name)]:
        return filled, True
    unfamiliar = [name for name in names if headings.meaning(name) not in headings.KNOWN]
    if verdicts := [
        name
        for name in unfamiliar
        if values(name) and all(map(_VERDICT.fullmatch, {*values(name)}))
    ]:
        return verdicts, False
    if named or bibliographic:
        return named[:1], True
    of_references = bool(by_meaning.keys() & {"author", "authors", "doi", "journal", "year"})
    return [
        name
        for name in unfamiliar
        if is_categorical(values(name), few_rows=exporter is not None)
        and not all(map(_DATE.fullmatch, {*values(name)}))
        and not (of_references and headings.describes_a_reference(headings.meaning(name)))
        and headings.meaning(name) not in headings.NEVER_LABELS
    ], False


def is_categorical(values: Sequence[str], few_rows: bool = False) -> bool:
    """Whether a few values recur. A labelling tool's export has labels, however few its rows."""
    distinct = {value.casefold() for value in values}
    if few_rows and 0 < len(values) <= _MAX_GUESSED_CLASSES:
        return len(distinct) < len(values) or not any(
            " " in own or own.isdigit() for own in distinct
        )
    return 2 <= len(distinct) <= min(_MAX_GUESSED_CLASSES, len(values) / 2)


def _sounds_like_label(name: str, of_a_database: bool) -> bool:
    meaning = headings.meaning(name)
    if of_a_database and meaning in headings.SUBJECTS:
        return False
    return meaning in headings.LABEL or "label" in meaning.replace(".", "_").split("_")


def _numbers_records(values: Sequence[str]) -> bool:
    """Reference managers keep record numbers and citation keys in their field for a label."""
    distinct = set(values)
    numbered = all(re.search(r"\d", own) for own in distinct) and not all(
        map(_FLAG.fullmatch, distinct)
    )
    return numbered and len(distinct) >= 0.8 * len(values) and bool(values)
