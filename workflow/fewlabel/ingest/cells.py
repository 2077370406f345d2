"""The labels in the cells of one column: names, lists of them, or vectors of 0 and 1."""

import re
import unicodedata
from collections.abc import Sequence

from fewlabel.ingest import headings
from fewlabel.ingest.formats.table import Cell, Record
from fewlabel.ingest.source import InputFile, option, quoted

# None is unlabelled; the empty tuple is labelled with no class.
Labels = tuple[str, ...] | None

# A list as Python, NumPy, R, PostgreSQL or JSON writes it into a cell.
_BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}|c?\((.*)\)|(?:set|character)\((0?)\)", re.DOTALL)
_ITEM = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^,;'"\s][^,;]*)""")
_QUOTED_ITEMS = re.compile(r"""(?:\s*+(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")[,\s]*+)*+\s*+""")
_NUMBERS = re.compile(r"(?i)(?:[\s,;]*+(?:[\d.+-]++|true|false))*+[\s,;]*+")
_BARE_VECTOR = re.compile(r"[01](?:[ ,] ?[01]){2,}")
_FLAGS = {"0": False, "0.": False, "0.0": False, "false": False}
_FLAGS |= {"1": True, "1.": True, "1.0": True, "true": True}
_SHARE = re.compile(r"0?\.\d+|[01]\.?0*")


def tidy(label: str) -> str:
    """Drop stray spaces."""
    return " ".join(unicodedata.normalize("NFC", label).replace("\u200b", "").split())


def written_labels(source: InputFile, column: str, records: Sequence[Record]) -> list[Labels]:
    """Each record's labels, as they are spelled."""
    cells = [record.cells.get(column, "") for record in records]
    distinct = list(dict.fromkeys(cells))
    listed = _holds_lists(
        [cell.strip() for cell in distinct if isinstance(cell, str) and cell.strip()]
    )
    extra = source.exporter.separator if source.exporter else ""
    read = {cell: _split(cell, listed, extra) for cell in distinct}
    for cell, labels in read.items():
        if any(label.startswith(("[", '{"')) and "," in label for label in labels or ()):
            raise source.error(
                f"{column!r} holds {quoted(labels or (), 2)}, which marks spans or nests lists, "
                f"and names no class of the text. Name another column with {option('label')}.",
                records[cells.index(cell)].place,
            )
    read |= _from_vectors(source, column, read)
    if (
        source.exporter
        and source.exporter.empty_is_unlabelled
        and () in read
        and all(len(labels or ()) < 2 for labels in read.values())
    ):
        source.note("an empty list of labels was read as unlabelled")
        read[()] = None
    return [read[cell] for cell in cells]


def _holds_lists(texts: list[str]) -> bool:
    """One "[unclear]" among plain names is a name, and so are "(a)" and "(b)"."""
    bracketed = [text for text in texts if _BRACKETED.fullmatch(text)]
    square = [text for text in bracketed if text[0] == "["]
    if any("," in text for text in square) or all(map(_BARE_VECTOR.fullmatch, texts)):
        return True
    telling = square or any(re.search("[,'\"]", text) for text in bracketed)
    return len(bracketed) == len(texts) and bool(telling)


def _split(cell: Cell, listed: bool, separator: str) -> Labels:
    if not isinstance(cell, str):
        return tuple(filter(None, map(tidy, cell))) or (None if cell else ())
    if (text := cell.strip()) == headings.NO_CLASS:
        return ()
    inside = (match := _BRACKETED.fullmatch(text)) and match[match.lastindex or 0]
    if text == "character(0)":
        return ()
    if inside is not None and (listed or (text[0] == "[" and _QUOTED_ITEMS.fullmatch(inside))):
        return _items(inside)
    if listed and text and inside is None and _BARE_VECTOR.fullmatch(text):
        return _items(text)
    parts = re.split(r"[;|]", text)
    if separator and all(all(part.split(separator)) for part in parts):  # not in "C#"
        parts = [own for part in parts for own in part.split(separator)]
    return tuple(filter(None, map(tidy, parts))) or None


def _items(inside: str) -> tuple[str, ...]:
    if _NUMBERS.fullmatch(inside):  # NumPy puts no commas between them
        return tuple(re.split(r"[\s,;]+", inside.strip(" ,;\n"))) if inside.strip(" ,;\n") else ()
    if inside.lstrip().startswith(("[", "{")):
        return (f"[{inside}]",)
    items = (
        re.sub(r"\\(['\"\\])", r"\1", match[match.lastindex or 0])
        for match in _ITEM.finditer(inside)
    )
    return tuple(filter(None, map(tidy, items)))


def _from_vectors(source: InputFile, column: str, read: dict[Cell, Labels]) -> dict[Cell, Labels]:
    """Classes named by their position from 0, if the column holds vectors of 0 and 1."""
    filled = {cell: [own.lower() for own in labels] for cell, labels in read.items() if labels}
    values, lengths = (
        {own for labels in filled.values() for own in labels},
        {*map(len, filled.values())},
    )
    if not filled or max(lengths) < 2:
        return {}
    if not values <= _FLAGS.keys():
        if len(lengths) == 1 and all(map(_SHARE.fullmatch, values)):
            raise source.error(
                f"{column!r} holds lists of probabilities. Round them to 0 and 1, or "
                f"name another column with {option('label')}."
            )
        return {}
    if len(lengths) > 1:
        if all(len(set(labels)) == len(labels) for labels in filled.values()):
            return {}  # lists of the classes 0 and 1
        raise source.error(
            f"the lists of 0 and 1 in {column!r} have from {min(lengths)} to {max(lengths)} items. "
            "Give each one for every class."
        )
    source.note(
        f"{column!r} has a 0 or 1 for each class, so those are called 0 to {max(lengths) - 1}"
    )
    return {
        cell: tuple(str(place) for place, own in enumerate(labels) if _FLAGS[own])
        for cell, labels in filled.items()
    }
