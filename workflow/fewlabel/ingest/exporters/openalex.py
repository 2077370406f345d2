"""OpenAlex's works, whose JSON has nested authors, and each word's positions for an abstract."""

import json
from collections.abc import Iterator

from fewlabel.ingest.formats.table import Cell, Record
from fewlabel.ingest.source import InputFile

WORD_POSITIONS = "abstract_inverted_index"


def with_abstracts(source: InputFile, records: Iterator[Record]) -> Iterator[Record]:
    """The records, with `abstract` and `authors` as plain fields."""
    for record in records:
        added: dict[str, Cell] = {}
        try:
            if (positions := record.text(WORD_POSITIONS)) and not record.text("abstract"):
                added["abstract"] = _abstract(json.loads(positions))
            if isinstance(authorships := record.cells.get("authorships"), tuple):
                authors = (json.loads(each)["author"].get("display_name") for each in authorships)
                added["authors"] = tuple(str(name) for name in authors if name)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise source.error(
                "the abstract or the authors are not as OpenAlex writes them. Export them again.",
                record.place,
            ) from error
        if added:
            cells = {name: cell for name, cell in record.cells.items() if name != WORD_POSITIONS}
            record = Record(record.place, cells | added)
        yield record


def _abstract(positions: dict[str, list[int]]) -> str:
    placed = sorted((place, word) for word, places in positions.items() for place in places)
    return " ".join(word for _, word in placed)
