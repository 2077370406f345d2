"""The columns of a citation that an exported table needs for screening tools to read it."""

from collections.abc import Mapping

from fewlabel.ingest.columns.citations import columns_by_role

_NEEDED_BY_TOOLS = ("title", "abstract", "authors", "year", "journal", "doi")


def missing_columns(columns: Mapping[str, object] | list[str]) -> list[str]:
    """The roles that these columns hold, but not under the name that tools look for."""
    held, taken = columns_by_role(tuple(columns)), {name.strip().lower() for name in columns}
    return [role for role in _NEEDED_BY_TOOLS if role in held and role not in taken]
