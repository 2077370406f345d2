"""The unlabelled records as the user gave them, kept so that they can be ranked for review."""

import json
import random
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from fewlabel.core.storage import tables
from fewlabel.ingest.dataset import document_file, documents
from fewlabel.ingest.dataset.groups import group_key
from fewlabel.ingest.duplicates.clusters import Duplicates
from fewlabel.ingest.duplicates.identity import describe
from fewlabel.ingest.rows import Row

# `fields` is JSON. `named` numbers the groups as the labels file does, and is negative
# for those that it lacks.
SCHEMA = pa.schema(
    [
        *document_file.SCHEMA,
        *((name, pa.string()) for name in ("id", "file")),
        ("fields", pa.large_string()),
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
        known, pieces, numbers = 0, [SCHEMA.empty_table()], dict(groups)
        for start in range(0, len(self._kept), _BATCH):
            batch: list[dict[str, Any]] = []
            for place, (_, file, rows, fields) in enumerate(self._kept[start:][:_BATCH], start):
                known += any(True for _ in labelled.of(rows))
                name, new = group_key(rows[0].group or ""), -1 - place
                batch.append(
                    vars(documents.to_document(rows))
                    | {"id": rows[0].document or rows[0].id, "file": file, "fields": fields}
                    | {"named": numbers.setdefault(name, new) if name else new}
                )
            pieces.append(pa.Table.from_pylist(batch, SCHEMA))
        tables.write(pa.concat_tables(pieces), path, offered=self.offered)
        return known


def candidate_rows(table: pa.Table) -> dict[str, list[Row]]:
    """The documents of a table that `Candidates` wrote, by the names of their files."""
    by_file: dict[str, list[Row]] = {}
    for entry in table.select(["id", "text", "file", "fields"]).to_pylist():
        fields = json.loads(entry["fields"])
        identifiers, traits = describe(fields)
        row = Row(entry["id"], entry["text"], fields=fields, identifiers=identifiers, traits=traits)
        by_file.setdefault(entry["file"], []).append(row)
    return by_file
