"""The file that defines one training set. The labels of its test documents are not in it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.labels import classes_in, indicator, infer_task
from fewlabel.core.metrics import Metric, Task
from fewlabel.core.settings import Settings
from fewlabel.core.storage import objects, tables
from fewlabel.core.stratify import stratified_folds
from fewlabel.core.training import Labelled, TrainingSet
from fewlabel.ingest.dataset.documents import TEST_SPLIT, tested_in
from fewlabel.ingest.dataset.groups import tied_to
from fewlabel.text.preprocess.corpus_file import read_corpus
from fewlabel.text.split.labels import LabelTable

FINAL = "final"
# A row for each labelled input row. `role` is train, dev, test or unused.
SCHEMA = pa.schema(
    {"document": pa.int32(), "role": pa.string(), "group": pa.int32(), "labels": tables.STRINGS}
)
_DEV_PARTS = 5


class Protocol(Settings):
    """All that decides a dataset's training sets."""

    folds: int
    inner_folds: int
    seed: int
    score_on: Literal["test", "dev"]
    multi_label: bool
    select_by: Metric | None


def set_name(fold: int, repeat: int) -> str:
    """The name of a fold's training set. Repeats differ in the seed of their fits alone."""
    return f"fold{fold}" + (f"-repeat{repeat}" if repeat else "")


def parse_set_name(name: str) -> tuple[int, int]:
    """The fold and the repeat. The final set has fold -1."""
    numbers = [int(number) for number in re.findall(r"\d+", name)] or [-1]
    return numbers[0], sum(numbers[1:])


def assign_roles(table: LabelTable, protocol: Protocol, fold: int) -> np.ndarray:
    """Each document's role in a fold."""
    splits, groups = table.of_documents("split"), table.of_documents("group").astype(int)
    labels = table.labels("document")

    def first_of(parts: int, documents: np.ndarray, which: int = 0) -> np.ndarray:
        chosen = [labels[document] for document in documents]
        flags = indicator(chosen, classes_in(chosen))
        return documents[stratified_folds(flags, groups[documents], parts, protocol.seed) == which]

    roles = np.full(len(splits), "train", object)
    if fold >= 0 and any(own is not None for own in table.columns["fold"]):
        roles[table.of_documents("fold") == fold] = "test"
    elif fold >= 0 and splits[0] is None:
        roles[first_of(protocol.folds, np.arange(len(roles)), fold)] = "test"
    elif fold >= 0:
        roles = splits.copy()
    if protocol.score_on == "dev" and splits[0] is not None:
        roles[splits == "test"] = "unused"
        if fold >= 0:
            given = np.flatnonzero(roles == "dev")
            roles[
                given if len(given) else first_of(_DEV_PARTS, np.flatnonzero(roles == "train"))
            ] = "test"
    if table.purged:
        ties = [table.of_documents(name).tolist() for name in ("copy", "named")]
        roles[tied_to((roles == "test").tolist(), ties)] = "unused"
    return roles


def write_set(labels: Path, ties: Path, protocol: Protocol, name: str, out: Path) -> None:
    """Write the training set called `name`."""
    table = LabelTable.read(labels)
    fold, repeat = parse_set_name(name)
    roles = assign_roles(table, protocol, fold)
    hidden = np.isin(roles, ["test", "unused"])
    # Folds share one list of classes, but a fixed test split has no say in it.
    listed = ~hidden | (table.of_documents("split") != "test")
    tasks = {
        level: infer_task(
            (
                names
                for names, document in zip(table.labels(level), table.documents(level), strict=True)
                if listed[document]
            ),
            table.positive,
            protocol.multi_label,
            protocol.select_by,
            table.described,
        )
        for level in table.levels
    }
    barred = set(table.of_documents("group")[hidden]) | ({TEST_SPLIT} if hidden.any() else set())
    barred |= {tested_in(fold)} if fold >= 0 else set()
    tied = tables.read(ties).to_pylist()
    columns = table.columns
    rows = [
        {
            "document": document,
            "role": roles[document],
            "group": group,
            "labels": None if hidden[document] else names,
        }
        for document, group, names in zip(
            columns["document"], columns["group"], columns["labels"], strict=True
        )
    ]
    tables.write_rows(
        rows,
        SCHEMA,
        out,
        tasks=objects.describe(tasks),
        inner_folds=protocol.inner_folds,
        seed=protocol.seed + repeat,
        barred_unlabelled=sorted({tie["document"] for tie in tied if tie["group"] in barred}),
    )


@dataclass
class Fold:
    """A training set, and the documents to predict with what is fitted on it."""

    training: TrainingSet
    test_documents: np.ndarray


def read_set(path: Path, corpus: Corpus, pool: Path) -> Fold:
    """Cut the training set out of the corpus of all the dataset's labelled documents."""
    columns, header = tables.read(path).to_pydict(), tables.read_header(path)
    tasks: dict[Level, Task] = objects.restore(header["tasks"])
    _, first = np.unique(columns["document"], return_index=True)
    roles = np.array(columns["role"])[first]
    flags = indicator(columns["labels"], tasks["document"].classes)
    targets: dict[Level, np.ndarray] = {"document": flags}
    if "sentence" in tasks:
        union = ragged.reduce_runs(np.logical_or, flags, corpus.document_bounds)
        targets = {"sentence": flags, "document": union}
    everything = Labelled(corpus, targets, np.array(columns["group"])[first])

    def load_unlabelled() -> Corpus:
        unlabelled = read_corpus(pool)
        return unlabelled.take(
            np.setdiff1d(np.arange(len(unlabelled)), header["barred_unlabelled"])
        )

    dev, test = np.flatnonzero(roles == "dev"), np.flatnonzero(roles == "test")
    training = TrainingSet(
        everything.take(np.flatnonzero(roles == "train")),
        tasks,
        load_unlabelled,
        everything.take(dev) if len(dev) else None,
        header["inner_folds"],
        header["seed"],
        load_test_text=lambda: corpus.take(test),
    )
    return Fold(training, test)
