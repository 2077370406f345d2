"""From the cells of label columns to classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from fewlabel.core.limits import MAX_LABELS
from fewlabel.ingest import headings
from fewlabel.ingest.formats.table import Cell, Record
from fewlabel.ingest.rows import Row
from fewlabel.ingest.source import InputFile, option, quoted

# None is unlabelled; the empty tuple is labelled with no class.
Labels = tuple[str, ...] | None

_YES = frozenset({"1", "yes", "y", "true"})
_NO = frozenset({"0", "no", "n", "false"})
_TICKS = frozenset({"x", "✓", "✔"})
_POSITIVE = _YES | {"include", "included", "relevant"}
_NEGATIVE = _NO | {"exclude", "excluded", "irrelevant"}
_UNDECIDED = frozenset({"maybe", "?", "unsure", "-1"})
_NOT_SCREENED = "-1"
_SEPARATOR = re.compile(r"[;|]")
# Class numbers only: in longer codes, such as ICD-9's 250.0 and 250.00, the zeros mean something.
_WHOLE_NUMBER = re.compile(r"(-?\d\d?)(?:\.0+|,00?)?(?:[eE]\+0+)?")
# A list as pandas writes it into a cell: ['a', 'b'].
_LIST_ITEM = re.compile(r"'[^']*'|\"[^\"]*\"")
_WRITTEN_LIST = re.compile(rf"\[\s*(?:(?:{_LIST_ITEM.pattern})[,\s]*)*\]")


def read_labels(
    source: InputFile, columns: Sequence[str], records: Sequence[Record]
) -> list[Labels]:
    """Give each record's labels, from one column of names or from several 0/1 columns."""
    if len(columns) == 1:
        return _from_names(source, columns[0], records)
    if len(columns) > MAX_LABELS:
        raise source.error(f"name at most {MAX_LABELS:,} columns with {option('label')}.")
    return [_from_indicators(source, columns, record) for record in records]


def find_positive(source: InputFile, labels: Sequence[Labels]) -> str | None:
    """Give the wanted one of two classes in its usual spelling: as named, or else guessed."""
    classes = sorted({label for each in labels for label in each or ()})
    given = source.columns.positive
    if given is None:
        guesses = [label for label in classes if _key(label) in _POSITIVE]
        exclusive = all(each is None or len(each) <= 1 for each in labels)
        return guesses[0] if len(classes) == 2 and len(guesses) == 1 and exclusive else None
    if len(classes) > 2:
        raise source.error(
            f"{option('positive')} is for two classes, but there are {len(classes)}: "
            f"{quoted(classes)}. Leave it out, or correct the labels."
        )
    synonyms = _synonyms({_key(label) for label in [*classes, given]})
    wanted = synonyms[_key(given)]
    for label in classes:
        if synonyms[_key(label)] == wanted:
            return label
    raise source.error(
        f"there is no class {given!r}. Set {option('positive')} to one of {quoted(classes)}."
    )


def settle_labels(source: InputFile, rows: Sequence[Row]) -> str | None:
    """Give the rows of several files one spelling for each class, and find the positive one."""
    counts = Counter(label for row in rows for label in row.labels or ())
    usual = _usual_spellings(source, counts, screening=True)
    for row in rows:
        row.labels = row.labels and tuple(dict.fromkeys(usual[label] for label in row.labels))
    return find_positive(source, [row.labels for row in rows])


def as_known(
    source: InputFile, labels: Labels, classes: Sequence[str], positive: str | None, place: str
) -> Labels:
    """Labels from a reviewed file, spelled as the dataset's classes. Screening allows no others."""
    known = {_key(label): label for label in classes}
    if positive is None or not labels:
        for label in labels or ():
            if _key(label) not in known:
                source.note(f"{label!r} is a new class", place)
        return labels and tuple(known.get(_key(label), label) for label in labels)
    other = next((label for label in classes if label != positive), None)
    if _key(positive) not in _NEGATIVE and other is not None:
        known = dict.fromkeys(_POSITIVE, positive) | dict.fromkeys(_NEGATIVE, other) | known
    if len(labels) == 1 and (key := _key(labels[0])) in known:
        return (known[key],)
    if len(labels) == 1 and key in _UNDECIDED:
        source.note(f"{labels[0]!r} counts as unlabelled", place)
        return None
    raise source.error(f"{quoted(labels)} is no class. Write one of {quoted(classes)}.", place)


def _tidy(label: str) -> str:
    """Drop stray spaces, and the decimals that a spreadsheet adds to a whole number."""
    label = " ".join(unicodedata.normalize("NFC", label).replace("\u200b", "").split())
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(label)) else label


