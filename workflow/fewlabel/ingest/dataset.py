"""A dataset: its labelled documents, their groups, and its unlabelled rest."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.ingest import audit, pool
from fewlabel.ingest.documents import gather_rows
from fewlabel.ingest.identity import duplicate_sets, link, record_key
from fewlabel.ingest.reader import Reader
from fewlabel.ingest.reviewed import Audit, ProjectReader, Snapshot, merge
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
    # Each labelled document's `record_key`, from before it was cleaned.
    keys: list[str]
    file: Path
    unlabelled: Sequence[Path]
    # The keys of the records that came back from review with labels.
    reviewed: set[str]
    audit: Audit | None

    def stream(self, path: Path) -> Iterator[list[Row]]:
        """The documents of an unlabelled file that are still unlabelled."""
        for rows in pool.stream_documents(path, self.columns, self.notes):
            if not (self.reviewed and record_key(rows) in self.reviewed):
                yield rows


@dataclass
class DatasetFiles:
    """A dataset's input."""

    labelled: Sequence[Path]
    unlabelled: Sequence[Path] = ()
    snapshot: Path | None = None


def read_dataset(
    reader: Reader, settings: SourceSettings, files: DatasetFiles, folds: int, seed: int
) -> Dataset:
    """Read a dataset's labelled files, and refuse what cannot be trained on."""
    columns, paths, source = settings.columns(), list(files.labelled), str(files.labelled[0])
    source = "The project" if isinstance(reader, ProjectReader) else source
    parsed = reader.read(paths, columns)
    n_read = len(parsed.rows)
    snapshot = Snapshot.read(files.snapshot) if files.snapshot else Snapshot()
    parsed.notes += snapshot.notes
    if snapshot.rows and not isinstance(reader, ProjectReader):
        pools = (pool.stream_documents(path, parsed.columns, []) for path in files.unlabelled)
        merge(snapshot, parsed, chain.from_iterable(pools), paths[0])
    moved = {record_key([row]) for row in parsed.rows[n_read:]}
    fixed = settings.use_split and reader.gives_split(columns, len(paths))
    notes = list(parsed.notes)
    cleaning = settings.cleaning()
    if cleaning.sections:
        whole = sum(not cleaning.chosen_sections(row.text) for row in parsed.rows)
        notes += [f"{whole} texts have none of the chosen sections, and stay whole."] * bool(whole)

    labelled = [
        rows for rows in gather_rows(parsed.rows) if any(row.labels is not None for row in rows)
    ]
    if settings.label_sample is not None and settings.label_sample < len(labelled):
        chosen = random.Random(seed).sample(range(len(labelled)), settings.label_sample)
        notes.append(f"Labels are kept for a sample of {len(chosen)} of {len(labelled)} documents.")
        labelled = [labelled[index] for index in sorted(chosen)]
    kept = {id(row) for rows in labelled for row in rows}
    keys = [record_key(rows) for rows in labelled]
    for row in parsed.rows:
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
    notes += audit.warnings(labelled, None if fixed else folds, parsed.columns.positive)
    notes += audit.check_descriptions(
        labelled, settings.descriptions, parsed.columns.positive, source
    )
    blank = [row for row in parsed.rows if id(row) not in kept]
    return Dataset(
        labelled,
        groups,
        blank,
        parsed.columns,
        notes,
        keys,
        paths[0],
        files.unlabelled,
        moved,
        snapshot.audit,
    )


def link_groups(documents: Sequence[Sequence[Row]]) -> list[int]:
    """Number documents by the first that they are tied to, as duplicates or by a group."""
    named: dict[str, list[int]] = {}
    for place, rows in enumerate(documents):
        for row in rows:
            if row.group:
                named.setdefault(row.group, []).append(place)
    return link(len(documents), [*duplicate_sets(documents), *named.values()])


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
