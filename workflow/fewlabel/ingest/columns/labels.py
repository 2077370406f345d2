"""From the cells of label columns to classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from fewlabel.core.limits import MAX_LABELS
from fewlabel.ingest.columns import headings
from fewlabel.ingest.columns.cells import Labels, tidy, written_labels
from fewlabel.ingest.formats.table import Record
from fewlabel.ingest.rows import Row
from fewlabel.ingest.source import InputFile, option, quoted

_YES = frozenset({"1", "yes", "y", "true"})
_NO = frozenset({"0", "no", "n", "false"})
_TICKS = frozenset({"x", "✓", "✔"})
_POSITIVE = _YES | {"include", "included", "relevant"}
_NEGATIVE = _NO | {"exclude", "excluded", "irrelevant"}
_UNDECIDED = frozenset({"maybe", "?", "unsure", "-1"})
_NOT_SCREENED = "-1"
# A whole number as a program writes it that took the column for decimals: 1.0, "1,00" or 1E+00.
# With a zero in front, it is a code.
_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]{0,2}))(?:\.0+|,00?)?(?:[eE]\+0+)?")


def read_labels(
    source: InputFile, columns: Sequence[str], records: Sequence[Record]
) -> list[Labels]:
    """Give each record's labels, from one column of names or from several 0/1 columns."""
    if len(columns) == 1:
        return _from_names(source, columns[0], records)
    if len(columns) > MAX_LABELS:
        raise source.error(f"name at most {MAX_LABELS:,} columns with {option('label')}.")
    return _from_indicators(source, columns, records) if columns else [None] * len(records)


def find_positive(
    source: InputFile, labels: Sequence[Labels], columns: Sequence[str]
) -> str | None:
    """Give the wanted one of two classes in its usual spelling: as named, or else guessed."""
    classes = sorted({label for each in labels for label in each or ()})
    given = source.columns.positive
    if given is None:
        if len(classes) != 2 or any(len(each or ()) > 1 for each in labels):
            return None
        if says_no_for_wanted(columns, classes):
            wanted = next((label for label in classes if _key(label) in _NO), None)
            source.note(
                f"{columns[0]!r} marks what is excluded, so {wanted!r} is the wanted class; "
                f"{option('positive')} changes that"
            )
            return wanted
        guesses = [label for label in classes if _key(label) in _POSITIVE]
        return guesses[0] if len(guesses) == 1 else None
    if len(classes) > 2:
        raise source.error(
            f"{option('positive')} is for two classes, but there are {len(classes)}: "
            f"{quoted(classes)}. Leave it out, or correct the labels."
        )
    given = given if given in classes else _whole(given)
    synonyms = _synonyms({_key(label) for label in [*classes, given]})
    wanted = synonyms[_key(given)]
    for label in classes:
        if synonyms[_key(label)] == wanted:
            return label
    if len(classes) < 2:  # no record has it yet
        return given
    raise source.error(
        f"there is no class {given!r}. Set {option('positive')} to one of {quoted(classes)}."
    )


def says_no_for_wanted(columns: Sequence[str], classes: Collection[str]) -> bool:
    """Whether the labels are a yes or no under a heading such as "Exclude?"."""
    flags = bool(classes) and {*map(_key, classes)} <= _YES | _NO
    return flags and len(columns) == 1 and headings.marks_exclusion(columns[0])


def settle_labels(source: InputFile, rows: Sequence[Row]) -> str | None:
    """Give the rows of several files one spelling for each class, and find the positive one."""
    counts = Counter(label for row in rows for label in row.labels or ())
    plain = _class_numbers(counts)
    usual = _usual_spellings(
        source, Counter(plain.get(label, label) for label in counts.elements()), screening=True
    )
    usual |= {label: usual.get(number, number) for label, number in plain.items()}
    for row in rows:
        row.labels = row.labels and tuple(
            dict.fromkeys(usual.get(label, label) for label in row.labels)
        )
    return find_positive(source, [row.labels for row in rows], source.columns.label)


def as_known(
    source: InputFile,
    labels: Labels,
    classes: Sequence[str],
    positive: str | None,
    place: str,
    other_fix: str = "",
) -> Labels:
    """Labels from a reviewed file, spelled as the dataset's classes. Screening allows no others."""
    known, plain = (
        {_key(label): label for label in classes},
        _class_numbers({*classes, *(labels or ())}),
    )
    labels = labels and tuple(
        label if _key(label) in known else plain.get(label, label) for label in labels
    )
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
    raise source.error(
        f"{quoted(labels)} is no class. Write one of {quoted(classes)}{other_fix}.", place
    )


def unknown_labels(labels: Iterable[str], classes: Sequence[str], yes_or_no: bool) -> list[str]:
    """The labels that are not one of the classes in any spelling.

    Args:
        labels: The labels to check.
        classes: The known classes.
        yes_or_no: Whether 1, 0, yes, no and the like may stand for include and exclude.
    """
    known = set(map(_key, classes))
    if known & _POSITIVE and known & _NEGATIVE:
        words = _POSITIVE | _NEGATIVE | _UNDECIDED
        known |= words if yes_or_no else words - _YES - _NO - {_NOT_SCREENED}
    return [label for label in labels if _key(label) not in known]


def _whole(label: str) -> str:
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(label)) else label


