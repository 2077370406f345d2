"""Original fields, changed as little as lets ASReview 3 read a table with our decisions."""

from collections.abc import Iterable, Mapping

from fewlabel.ingest.columns.citations import citation
from fewlabel.ingest.formats.table import Cell


class ForAsreview:
    """ASReview ignores the case of headings, and fails on two that are then equal.

    It also prefers a column `included` to our decisions, and fails on a year that is no number.
    A cell that is in its way moves to a column whose name starts with `original_`.

    Args:
        every: The fields of all records. Of a heading's spellings, the first among them is used.
    """

    def __init__(self, every: Iterable[Mapping[str, Cell]]) -> None:
        self._spellings: dict[str, str] = {}
        for name in dict.fromkeys(name for fields in every for name in fields):
            self._spelled(name)

    def _spelled(self, name: str) -> str:
        return self._spellings.setdefault(name.strip().lower(), name)

    def __call__(self, fields: Mapping[str, Cell]) -> dict[str, Cell]:
        """One record's fields."""
        kept: dict[str, Cell] = {}

        def keep(name: str, cell: Cell) -> None:
            while (name := self._spelled(name)) in kept:
                name = f"original_{name}"
            kept[name] = cell

        for name, cell in fields.items():
            heading = name.strip().lower()
            if heading == "year" and cell and not str(cell).strip().isdecimal():
                keep(name, citation({"year": cell}).get("year", ""))
            keep(f"original_{name}" if heading == "included" else name, cell)
        return kept
