"""What must be looked at again when records' texts change. Use it within `State.changing`."""

from collections.abc import Collection, Sequence

from fewlabel.ingest.duplicates.clusters import find_duplicates, link
from fewlabel.ingest.rows import Row
from fewlabel.project.duplicates import is_reference
from fewlabel.project.records import COPIES
from fewlabel.project.state import State
from fewlabel.project.store.entries import Link


def part_former_copies(state: State, rows: Sequence[Row], corrected: Collection[int]) -> list[int]:
    """Unlink the copies that a correction has made different, and return those records.

    `rows` are all records as they are now. Links that a person made stay. Each decision stays with
    the record that it was made on.
    """
    records, parted = state.records, []
    affected = {records.first_copy[record] for record in corrected}
    links: dict[int, list[Link]] = {}
    for entry in records.pairs.values():
        if entry.kind in COPIES and records.first_copy[entry.first] in affected:
            links.setdefault(records.first_copy[entry.first], []).append(entry)
    for first, own in links.items():
        copies = records.copies_of(first)
        place = {record: at for at, record in enumerate(copies)}
        sure = find_duplicates([rows[record] for record in copies]).sure
        kept = [(place[e.first], place[e.second]) for e in own if _still_holds(e, rows, corrected)]
        group = link(len(copies), [*kept, *(pair[:2] for pair in sure)])
        if not any(group):
            continue
        for entry in own:
            if group[place[entry.first]] != group[place[entry.second]]:
                state.store.append(
                    "links", Link(entry.first, entry.second, "unlinked", "corrected")
                )
        for earlier, later, why in sure:
            if (copies[earlier], copies[later]) not in records.pairs:
                state.store.append("links", Link(copies[earlier], copies[later], own[0].kind, why))
        parted += copies
    state.refresh()
    return parted


def _still_holds(entry: Link, rows: Sequence[Row], corrected: Collection[int]) -> bool:
    """Whether a link rests on something other than the texts that have changed."""
    is_one_response = entry.kind == "duplicate" and not is_reference(rows[entry.second])
    return bool(entry.labeller) or is_one_response or not {entry.first, entry.second} & {*corrected}


def require_reading(state: State, records: Collection[int]) -> None:
    """Note that the draws so far could not reach these records, which must therefore be read."""
    if records and state.draws:
        state.store.set(out_of_reach=sorted({*state.settings.get("out_of_reach", ()), *records}))
