"""A file of classes and their descriptions."""

from pathlib import Path

from fewlabel.ingest.columns import headings
from fewlabel.ingest.formats import registry
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile, quoted

_CLASS = {*headings.LABEL, "name", "code", "class_name", "label_name"}
_DESCRIPTION = {"description", "descriptions", "definition", "meaning", "criteria", "text"}


def read_classes(path: Path) -> dict[str, str]:
    """Descriptions by class, from two columns with or without a header, or from a list of names."""
    source = InputFile(path, Columns(text=sorted(_DESCRIPTION), label=["name", "code"]))
    table = registry.read_table(source)
    records = list(table.records)
    names = table.names or list(records[0].cells if records else ())
    if len(names) > 2:  # an empty column, or further ones beside two that are plainly named
        names = [name for name in names if any(record.text(name) for record in records)]
        known = [
            [n for n in names if headings.meaning(n) in kind] for kind in (_CLASS, _DESCRIPTION)
        ]
        names = [found[0] for found in known] if all(len(found) == 1 for found in known) else names
    rows = [[record.text(name) for name in names] for record in records]
    meanings = [headings.meaning(name) for name in names]
    if not {*_CLASS, *_DESCRIPTION, "column_1"} & {*meanings}:  # a class was taken for the header
        rows.insert(0, names)
    if len(names) > 2:
        raise source.error(
            f"has the columns {quoted(names)}. Keep two: the class, and its description."
        )
    swapped = len(names) == 2 and (meanings[0] in _DESCRIPTION or meanings[1] in _CLASS)
    classes: dict[str, str] = {}
    for row in filter(any, rows):
        name, description, *_ = [*(row[::-1] if swapped else row), ""]
        if not name or name in classes:
            raise source.error(
                f"the class {name!r}, described as {quoted([description])}, is "
                f"{'listed twice' if name else 'blank'}. Give each class one row."
            )
        classes[name] = description
    if not classes:
        raise source.error("lists no class. Give a class and its description on each row.")
    return classes
