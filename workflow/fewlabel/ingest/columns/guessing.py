"""Which column holds the labels, if the user has not said. A guess needs evidence."""

import re
from collections.abc import Callable, Sequence

from fewlabel.ingest.columns import headings
from fewlabel.ingest.source import InputFile

_MAX_GUESSED_CLASSES = 50
# A table with a title, and this many columns that describe references, is a search's export.
_MIN_BIBLIOGRAPHIC = 4
# It takes this many values without a repeat to call them keys, or numbers of this length.
_MIN_KEYS, _MIN_KEY_LENGTH = 5, 3
_OF_REFERENCES = ("doi", "journal", "year", "publication_year")
_VERDICT = re.compile(r"(?i:(in|ex)clu(de|ded|sion)|(ir|not )?relevant|maybe|unsure)")
# The start of a decision that may go on with its reason, as in "Exclude: no trial".
_FOR = re.compile(r"(?i)(includ|accept)\w*\b|in$")
_AGAINST = re.compile(r"(?i)(exclud|reject)\w*\b|out$")
# Where a record was found, or a citation key.
_ORIGIN_OR_KEY = re.compile(
    r"(?i)(pubmed|medline|embase|cinahl|scopus|cochrane|psyc?h?info|web of science|wos|eric|ovid"
    r"|ebsco|proquest|google scholar|ieee)\b.*|[^\W\d]+(19|20)\d\d[a-z]?"
)
_FLAG = re.compile(r"-?[01]([.,]0+)?")
_YES_OR_NO = re.compile(rf"(?i)y|n|yes|no|true|false|\?|{_FLAG.pattern}|{_VERDICT.pattern}")
_DATE = re.compile(r"(19|20)\d\d(\.0|[-/.]\d\d?([-/.]\d\d?.*)?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}.*")

# The filled cells of a column.
Values = Callable[[str], list[str]]


def is_bibliographic(source: InputFile, names: Sequence[str]) -> bool:
    """Whether the records are references, whose publisher, year and type are no labels."""
    if source.exporter is not None and source.exporter.name != "fewlabel":
        return source.exporter.bibliographic
    meanings = {headings.meaning(name) for name in names}
    described = sum(map(headings.describes_a_reference, names))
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
    exporters_labels = [
        by_meaning[name]
        for name in (exporter.label if exporter else "").split()
        if name in by_meaning
    ]
    meanings = exporter.values if exporter else {}
    questions = (exporter.questions if exporter else "").split()
    if answers := [name for name in source.answers if name in names]:
        # In a flat export, a question with one choice in every row looks like any other column.
        more = [name for name in names if _is_question(name, questions)]
        return list(dict.fromkeys([*answers, *filter(values, more)])), True
    for name in exporters_labels:
        decided = any(meanings.get(value.lower(), value) for value in values(name))
        if decided and (meanings or not (bibliographic and _is_bookkeeping(values(name)))):
            return [name], True
    names = [
        name
        for name in names
        if headings.meaning(name) not in (exporter.metadata if exporter else "").split()
        and not (name in exporters_labels and values(name))
    ]
    of_a_database = exporter is not None and bibliographic
    named = [
        name
        for name in names
        if _sounds_like_label(name, of_a_database) or _is_question(name, questions)
    ]
    if bibliographic:
        spare = _is_bookkeeping if exporter and exporter.label else _numbers_records
        named = [name for name in named if not spare(values(name))]
    if filled := [name for name in named if values(name)]:
        # Hugging Face's datasets often give each class both as a number and as a name.
        if {*map(headings.meaning, filled)} == {"label", "label_text"}:
            return [by_meaning["label_text"]], False
        return filled, not questions
    unfamiliar = [name for name in names if headings.meaning(name) not in headings.KNOWN]
    asked = [
        name for name in names if name in unfamiliar or headings.meaning(name) in headings.SUBJECTS
    ]
    if verdicts := [name for name in asked if _holds_decisions(name, values(name))]:
        return verdicts, False
    if named or bibliographic:
        return named[:1], True
    of_references = bool(by_meaning.keys() & {*headings.AUTHORS, *_OF_REFERENCES})
    return [
        name
        for name in unfamiliar
        if is_categorical(values(name), few_rows=exporter is not None)
        and not all(map(_DATE.fullmatch, {*values(name)}))
        and not (of_references and headings.describes_a_reference(name))
        and headings.meaning(name) not in headings.NEVER_LABELS
    ], False


def is_categorical(values: Sequence[str], few_rows: bool = False) -> bool:
    """Whether a few values recur. A labelling tool's export has labels, however few its rows."""
    distinct = {value.casefold() for value in values}
    if few_rows and 0 < len(values) <= _MAX_GUESSED_CLASSES:
        return len(distinct) < len(values) or not any(
            " " in value or value.isdigit() for value in distinct
        )
    return 2 <= len(distinct) <= min(_MAX_GUESSED_CLASSES, len(values) / 2)


def _sounds_like_label(name: str, of_a_database: bool) -> bool:
    meaning = headings.meaning(name)
    if of_a_database and meaning in headings.SUBJECTS:
        return False
    return meaning in headings.LABEL or "label" in meaning.split("_")


def _is_question(name: str, questions: Sequence[str]) -> bool:
    return bool(questions) and headings.meaning(name) in (*questions, *headings.LABEL)


def _holds_decisions(name: str, values: Sequence[str]) -> bool:
    """Whether a column holds screening decisions. Yes and no count only under such a heading."""
    pattern = _YES_OR_NO if headings.words(name) & headings.DECISION_WORDS else _VERDICT
    if values and all(map(pattern.fullmatch, {*values})):
        return True
    sides = [sum(bool(side.match(value)) for value in values) for side in (_FOR, _AGAINST)]
    return all(sides) and 2 * sum(sides) > len(values)


def _numbers_records(values: Sequence[str]) -> bool:
    """Whether the values are record numbers or citation keys, which seldom repeat."""
    distinct = {value.casefold() for value in values}
    if all(map(_YES_OR_NO.fullmatch, distinct)):
        return False
    numbered = 3 * sum(bool(re.search(r"\d", value)) for value in distinct) >= 2 * len(distinct)
    if numbered:
        long = all(len(value) >= _MIN_KEY_LENGTH for value in distinct)
        return len(distinct) >= (0.6 if long else 0.8) * len(values)
    return len(distinct) == len(values) >= _MIN_KEYS


def _is_bookkeeping(values: Sequence[str]) -> bool:
    """Whether a reference manager's label field holds keys, dates or a database's name."""
    constant = len(values) >= _MIN_KEYS and len(set(values)) == 1
    origins = sum(
        bool(_ORIGIN_OR_KEY.fullmatch(value) or _DATE.fullmatch(value)) for value in values
    )
    if 2 * origins > len(values):
        return True
    return _numbers_records(values) or (constant and not _YES_OR_NO.fullmatch(values[0]))
