"""Find the label column when the classes are known beforehand."""

from collections.abc import Sequence
from itertools import islice

from fewlabel.core.errors import InputError
from fewlabel.ingest.columns import headings
from fewlabel.ingest.columns.labels import read_labels, unknown_labels
from fewlabel.ingest.formats.table import Record
from fewlabel.ingest.source import InputFile, option, quoted

# Most columns can be ruled out by this many filled cells.
_FIRST_CELLS = 20
# A model's answers have the classes as values too, but are nobody's decisions.
_MODEL_WORDS = frozenset(
    {"fewlabel", "pred", "predicted", "prediction", "predictions", "suggestion", "suggestions"}
)


def columns_of_classes(
    source: InputFile, names: Sequence[str], likely: Sequence[str], records: Sequence[Record]
) -> list[str]:
    """The columns whose values are all among `source.columns.known_classes`.

    Args:
        source: The file. It gets a note for a likely column that holds other values.
        names: The columns to consider.
        likely: Those that would be guessed without known classes. They are preferred.
        records: The file's records.
    """
    likely = [name for name in likely if not _is_a_models(name)]
    unknown = {name: _unknown_values(source, name, records) for name in likely}
    if found := [name for name in likely if unknown[name] == []]:
        return found
    for name in likely:
        if (values := unknown[name]) and _heading_suggests_labels(source, name):
            source.note(
                f"{name!r} was not read as labels, since it holds {quoted(values, 3)}, which the "
                f"classes do not include. Name it with {option('label')} to read it"
            )
    return [
        name
        for name in names
        if name not in likely
        and not _is_a_models(name)
        and not headings.describes_a_reference(name)
        and _unknown_values(source, name, records) == []
    ]


def _unknown_values(source: InputFile, column: str, records: Sequence[Record]) -> list[str] | None:
    """The column's labels that are not known classes, or None if it holds no labels at all."""
    # Trying a column must leave no notes on the real file.
    trial = InputFile(source.path, source.columns)
    trial.exporter = source.exporter
    filled = (record for record in records if record.text(column))
    for some in (list(islice(filled, _FIRST_CELLS)), records):
        try:
            cells = read_labels(trial, [column], some)
        except InputError:
            return None
        labels = dict.fromkeys(label for cell in cells for label in cell or ())
        yes_or_no = _heading_suggests_labels(source, column)
        if unknown := unknown_labels(labels, source.columns.known_classes, yes_or_no):
            return unknown
    return [] if any(cell is not None for cell in cells) else None


def _is_a_models(column: str) -> bool:
    is_ours = headings.meaning(column) == headings.FEWLABEL_LABEL
    return not is_ours and bool(headings.words(column) & _MODEL_WORDS)


def _heading_suggests_labels(source: InputFile, column: str) -> bool:
    meaning = headings.meaning(column)
    return (
        meaning in headings.LABEL
        or bool(headings.words(column) & {"label", *headings.DECISION_WORDS})
        or meaning in (source.exporter.label.split() if source.exporter else ())
    )
