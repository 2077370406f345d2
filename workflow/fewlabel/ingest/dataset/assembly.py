"""A dataset: its labelled documents, their groups, and its unlabelled rest."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress
from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.ingest.dataset import checks, pool
from fewlabel.ingest.dataset.answers import ModelAnswers
from fewlabel.ingest.dataset.documents import gather_rows
from fewlabel.ingest.dataset.groups import (
    MIN_GROUPS,
    Groups,
    group_key,
    group_notes,
    link_groups,
    tied_to,
    ungrouped_notes,
)
from fewlabel.ingest.dataset.snapshot import Snapshot
from fewlabel.ingest.dataset.strata import Strata, read_strata
from fewlabel.ingest.duplicates.identity import record_key, text_digest
from fewlabel.ingest.formats.registry import refuse_unused
from fewlabel.ingest.reader import FileReader, ProjectReader, Reader
from fewlabel.ingest.rows import Columns, ParsedRows, Row
from fewlabel.ingest.source import InputFile, quoted
from fewlabel.ingest.source_settings import SourceSettings

# With fewer labels that nobody picked out, the scores rest on all, and are called biased.
MIN_SCORED = 10


class NoLabelsError(InputError):
    """A file was read, and has nothing to train on."""

    def __init__(self, source: Path, parsed: ParsedRows) -> None:
        super().__init__(
            f"{source}: no row has a label. Fill in the label column, or name another with "
            "`label:` or --label. To start labelling, use `fewlabel label`."
        )
        self.parsed = parsed


@dataclass
class Dataset:
    """Each document is the list of its rows."""

    labelled: list[list[Row]]
    groups: Groups
    strata: Strata
    # The rows of the documents without labels, in the file's order and not yet cleaned.
    blank: list[Row]
    columns: Columns
    notes: list[str]
    file: Path
    unlabelled: Sequence[Path] = ()
    # The keys of the records that came back from review with labels.
    reviewed: set[str] = field(default_factory=set)
    exporters: Sequence[str] = ()
    # A sentence on how the labels were chosen, unless all came with the input.
    how_chosen: str | None = None
    # Language models' answers, sentences on them, and the groups whose labels their prompts showed.
    answers: Sequence[ModelAnswers] = ()
    how_answered: str = ""
    shown: set[int] = field(default_factory=set)

    def unpicked(self) -> list[bool]:
        """The labelled documents that nobody picked out or, if those are too few, all."""
        fair = [rows[0].sampling in (None, "random") for rows in self.labelled]
        return fair if self.can_score_on(fair) else [True] * len(fair)

    def scored(self) -> list[bool]:
        """Which labelled documents the scores rest on: the `unpicked` that no prompt has shown."""
        pairs = zip(self.unpicked(), self.groups.together, strict=True)
        return [unpicked and group not in self.shown for unpicked, group in pairs]

    def can_score_on(self, documents: Sequence[bool]) -> bool:
        """Whether enough of these labelled documents are tested, with different labels."""
        is_split = self.labelled[0][0].split is not None
        tested = [
            rows
            for rows in compress(self.labelled, documents)
            if rows[0].split == "test" or not is_split
        ]
        return len(tested) >= MIN_SCORED and len({r.labels for rows in tested for r in rows}) > 1

    @property
    def purged(self) -> bool:
        """Whether a fold leaves out of training what is tied to its test documents."""
        return bool(self.groups.loose or self.strata.site or self.strata.time)

    def tested_parts(self) -> dict[str, list[bool]]:
        """Which documents each test set holds, by a name for it, where the data decides that."""
        if (site := self.strata.site) is None:
            name = "the later rows" if self.strata.time else "the test split"
            return {name: [rows[0].split == "test" for rows in self.labelled]}
        sites = self.strata.values[site]
        folds = self.strata.folds()
        return {
            quoted(dict.fromkeys(compress(sites, tested)), 3): tested
            for tested in (
                [own == fold for own in folds]
                for fold in sorted({*self.strata.site_folds.values()})
            )
        }

    def left_out(self, tested: Sequence[bool]) -> list[bool]:
        """Which other documents a test set keeps out of training."""
        ties = (self.groups.copies, self.groups.named) if self.purged else ()
        return tied_to(tested, ties)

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


def read_input(
    reader: Reader, settings: SourceSettings, labelled: Sequence[Path], unlabelled: Sequence[Path]
) -> ParsedRows:
    """The rows of a dataset's labelled files."""
    if isinstance(reader, FileReader):
        refuse_unused(settings.columns(), [*labelled, *unlabelled])
    return reader.read(list(labelled), settings.columns())


def read_dataset(
    reader: Reader, settings: SourceSettings, files: DatasetFiles, folds: int, seed: int
) -> Dataset:
    """Read a dataset's snapshot, or else its files, and refuse what cannot be trained on."""
    columns, paths, source = settings.columns(), list(files.labelled), str(files.labelled[0])
    source = "The project" if isinstance(reader, ProjectReader) else source
    if files.snapshot is not None:
        parsed = Snapshot.read(files.snapshot)
    else:
        read = read_input(reader, settings, paths, files.unlabelled)
        parsed = Snapshot(read.rows, read.columns, read.notes, read.exporters)
    given_split = settings.use_split and reader.gives_split(columns, len(paths))
    for row in parsed.rows:
        row.split = row.split if given_split else None

    moved = {record_key([row]) for row in parsed.rows[len(parsed.rows) - parsed.added :]}
    examples = {digest for given in parsed.answers for digest in given.examples}
    # Found before the texts are cleaned.
    shown = {id(row) for row in parsed.rows if examples and text_digest(row.text) in examples}
    dataset = prepare(parsed, settings, Path(source), folds, seed)
    _add_answers(dataset, parsed, shown)
    dataset.file, dataset.unlabelled = paths[0], files.unlabelled
    dataset.reviewed, dataset.how_chosen = moved, parsed.how_chosen
    if dataset.how_chosen:
        dataset.notes.append(f"{dataset.how_chosen} {basis_of_scores(dataset)}")
    dataset.notes += _check(dataset, source, given_split, folds)
    dataset.notes += checks.check_descriptions(
        dataset.labelled, settings.descriptions, parsed.columns.positive, source
    )
    return dataset


