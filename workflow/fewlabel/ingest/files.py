"""The ingest stage's outputs. Labels get a file of their own, which no fitting job reads."""

import json
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pyarrow as pa

from fewlabel import tables
from fewlabel.ingest import audit, pool
from fewlabel.ingest.dataset import Dataset, link_keys
from fewlabel.ingest.documents import TEST_SPLIT, gather_rows, to_document, write_documents
from fewlabel.ingest.rows import Row
from fewlabel.ingest.source_settings import SourceSettings

# A row for each labelled input row. `document` and `group` are places among the documents.
LABELS = pa.schema(
    {
        "document": pa.int32(),
        "document_id": pa.string(),
        "id": pa.string(),
        "labels": tables.STRINGS,
        "group": pa.int32(),
        "split": pa.string(),
    }
)
BLANK = pa.schema(
    {
        "id": pa.string(),
        "text": pa.large_string(),
        "document": pa.string(),
        "keywords": tables.STRINGS,
    }
)
# The groups of labelled documents that each unlabelled document is tied to.
TIES = pa.schema({"document": pa.int32(), "group": pa.int32()})


@dataclass
class IngestFiles:
    """Where the outputs go."""

    documents: Path
    labels: Path
    blank: Path
    pool: Path
    ties: Path
    summary: Path


def write_dataset(
    dataset: Dataset, settings: SourceSettings, unlabelled: list[Path], seed: int, out: IngestFiles
) -> list[str]:
    """Write a dataset with a sample of its unlabelled text, and return the notes on it."""
    notes = list(dataset.notes)
    write_documents([to_document(rows) for rows in dataset.labelled], out.documents)
    labels = [
        {
            "document": place,
            "document_id": row.document or row.id,
            "id": row.id,
            "labels": list(row.labels or ()),
            "group": dataset.groups[place],
            "split": row.split,
        }
        for place, rows in enumerate(dataset.labelled)
        for row in rows
    ]
    sentences = dataset.labelled[0][0].document is not None
    tables.write_rows(
        labels, LABELS, out.labels, sentences=sentences, positive=dataset.columns.positive
    )
    blank = [{name: getattr(row, name) for name in BLANK.names} for row in dataset.blank]
    tables.write_rows(blank, BLANK, out.blank)

    others = chain.from_iterable(
        pool.stream_documents(path, dataset.columns, notes) for path in unlabelled
    )
    sample = pool.sample(
        chain(gather_rows(dataset.blank), others), settings.max_unlabelled_words, seed
    )
    if len(sample.documents) < sample.offered:
        notes.append(
            f"{len(sample.documents)} of {sample.offered} unlabelled documents are used in "
            "training: those with text, sampled down to `max_unlabelled_words: "
            f"{settings.max_unlabelled_words}`."
        )
    cleaning = settings.cleaning()
    for row in chain.from_iterable(sample.documents):
        row.text = cleaning.transform(row.text)
    write_documents([to_document(rows) for rows in sample.documents], out.pool)
    tables.write_rows(_ties(dataset, sample.documents), TIES, out.ties)

    summary = {
        "documents": len(dataset.labelled),
        "rows": len(labels),
        "sentences": sentences,
        "groups": len(set(dataset.groups)),
        "splits": Counter(rows[0].split for rows in dataset.labelled if rows[0].split),
        "documents_by_label": audit.label_counts(dataset.labelled),
        "rows_by_label": Counter(label for row in labels for label in row["labels"]),  # type: ignore[union-attr]
        "unlabelled_offered": sample.offered,
        "unlabelled_used": len(sample.documents),
        "unlabelled_words": sample.words,
        "columns": dataset.columns.model_dump(),
        "notes": notes,
    }
    out.summary.write_text(json.dumps(summary, indent=1))
    return notes


def _ties(dataset: Dataset, unlabelled: list[list[Row]]) -> list[dict[str, int]]:
    if not unlabelled:
        return []
    pairs = zip(dataset.labelled, dataset.groups, strict=True)
    group_of = {key: group for rows, group in pairs for key in link_keys(rows)}
    ties = []
    for place, rows in enumerate(unlabelled):
        groups = {group_of[key] for key in link_keys(rows) if key in group_of}
        groups |= {TEST_SPLIT for row in rows if row.split == "test"}
        ties += [{"document": place, "group": group} for group in sorted(groups)]
    return ties


def read_blank(path: Path) -> list[Row]:
    """The dataset's own unlabelled rows."""
    return [Row(**row) for row in tables.read(path).to_pylist()]
