"""What an export says of a review's searches and studies, so that a new project has them too."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from fewlabel.core.errors import InputError
from fewlabel.project.review.searches import DETAILS, describe_source
from fewlabel.project.state import State
from fewlabel.project.store.entries import Link

# The column that has, for each report of a study with several, the id of the first.
STUDY = "fewlabel_study"


def search_details(state: State) -> dict[str, dict[str, Any]]:
    """The details of each source, by its name."""
    return {
        source.name: dict(
            zip(
                DETAILS,
                (source.database, source.searched, source.origin, source.round),
                strict=True,
            )
        )
        for source in state.sources.values()
    }


def restore_review(
    state: State,
    details: Mapping[str, Mapping[str, Any]],
    records: Sequence[int],
    cells: Sequence[Mapping[str, str]],
) -> None:
    """Describe the sources of an export's records, and link their studies.

    Args:
        state: The project, which has the records and their decisions. It must be `changing`.
        details: What `search_details` gave.
        records: The record that each of the export's rows has become.
        cells: fewlabel's cells of each row.
    """
    rows = list(zip(records, cells, strict=True))
    names = {state.records.sources[record]: ours.get("fewlabel_file", "") for record, ours in rows}
    for number, name in names.items():
        given = {key: value for key, value in details.get(name, {}).items() if key in DETAILS}
        with suppress(InputError):  # a damaged cell leaves the source undescribed
            describe_source(state, state.sources[number], **given)
    first_report: dict[str, int] = {}
    for record, ours in rows:
        if (study := ours.get(STUDY)) and first_report.setdefault(study, record) != record:
            state.store.append("links", Link(first_report[study], record, "same study"))
    state.refresh()
