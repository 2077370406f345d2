"""A dataset: its labelled documents, their groups, and its unlabelled rest."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fewlabel.errors import InputError
from fewlabel.ingest import audit
from fewlabel.ingest.documents import gather_rows
from fewlabel.ingest.reader import Reader
from fewlabel.ingest.rows import Columns, Row
from fewlabel.ingest.source_settings import SourceSettings

MIN_GROUPS = 4


@dataclass
class Dataset:
    """Each document is the list of its rows."""

    labelled: list[list[Row]]
    # For each labelled document, a number that it shares with those that must share its fold.
    groups: list[int]
    # The rows of the documents without labels, in the file's order and not yet cleaned.
    blank: list[Row]
    columns: Columns
    notes: list[str]


def read_dataset(
    reader: Reader, settings: SourceSettings, paths: list[Path], folds: int, seed: int
) -> Dataset:
    """Read a dataset's labelled files, and refuse what cannot be trained on."""
    columns, source = settings.columns(), str(paths[0])
    reading = reader.read(paths, columns)
    fixed = settings.use_split and reader.gives_split(columns, len(paths))
    notes = list(reading.notes)
    cleaning = settings.cleaning()
    if cleaning.sections:
        whole = sum(not cleaning.chosen_sections(row.text) for row in reading.rows)
        notes += [f"{whole} texts have none of the chosen sections, and stay whole."] * bool(whole)

    labelled = [
        rows for rows in gather_rows(reading.rows) if any(row.labels is not None for row in rows)
    ]
    if settings.label_sample is not None and settings.label_sample < len(labelled):
        chosen = random.Random(seed).sample(range(len(labelled)), settings.label_sample)
        notes.append(f"Labels are kept for a sample of {len(chosen)} of {len(labelled)} documents.")
        labelled = [labelled[index] for index in sorted(chosen)]
    kept = {id(row) for rows in labelled for row in rows}
    for row in reading.rows:
        row.text = cleaning.transform(row.text) if id(row) in kept else row.text
        row.split = row.split if fixed else None

    groups = link_groups(labelled)
    if fixed:
        notes += _check_split(labelled, source)
    audit.refuse_unlearnable([rows for rows in labelled if rows[0].split != "test"], source)
    if not fixed and len(set(groups)) < max(folds, MIN_GROUPS):
        raise InputError(
            f"{source}: {len(set(groups))} separate labelled documents or groups are too few for "
            f"{folds} folds; at least {max(folds, MIN_GROUPS)} are needed. Label more, or check "
            "`group:` and `folds:`."
        )
    notes += audit.warnings(labelled, None if fixed else folds)
    blank = [row for row in reading.rows if id(row) not in kept]
    return Dataset(labelled, groups, blank, reading.columns, notes)


def link_keys(rows: Sequence[Row]) -> set[tuple[str, str]]:
    """What ties a document to others: its text and its rows' groups."""
    keys = {("group", row.group) for row in rows if row.group}
    return keys | {("text", text)} if (text := audit.text_key(rows)) else keys


def link_groups(documents: Sequence[Sequence[Row]]) -> list[int]:
    """Number documents by the first that they are tied to, directly or through others."""
    parent = list(range(len(documents)))

    def root(node: int) -> int:
        while parent[node] != node:
            parent[node] = parent[parent[node]]
            node = parent[node]
        return node

    first: dict[tuple[str, str], int] = {}
    for document, rows in enumerate(documents):
        for key in link_keys(rows):
            low, high = sorted((root(first.setdefault(key, document)), root(document)))
            parent[high] = low
    return [root(document) for document in range(len(documents))]


def _check_split(documents: Sequence[Sequence[Row]], source: str) -> list[str]:
    for rows in documents:
        splits = {row.split for row in rows}
        if None in splits or len(splits) > 1:
            raise InputError(
                f"{source}, id {rows[0].id}: a labelled document must be wholly in train, dev or "
                "test. Fill in its split, or leave out `split:` to cross-validate."
            )
    for needed in ("train", "test"):
        if not any(rows[0].split == needed for rows in documents):
            raise InputError(
                f"{source}: no labelled row is in the {needed} split. Put some there, or leave "
                "out `split:` to cross-validate."
            )
    sides = [
        {rows[0].group for rows in documents if (rows[0].split == "test") == test}
        for test in (0, 1)
    ]
    if both := sides[0] & sides[1] - {None}:
        return [f"{len(both)} groups are both in and out of the test split, which stays as it is."]
    return []
