"""Predict a file of any size, batch by batch."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa

from fewlabel.core import ragged
from fewlabel.core.corpus import Level
from fewlabel.core.errors import InputError
from fewlabel.core.labels import label_lists
from fewlabel.core.progress import progress
from fewlabel.export.tables import write_table
from fewlabel.ingest.documents import consecutive, to_document
from fewlabel.ingest.rows import Row
from fewlabel.models.evidence import find_evidence
from fewlabel.predict.model import BATCH_DOCUMENTS, Model
from fewlabel.preprocess.tokens import tokenise
from fewlabel.storage import tables

NO_TEXT = "no text"
_BATCH_CHARACTERS = 4_000_000


def write_predictions(
    model: Model, rows: Iterable[Row], level: Level | None, out: Path
) -> list[str]:
    """Write a row for each input row or, with a `level`, each of its rows. Returns notes."""
    if level is not None and level not in model.classifiers:
        raise InputError(
            "This model was trained without sentence labels. Leave out --level sentence."
        )
    batches = _batches(consecutive(rows))
    first = next(batches, [])
    given: Level = "sentence" if first and first[0][0].document is not None else "document"
    level = level or (given if given in model.classifiers else "document")
    split = level == "sentence" and given == "document"
    schema = pa.schema(
        {"id": pa.string()}
        | ({"document": pa.string(), "text": pa.string()} if split else {})
        | {"labels": tables.STRINGS}
        | {f"p_{name}": pa.float64() for name in model.classes_}
        | {"evidence": tables.STRINGS, "flag": pa.string()}
    )
    empty = 0

    def predicted() -> Iterator[pa.RecordBatch]:
        nonlocal empty
        for documents in progress(chain([first] if first else [], batches), "batches"):
            batch = pa.record_batch(_columns(model, documents, level, split), schema=schema)
            empty += len(batch) - batch["flag"].null_count
            yield batch

    notes = write_table(predicted(), schema, out)
    return notes + [f"{out}: {empty} rows have no text. They have no label, and a `flag`."] * bool(
        empty
    )


def _batches(documents: Iterable[list[Row]]) -> Iterator[list[list[Row]]]:
    batch, characters = [], 0
    for rows in documents:
        batch.append(rows)
        characters += sum(len(row.text) for row in rows)
        if len(batch) == BATCH_DOCUMENTS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _columns(model: Model, documents: list[list[Row]], level: Level, split: bool) -> list:
    for row in chain.from_iterable(documents):
        row.text = model.cleaning.transform(row.text)
    corpus = tokenise([to_document(rows) for rows in documents], model.english)
    prediction = model.classify(corpus, level)
    names = [rows[0].document or rows[0].id for rows in documents]
    if split:
        owners = [names[document] for document in corpus.documents_of(level)]
        places = ragged.positions(corpus.document_bounds) + 1
        leading = [
            [f"{name}:{place}" for name, place in zip(owners, places, strict=True)],
            owners,
            corpus.row_texts(level),
        ]
    else:
        leading = [names if level == "document" else [row.id for rows in documents for row in rows]]
    return [
        *leading,
        label_lists(prediction.labels, model.classes_),
        *prediction.probabilities.T,
        find_evidence(model.classifiers[level], corpus, prediction),
        [None if words else NO_TEXT for words in corpus.has_words(level)],
    ]