def _class_numbers(labels: Collection[str]) -> dict[str, str]:
    """Each label without the decimals that a spreadsheet adds, if the labels plainly count classes.

    Otherwise they are codes, whose zeros mean something: ICD-9 has 81, 81.0 and 81.00.
    """
    numeric = [label for label in labels if re.fullmatch(r"-?[0-9][0-9.,eE+]*", label)]
    if not all(map(_WHOLE_NUMBER.fullmatch, numeric)):
        return {}
    numbers = {int(_whole(label)) for label in numeric}
    # Counted classes leave few gaps, and no program writes one of them in three ways.
    counted = max(numbers, default=0) < max(10, 2 * len(numbers))
    spellings = Counter(map(_whole, numeric))
    plain = numbers <= {-1, 0, 1} or (counted and max(spellings.values()) < 3)
    return {label: _whole(label) for label in numeric} if plain else {}


def _key(label: str) -> str:
    """Reduce a label to what all its spellings share."""
    key = tidy(unicodedata.normalize("NFKC", label)).casefold()
    return key.removesuffix(".") or key


def _synonyms(keys: Collection[str], screening: bool = False) -> dict[str, str]:
    """Map keys to their class: itself or, where all of them say yes or no, 1 or 0."""
    yes, no = (_POSITIVE, _NEGATIVE) if screening else (_YES, _NO)
    if all(key in yes or key in no for key in keys):
        return {key: "1" if key in yes else "0" for key in keys}
    return {key: key for key in keys}


def _from_names(source: InputFile, column: str, records: Sequence[Record]) -> list[Labels]:
    written = written_labels(source, column, records)
    keys: set[str] = set()
    for labels in dict.fromkeys(written):
        keys.update(map(_key, labels or ()))
        if len(keys) > MAX_LABELS:
            raise source.error(
                f"{column!r} has more than {MAX_LABELS:,} different labels. Name the column of "
                f"classes with {option('label')}.",
                records[written.index(labels)].place,
            )
    given = {label for labels in set(written) for label in labels or ()}
    names: dict[str, str | None] = {**_class_numbers(given)}
    exporter = source.exporter
    if exporter and exporter.values:
        plain = {label: _key(_whole(label)) for label in given}
        if headings.meaning(column) in exporter.label.split() or exporter.values.keys() >= {
            *plain.values()
        }:
            names = {label: exporter.values.get(key, label) for label, key in plain.items()}
    names |= _mapped(source, given, names)
    if headings.meaning(column) in headings.SCREENING:
        for label in (name for name in given if names.get(name, name) == _NOT_SCREENED):
            source.note(f"{_NOT_SCREENED} in {column!r} was read as unlabelled, as in ASReview")
            names[label] = None
    written = [
        each and (tuple(filter(None, (names.get(label, label) for label in each))) or None)
        for each in written
    ]
    usual = _usual_spellings(source, Counter(label for each in written for label in each or ()))
    _note_commas(source, set(usual.values()))
    return [
        each and tuple(dict.fromkeys(usual[label] for label in each if label in usual))
        for each in written
    ]


def _mapped(
    source: InputFile, given: Collection[str], plain: Mapping[str, str | None]
) -> dict[str, str | None]:
    """What `label_map` makes of the values that it names, as they are written or in plain form."""
    names, found, used = (
        {_key(value): label for value, label in source.columns.label_map.items()},
        {},
        set(),
    )
    for value in given:
        for key in (_key(value), _key(plain.get(value) or value)):
            if key in names and value not in found:
                found[value] = names[key]
                used.add(key)
    if source.strict and source.trained_on is None and (unused := names.keys() - used):
        source.note(f"{option('label_map')} names {quoted(sorted(unused))}, which no row has")
    return found


def _usual_spellings(
    source: InputFile, counts: Counter[str], screening: bool = False
) -> dict[str, str]:
    """Map each spelling to the commonest one of its class, leaving out the `no_label` value."""
    no_label = _key(source.columns.no_label or "")
    no_label = no_label if no_label in map(_key, counts) else _whole(no_label)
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


def _from_indicators(
    source: InputFile, columns: Sequence[str], records: Sequence[Record]
) -> list[Labels]:
    if source.columns.no_label is not None and source.strict:
        raise source.error(
            f"with several label columns, zeros mean no class. Leave out {option('no_label')}."
        )
    given = {record.text(column) for record in records for column in columns}
    plain = {value: _whole(value) for value in given}
    mark_of = {
        value: _key(label or "") for value, label in (plain | _mapped(source, given, plain)).items()
    }
    return [
        _marked(source, record, {name: mark_of[record.text(name)] for name in columns})
        for record in records
    ]


def _marked(source: InputFile, record: Record, marks: Mapping[str, str]) -> Labels:
    if not any(marks.values()):
        return None
    for column, mark in marks.items():
        if not mark:
            source.note("blanks beside filled 0/1 cells were read as 0", record.place)
        elif not (mark in _YES or mark in _NO or mark in _TICKS):
            raise source.error(
                f"{column!r} holds {quoted([record.text(column)])}, but several label columns must "
                f"each hold 0 or 1. Correct it, map it with {option('label_map')}, or name one "
                f"column with {option('label')}.",
                record.place,
            )
    return tuple(column.strip() for column, mark in marks.items() if mark and mark not in _NO)
