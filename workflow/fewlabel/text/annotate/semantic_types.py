"""The names of the UMLS semantic types."""

from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.core.storage.compressed import read_lines


def read_type_names(path: Path) -> dict[str, str]:
    """Names by abbreviation and by TUI, from MetaMap's `abbreviation|TUI|name` list."""
    names = {}
    for number, line in enumerate(read_lines(path), 1):
        cells = line.strip().split("|")
        if len(cells) == 3:
            names[cells[0]] = names[cells[1]] = cells[2]
        elif line.strip():
            raise InputError(
                f"{path}, line {number}: expected `abbreviation|TUI|name`. Give MetaMap's list of "
                "semantic types as `type_names:`."
            )
    return names