def _key(label: str) -> str:
    """Reduce a label to what all its spellings share."""
    key = _tidy(unicodedata.normalize("NFKC", label)).casefold()
    return key.removesuffix(".") or key


def _synonyms(keys: Collection[str], screening: bool = False) -> dict[str, str]:
    """Map keys to their class: itself or, where all of them say yes or no, 1 or 0."""
    yes, no = (_POSITIVE, _NEGATIVE) if screening else (_YES, _NO)
    if all(key in yes or key in no for key in keys):
        return {key: "1" if key in yes else "0" for key in keys}
    return {key: key for key in keys}


def _split(cell: Cell) -> Labels:
    if isinstance(cell, str) and _WRITTEN_LIST.fullmatch(cell.strip()):
        cell = tuple(item[1:-1] for item in _LIST_ITEM.findall(cell))
    if cell in ((), headings.NO_CLASS):
        return ()
    parts = _SEPARATOR.split(cell) if isinstance(cell, str) else cell
    return tuple(filter(None, map(_tidy, parts))) or None


def _from_names(source: InputFile, column: str, records: Sequence[Record]) -> list[Labels]:
    written = _written_labels(source, column, records)
    if source.columns.label_map:
        written = _mapped(source, written)
    if headings.meaning(column) in headings.SCREENING and (_NOT_SCREENED,) in written:
        source.note(f"{_NOT_SCREENED} in {column!r} was read as unlabelled, as in ASReview")
        written = [None if each == (_NOT_SCREENED,) else each for each in written]
    usual = _usual_spellings(source, Counter(label for each in written for label in each or ()))
    _note_commas(source, set(usual.values()))
    return [
        each and tuple(dict.fromkeys(usual[label] for label in each if label in usual))
        for each in written
    ]


def _mapped(source: InputFile, written: Sequence[Labels]) -> list[Labels]:
    names = {_key(value): label for value, label in source.columns.label_map.items()}
    if source.strict and (
        unused := set(names) - {_key(v) for labels in written for v in labels or ()}
    ):
        source.note(f"{option('label_map')} names {quoted(sorted(unused))}, which no row has")
    return [
        labels
        and (tuple(filter(None, (names.get(_key(value), value) for value in labels))) or None)
        for labels in written
    ]


def _written_labels(source: InputFile, column: str, records: Sequence[Record]) -> list[Labels]:
    written: list[Labels] = []
    keys: set[str] = set()
    for record in records:
        labels = _split(record.cells.get(column, ""))
        written.append(labels)
        keys.update(map(_key, labels or ()))
        if len(keys) > MAX_LABELS:
            raise source.error(
                f"{column!r} has more than {MAX_LABELS:,} different labels. Name the column of "
                f"classes with {option('label')}.",
                record.place,
            )
    return written


def _usual_spellings(
    source: InputFile, counts: Counter[str], screening: bool = False
) -> dict[str, str]:
    """Map each spelling to the commonest one of its class, leaving out the `no_label` value."""
    no_label = _key(source.columns.no_label or "")
    keys = {label: _key(label) for label, _ in counts.most_common()}
    synonyms = _synonyms(set(keys.values()), screening)
    spellings = defaultdict(list)
    for label, key in keys.items():
        spellings[synonyms[key]].append(label)
    spellings.pop(synonyms.get(no_label, no_label), None)
    for usual, *others in spellings.values():
        if others:
            source.note(f"{quoted(others)} was read as the label {usual!r}")
    return {label: group[0] for group in spellings.values() for label in group}


def _note_commas(source: InputFile, classes: set[str]) -> None:
    keys = set(map(_key, classes))
    for label in sorted(classes):
        if "," in label and all(_key(part) in keys for part in label.split(",")):
            source.note(f"{label!r} was read as one label; put ; or | between several")
            return


def _from_indicators(source: InputFile, columns: Sequence[str], record: Record) -> Labels:
    marks = {column: _key(record.text(column)) for column in columns}
    if not any(marks.values()):
        return None
    for column, mark in marks.items():
        if not mark:
            source.note("blanks beside filled 0/1 cells were read as 0", record.place)
        elif not (mark in _YES or mark in _NO or mark in _TICKS):
            raise source.error(
                f"{column!r} holds {quoted([record.text(column)])}, but several label columns must "
                f"each hold 0 or 1. Correct it, or name one column with {option('label')}.",
                record.place,
            )
    return tuple(column.strip() for column, mark in marks.items() if mark and mark not in _NO)
