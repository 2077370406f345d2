"""doccano's exports, whose columns have changed from version to version."""

import json
from collections.abc import Iterator, Sequence

from fewlabel.ingest.formats.table import Record, to_text
from fewlabel.ingest.source import InputFile


def fits(sample: Sequence[Record]) -> bool:
    """Some versions write only an id, the text and a list of labels."""
    return all(
        record.cells.keys() == {"id", "text", "label"} and isinstance(record.cells["label"], tuple)
        for record in sample
    )


def with_labels(source: InputFile, records: Iterator[Record]) -> Iterator[Record]:
    """The records, with `label` made from the numbers in the first versions' `annotations`."""
    for record in records:
        if not isinstance(annotations := record.cells.get("annotations"), tuple):
            yield record
            continue
        try:
            found = [own for own in map(json.loads, annotations) if "start_offset" not in own]
            yield record.with_cells({"label": tuple(to_text(own["label"]) for own in found)})
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise source.error(
                "the annotations are not as doccano writes them. Export them again.", record.place
            ) from error
