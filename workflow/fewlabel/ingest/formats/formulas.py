"""The apostrophe that keeps a spreadsheet from running a CSV cell as a formula."""

import re

# Apostrophes that are already there get one more, so that the guard can be undone exactly.
_FORMULA = re.compile(r"'*\s*(?![+-]\d+(\.\d+)?\Z)[=+\-@]")


def guard(cell: str) -> str:
    """Put an apostrophe before a cell that would be taken for a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    """Undo `guard`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
