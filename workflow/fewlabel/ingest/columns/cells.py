"""The labels in the cells of one column: names, lists of them, or vectors of 0 and 1."""

import json
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

from fewlabel.ingest.columns import headings
from fewlabel.ingest.formats.table import Cell, Record
from fewlabel.ingest.source import InputFile, option, quoted

# None is unlabelled; the empty tuple is labelled with no class.
Labels = tuple[str, ...] | None

# A list as Python, NumPy, R, PostgreSQL or JSON writes it into a cell.
_BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}|c?\((.*)\)|(?:set|character)\((0?)\)", re.DOTALL)
# What NumPy and PyTorch write around a list, and NumPy 2 and Python 2 around an item.
_AROUND_LIST = re.compile(r"(?:array|tensor)\((\[.*\])(?:,\s*dtype=[^()]*)?\)", re.DOTALL)
_AROUND_ITEM = re.compile(r"""np\.\w+\(('[^']*'|"[^"]*"|[^()]*)\)|(?<![^\s\[(,])u('[^']*')""")
_FLAG_OF_NAME = re.compile(r"""\s*(?:'([^']*)'|"([^"]*)")\s*:\s*([^,]*),?""")
_NESTED = re.compile(r"""\[[^,]*,|\{["']""")
_MISSING = ("nan", "none", "null", "na")
_ITEM = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^,;'"\s][^,;]*)""")
_QUOTED_ITEMS = re.compile(r"""(?:\s*+(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")[,\s]*+)*+\s*+""")
_NUMBERS = re.compile(r"(?i)(?:[\s,;]*+(?:[\d.+-]++|true|false))*+[\s,;]*+")
_BARE_VECTOR = re.compile(r"[01](?:[ ,] ?[01])+")
# R writes a vector of one item bare, so not all cells need look like lists.
_SURELY_A_LIST = re.compile(r"(?:\[|c\()[^,]*,|\[\]$|\{\}$")
_FLAGS = {"0": False, "0.": False, "0.0": False, "false": False}
_FLAGS |= {"1": True, "1.": True, "1.0": True, "true": True}
_SHARE = re.compile(r"0?\.\d+|[01]\.?0*")


def tidy(label: str) -> str:
    """Drop stray spaces."""
    return " ".join(unicodedata.normalize("NFC", label).replace("\u200b", "").split())


def written_labels(source: InputFile, column: str, records: Sequence[Record]) -> list[Labels]:
    """Each record's labels, as they are spelled."""
    cells = [record.cells.get(column, "") for record in records]
    bare = {cell: _unwrapped(cell) for cell in dict.fromkeys(cells)}
    texts = [cell for cell in bare.values() if isinstance(cell, str) and cell]
    extra = (source.exporter.separator if source.exporter else "") or _joining_hash(texts)
    listed = _holds_lists([text for text in texts if text.lower() not in _MISSING])
    read = {cell: _split(value, listed, extra) for cell, value in bare.items()}
    for cell, labels in read.items():
        if any(_NESTED.match(label) for label in labels or ()):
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


def _unwrapped(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    text = match[1] if (match := _AROUND_LIST.fullmatch(cell.strip())) else cell.strip()
    if text.startswith(("[", "(")):
        return _AROUND_ITEM.sub(lambda match: match[match.lastindex or 0], text)
    return text


def _joining_hash(texts: list[str]) -> str:
    """Give "#" if it separates labels, as in doccano: there is "a#b" beside "a", not "a#2"."""
    alone = set(texts)
    return "#" * any(
        alone.issuperset(parts) or (alone & {*parts} and all(part[:1].isalpha() for part in parts))
        for text in texts
        if len(parts := text.split("#")) > 1
    )


def _holds_lists(texts: list[str]) -> bool:
    """Whether the cells are lists. "[unclear]" among plain names is none, and nor is "(a)"."""
    bracketed = [text for text in texts if _BRACKETED.fullmatch(text)]
    square = [text for text in bracketed if text[0] == "["]
    if any(_SURELY_A_LIST.match(text) for text in bracketed):
        return True
    if texts and all(map(_BARE_VECTOR.fullmatch, texts)):
        return not {"0,0", "1,0"}.issuperset(texts)  # which are decimals in much of Europe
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
    if listed and text.lower() in _MISSING:
        return None
    if text[:1] == "{" and inside and _FLAG_OF_NAME.match(inside):
        return _flagged(inside)
    if inside is not None and (listed or (text[0] == "[" and _QUOTED_ITEMS.fullmatch(inside))):
        return _items(inside)
    if listed and text and inside is None and _BARE_VECTOR.fullmatch(text):
        return _items(text)
    parts = re.split(r"[;|]", text)
    if separator and all(finer := [piece for part in parts for piece in re.split(separator, part)]):
        parts = finer  # but "C#" stays whole
    return tuple(filter(None, map(tidy, parts))) or None


def _items(inside: str) -> tuple[str, ...]:
    if _NUMBERS.fullmatch(inside):  # NumPy puts no commas between them
        return tuple(re.split(r"[\s,;]+", inside.strip(" ,;\n"))) if inside.strip(" ,;\n") else ()
    if inside.lstrip().startswith(("[", "{")):
        return (f"[{inside}]",)
    items = (_unescaped(match[match.lastindex or 0]) for match in _ITEM.finditer(inside))
    return tuple(filter(None, map(tidy, items)))


def _unescaped(item: str) -> str:
    if "\\u" in item:
        with suppress(ValueError):
            return str(json.loads(f'"{item}"').encode().decode())
    return re.sub(r"\\(['\"\\])", r"\1", item)


def _flagged(inside: str) -> tuple[str, ...]:
    """The names that have a 1 in `'a': 1, 'b': 0`. Other values make the whole a nested label."""
    flags = {one or two: flag.strip().lower() for one, two, flag in _FLAG_OF_NAME.findall(inside)}
    if not _FLAGS.keys() >= {*flags.values()}:
        return (f"{{{inside}}}",)
    return tuple(filter(None, (tidy(name) for name, flag in flags.items() if _FLAGS[flag])))


def _from_vectors(source: InputFile, column: str, read: dict[Cell, Labels]) -> dict[Cell, Labels]:
    """Classes named by their position from 0, if the column holds vectors of 0 and 1."""
    filled = {cell: [label.lower() for label in labels] for cell, labels in read.items() if labels}
    values, lengths = (
        {label for labels in filled.values() for label in labels},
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
        cell: tuple(str(place) for place, flag in enumerate(labels) if _FLAGS[flag])
        for cell, labels in filled.items()
    }
