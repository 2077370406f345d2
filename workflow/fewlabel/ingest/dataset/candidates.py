"""The unlabelled records as the user gave them, kept so that they can be ranked for review."""

import json
import random
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from fewlabel.core.storage import tables
from fewlabel.ingest.dataset import documents
from fewlabel.ingest.dataset.groups import group_key
from fewlabel.ingest.duplicates.clusters import Duplicates, duplicate_sets
from fewlabel.ingest.duplicates.identity import record_key
from fewlabel.ingest.rows import Row

# `fields` is JSON. `labelled_as` and `duplicate_of` tell of another record that is the same.
# `named` numbers the groups as the labels file does, and is negative for those that it lacks.
SCHEMA = pa.schema(
    [
        *documents.SCHEMA,
        *((name, pa.string()) for name in ("key", "id", "file", "duplicate_of")),
        ("fields", pa.large_string()),
        ("labelled_as", tables.STRINGS),
        ("named", pa.int32()),
    ]
)
_BATCH = 10_000


class Candidates:
    """A uniform sample of at most `most` of the documents that pass by."""

    def __init__(self, most: int, seed: int) -> None:
        self.most, self.offered = most, 0
        self._random = random.Random(seed)
        self._kept: list[tuple[int, str, list[Row], str]] = []

    def watch(self, passing: Iterable[list[Row]], file: str) -> Iterator[list[Row]]:
        """Yield the documents, and keep some."""
        for rows in passing:
            self.offered += 1
            full = len(self._kept) == self.most
            place = self._random.randrange(self.offered) if full else len(self._kept)
            if place < self.most:
                fields = rows[0].fields if rows[0].document is None else None
                fields = fields or {"text": " ".join(row.text for row in rows)}
                entry = self.offered, file, rows, json.dumps(fields, ensure_ascii=False)
                self._kept[place : place + 1] = [entry]
            for row in rows:
                row.fields = None
            yield rows

    def write(self, labelled: Duplicates[list[Row]], groups: Mapping[str, int], path: Path) -> int:
        """Write them in their files' order, and count those that duplicate a labelled document."""
        self._kept.sort(key=lambda entry: entry[0])
        same = duplicate_sets([rows for _, _, rows, _ in self._kept])
        earlier = {place: self._kept[first][2] for first, *others in same for place in others}
        known, pieces, numbers = 0, [SCHEMA.empty_table()], dict(groups)
        for start in range(0, len(self._kept), _BATCH):
            batch: list[dict[str, Any]] = []
            for place, (_, file, rows, fields) in enumerate(self._kept[start:][:_BATCH], start):
                twins = list(islice(labelled.of(rows), 1))
                twin = twins[0] if twins else earlier.get(place)
                labels = sorted({label for row in twin or () for label in row.labels or ()})
                known += bool(twins)
                name, new = group_key(rows[0].group or ""), -1 - place
                batch.append(
                    vars(documents.to_document(rows))
                    | {"key": record_key(rows), "id": _name(rows), "file": file, "fields": fields}
                    | {
                        "duplicate_of": twin and _name(twin),
                        "labelled_as": labels if twins else None,
                        "named": numbers.setdefault(name, new) if name else new,
                    }
                )
            pieces.append(pa.Table.from_pylist(batch, SCHEMA))
        tables.write(pa.concat_tables(pieces), path, offered=self.offered)
        return known


def _name(rows: list[Row]) -> str:
    return rows[0].document or rows[0].id