def _add_answers(dataset: Dataset, snapshot: Snapshot, shown: set[int]) -> None:
    """Give a dataset its answers, so that no scored label has been in the prompt of any.

    `shown` has the `id` of each row that was an example.
    """
    dataset.answers, dataset.how_answered = snapshot.answers, snapshot.how_answered
    if dataset.answers and dataset.labelled[0][0].document is not None:
        dataset.notes.append("A language model's answers are not used with labels on sentences.")
        dataset.answers = ()
        return
    grouped = zip(dataset.labelled, dataset.groups.together, strict=True)
    dataset.shown = {group for rows, group in grouped if id(rows[0]) in shown}
    if not (left_out := sum(dataset.unpicked()) - sum(dataset.scored())):
        return
    if dataset.can_score_on(dataset.scored()):
        note = (
            "Labelled documents that were examples in a prompt, or in the group of one, were not "
            f"scored: {left_out:,}."
        )
    else:
        note = (
            "Answers from a prompt with examples were not used, since too few other labels would "
            "have been left to score on."
        )
        dataset.answers, dataset.shown = [one for one in dataset.answers if not one.examples], set()
    dataset.notes.append(note)
    dataset.how_answered += f" {note}"


def basis_of_scores(dataset: Dataset) -> str:
    """A sentence on which labels the scores rest on, where some were picked out."""
    scored = list(compress(dataset.labelled, dataset.unpicked()))
    ways = {rows[0].sampling for rows in scored}
    if ways - {None, "random"}:
        return (
            "Too few were drawn at random to score on, so the scores rest on all labels. Chosen "
            "records are unlike the rest, so the scores are biased: they compare the models, and "
            "do not say how well the other records are predicted."
        )
    words = [
        text
        for way, text in ((None, "came with the input"), ("random", "were drawn at random"))
        if way in ways
    ]
    others = " The others were used for training alone." * (len(scored) < len(dataset.labelled))
    return (
        f"Scores are for the test rows among the {len(scored):,} that {' or '.join(words)}.{others}"
    )


def prepare(
    parsed: ParsedRows, settings: SourceSettings, source: Path, folds: int, seed: int
) -> Dataset:
    """Sort rows into labelled documents, which are cleaned, and the rest."""
    notes, cleaning = list(parsed.notes), settings.cleaning()
    if cleaning.sections:
        whole = sum(not cleaning.chosen_sections(row.text) for row in parsed.rows)
        notes += [f"{whole} texts have none of the chosen sections, and stay whole."] * bool(whole)
    labelled = [
        rows for rows in gather_rows(parsed.rows) if any(row.labels is not None for row in rows)
    ]
    if not labelled:
        raise NoLabelsError(source, parsed)
    if settings.label_sample is not None and settings.label_sample < len(labelled):
        chosen = random.Random(seed).sample(range(len(labelled)), settings.label_sample)
        notes.append(f"Labels are kept for a sample of {len(chosen)} of {len(labelled)} documents.")
        labelled = [labelled[index] for index in sorted(chosen)]
    kept = {id(row) for rows in labelled for row in rows}
    for row in chain.from_iterable(labelled):
        row.text = cleaning.transform(row.text)
    blank = [row for row in parsed.rows if id(row) not in kept]
    strata = read_strata(InputFile(source, settings.columns(), notes), labelled, blank, folds)
    groups = link_groups(labelled, max(folds, MIN_GROUPS))
    notes += ungrouped_notes(labelled, parsed.columns.group)
    return Dataset(
        labelled,
        groups,
        strata,
        blank,
        parsed.columns,
        notes,
        source,
        exporters=parsed.exporters,
    )


def _check(dataset: Dataset, source: str, given_split: bool, folds: int) -> list[str]:
    """Refuse labelled documents that cannot be divided into training and test sets."""
    labelled, strata = dataset.labelled, dataset.strata
    notes = _check_split(labelled, source) if given_split else []
    checks.refuse_unlearnable([rows for rows in labelled if rows[0].split != "test"], source)
    stratified = not (given_split or strata.time or strata.site)
    if stratified and (count := len(set(dataset.groups.together))) < max(folds, MIN_GROUPS):
        raise InputError(
            f"{source}: {count} separate labelled documents or groups are too few for "
            f"{folds} folds; at least {max(folds, MIN_GROUPS)} are needed. Label more, or check "
            "`group:` and `folds:`. To leave out a few sites in turn, use `site:` or --site."
        )
    notes += checks.warnings(
        labelled, folds if stratified else None, dataset.columns.positive, dataset.purged
    )
    if stratified:
        return notes + group_notes(dataset.groups, folds)
    for part, tested in dataset.tested_parts().items():
        notes += checks.check_test_part(labelled, tested, dataset.left_out(tested), part, source)
    return notes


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
        {group_key(rows[0].group or "") for rows in documents if (rows[0].split == "test") == test}
        for test in (0, 1)
    ]
    if both := sides[0] & sides[1] - {""}:
        return [f"{len(both)} groups are both in and out of the test split, which stays as it is."]
    return []
