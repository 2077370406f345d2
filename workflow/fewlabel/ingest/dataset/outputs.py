"""The ingest stage's outputs. Labels get a file of their own, which no fitting job reads."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from fewlabel.core.storage import tables
from fewlabel.ingest.dataset import checks, pool
from fewlabel.ingest.dataset.answers import write_answers
from fewlabel.ingest.dataset.assembly import Dataset, basis_of_scores
from fewlabel.ingest.dataset.candidates import Candidates
from fewlabel.ingest.dataset.document_file import write_documents
from fewlabel.ingest.dataset.documents import TEST_SPLIT, gather_rows, tested_in, to_document
from fewlabel.ingest.dataset.groups import group_key, named_groups
from fewlabel.ingest.dataset.strata import cell_of
from fewlabel.ingest.duplicates.clusters import Duplicates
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
        # As in `Groups`, `Strata` and `Row`. `strata` has a value for each column in the header.
        "copy": pa.int32(),
        "named": pa.int32(),
        "fold": pa.int32(),
        "strata": tables.STRINGS,
        "sampling": pa.string(),
        "scored": pa.bool_(),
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
    candidates: Path
    ties: Path
    answers: Path
    summary: Path


def write_dataset(
    dataset: Dataset, settings: SourceSettings, seed: int, out: IngestFiles
) -> list[str]:
    """Write a dataset with samples of its unlabelled text, and return the notes on it."""
    write_documents([to_document(rows) for rows in dataset.labelled], out.documents)
    groups, strata, scored = dataset.groups, dataset.strata, dataset.scored()
    folds = strata.folds() if strata.site else [None] * len(dataset.labelled)
    labels: list[dict[str, Any]] = [
        {
            "document": place,
            "document_id": row.document or row.id,
            "id": row.id,
            "labels": list(row.labels or ()),
            "group": groups.together[place],
            "split": row.split,
            "copy": groups.copies[place],
            "named": groups.named[place],
            "fold": folds[place],
            "strata": [values[place] for values in strata.values.values()],
            "sampling": rows[0].sampling,
            "scored": scored[place],
        }
        for place, rows in enumerate(dataset.labelled)
        for row in rows
    ]
    sentences = dataset.labelled[0][0].document is not None
    tables.write_rows(
        labels,
        LABELS,
        out.labels,
        sentences=sentences,
        positive=dataset.columns.positive,
        described=list(settings.descriptions | settings.keywords),
        strata=list(strata.values),
        purged=dataset.purged,
    )
    blank = [{name: getattr(row, name) for name in BLANK.names} for row in dataset.blank]
    tables.write_rows(blank, BLANK, out.blank)
    summary = {
        "documents": len(dataset.labelled),
        "rows": len(labels),
        "sentences": sentences,
        "groups": len(set(groups.together)),
        "site": strata.site,
        "time": strata.time,
        "first_tested": strata.first_tested and strata.first_tested.isoformat(),
        "splits": Counter(rows[0].split for rows in dataset.labelled if rows[0].split),
        "documents_by_label": checks.label_counts(dataset.labelled),
        "rows_by_label": Counter(label for row in labels for label in row["labels"]),
        "columns": dataset.columns.model_dump(),
        "how_chosen": dataset.how_chosen and f"{dataset.how_chosen} {basis_of_scores(dataset)}",
        "how_answered": dataset.how_answered,
        "prompts": {given.model: given.instructions for given in dataset.answers},
        **_write_unlabelled(dataset, settings, seed, out),
        "notes": dataset.notes,
    }
    out.summary.write_text(json.dumps(summary, indent=1))
    return dataset.notes


def _write_unlabelled(
    dataset: Dataset, settings: SourceSettings, seed: int, out: IngestFiles
) -> dict[str, int]:
    notes, candidates = dataset.notes, Candidates(settings.max_ranked, seed)
    sources = [
        (gather_rows(dataset.blank), dataset.file),
        *zip(map(dataset.stream, dataset.unlabelled), dataset.unlabelled, strict=True),
    ]
    streams = [candidates.watch(_placed(dataset, rows), path.name) for rows, path in sources]
    sample = pool.sample(chain.from_iterable(streams), settings.max_unlabelled_words, seed)
    if len(sample.documents) < sample.offered:
        notes.append(
            f"Training uses {len(sample.documents)} of the {sample.offered} unlabelled documents: "
            f"those with text, up to a random {settings.max_unlabelled_words:,} words "
            "(`max_unlabelled_words:`)."
        )
    if sample.offered > settings.max_ranked:
        notes.append(
            f"A random {settings.max_ranked} of the {sample.offered} unlabelled documents are "
            "ranked for review. Raise `max_ranked:` to rank them all."
        )
    labelled = Duplicates((rows, rows) for rows in dataset.labelled if sample.offered)
    named = named_groups(dataset.labelled, dataset.groups.named)
    if known := candidates.write(labelled, named, out.candidates):
        notes.append(f"{known} unlabelled documents are duplicates of labelled ones.")
    clean = settings.cleaning().transform
    cleaned = [[replace(row, text=clean(row.text)) for row in rows] for rows in sample.documents]
    write_documents([to_document(rows) for rows in cleaned], out.pool)
    tables.write_rows(_ties(dataset, cleaned), TIES, out.ties)
    texts = ((a[0].text, b[0].text) for a, b in zip(sample.documents, cleaned, strict=True))
    return {
        "unlabelled_answered": write_answers(dataset.answers, texts, out.answers),
        "unlabelled_offered": sample.offered,
        "unlabelled_used": len(sample.documents),
        "unlabelled_words": sample.words,
    }


def _placed(dataset: Dataset, documents: Iterable[list[Row]]) -> Iterator[list[Row]]:
    """Note each document's group, site and period, before its fields are let go."""
    for rows in documents:
        first = rows[0]
        first.fold = dataset.strata.fold_of(first)
        if first.group is None and dataset.columns.group:
            first.group = cell_of(first, dataset.columns.group) or None
        if first.split is None and dataset.strata.may_be_later(first):
            first.split = "test"
        yield rows


def _ties(dataset: Dataset, unlabelled: list[list[Row]]) -> list[dict[str, int]]:
    if not unlabelled:
        return []
    duplicates = Duplicates(zip(dataset.labelled, dataset.groups.together, strict=True))
    named = named_groups(dataset.labelled, dataset.groups.together)
    ties = []
    for place, rows in enumerate(unlabelled):
        groups = {*duplicates.of(rows, or_same_text=True)}
        groups |= {named[key] for row in rows if (key := group_key(row.group or "")) in named}
        groups |= {TEST_SPLIT for row in rows if row.split == "test"}
        groups |= {tested_in(row.fold) for row in rows if row.fold is not None}
        ties += [{"document": place, "group": group} for group in sorted(groups)]
    return ties


def read_blank(path: Path) -> list[Row]:
    """The dataset's own unlabelled rows."""
    return [Row(**row) for row in tables.read(path).to_pylist()]
