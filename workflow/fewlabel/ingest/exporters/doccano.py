"""doccano's exports, whose columns have changed from version to version."""

import json
from collections.abc import Iterator, Sequence

from fewlabel.ingest.formats.table import Record, to_text
from fewlabel.ingest.source import InputFile


def fits(sample: Sequence[Record]) -> bool:
    """Recognise the versions that write only an id, the text, and labels or annotations."""
    return any(
        all(
            {name for name in record.cells if not name.startswith("meta.")} == {"id", "text", key}
            and isinstance(record.cells[key], tuple)
            and (key == "label" or all('"user":' in item for item in record.cells[key]))
            for record in sample
        )
        for key in ("label", "annotations")
    )


def with_labels(source: InputFile, records: Iterator[Record]) -> Iterator[Record]:
    """The records, with `label` made from the numbers in the first versions' `annotations`."""
    for record in records:
        if not isinstance(annotations := record.cells.get("annotations"), tuple):
            yield record
            continue
        try:
            by_user: dict[str, set[str]] = {}
            for annotation in map(json.loads, annotations):
                if "start_offset" not in annotation:
                    by_user.setdefault(to_text(annotation.get("user")), set()).add(
                        to_text(annotation["label"])
                    )
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise source.error(
                "the annotations are not as doccano writes them. Export them again.", record.place
            ) from error
        given = {tuple(sorted(labels)) for labels in by_user.values()} or {()}
        if len(given) > 1:
            source.note("texts on which annotators disagree are unlabelled", record.place)
        yield record.with_cells({"label": given.pop() if len(given) == 1 else ""})
