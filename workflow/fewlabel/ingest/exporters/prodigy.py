"""Prodigy's exports, in which `label` is only the question, and `answer` says what became of it."""

from collections.abc import Iterator, Sequence

from fewlabel.ingest.columns import headings
from fewlabel.ingest.formats.table import Cell, Record
from fewlabel.ingest.source import InputFile


def fits(sample: Sequence[Record]) -> bool:
    """Recognise an export without its hashes by the answers accept, reject and ignore."""
    return all(
        record.text("answer") in ("accept", "reject", "ignore")
        and record.cells.keys() & {"label", "accept"}
        for record in sample
    )


def with_labels(source: InputFile, records: Iterator[Record]) -> Iterator[Record]:
    """The records, with what was decided in `label`."""
    rejected: set[Cell] = set()
    for record in records:
        name = {headings.meaning(column): column for column in record.cells}
        answer = record.text(name.get("answer", "")).lower()
        asked, chosen = (record.cells.get(name.get(key, ""), "") for key in ("label", "accept"))
        label: Cell = ""
        if chosen != "" or record.text(name.get("options", "")):
            label = (chosen or ()) if answer == "accept" else ""
        elif not asked:
            label = answer if answer in ("accept", "reject") and "spans" not in name else ""
        elif answer in ("accept", "reject"):
            label = asked if answer == "accept" else ()
            rejected |= {asked} if answer == "reject" else set()
        if len(rejected) == 2:
            source.note("a rejected label counts as no class, although another label may apply")
        if label == "":
            source.note(
                "tasks that were ignored, or rejected as a whole, are unlabelled", record.place
            )
        yield record.with_cells({name.get("label", "label"): label})
