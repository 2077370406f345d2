"""Replay a fully labelled file, as a labeller who always agrees with it would work through it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fewlabel.core.errors import InputError
from fewlabel.core.labels import classes_in, indicator
from fewlabel.core.progress import progress
from fewlabel.ingest.dataset.checks import refuse_unlearnable
from fewlabel.ingest.rows import ParsedRows
from fewlabel.ingest.source_settings import EXCLUDE, INCLUDE
from fewlabel.project import choosing
from fewlabel.project.codebook import set_question
from fewlabel.project.files.sources import FileImport
from fewlabel.project.methods.labelling import Labelling
from fewlabel.project.questions import Labels
from fewlabel.project.state import new_state
from fewlabel.project.store.schema import FILE
from fewlabel.text.encoders.hub import encoder_settings

BATCH = 10
# The learning curve is measured on this many of the unlabelled records at most.
MAX_SCORED = 3000


@dataclass
class Screened:
    """Whether each record was relevant, in reading order, and how many were read at the stop."""

    relevant: np.ndarray
    stopped: int
    ids: Sequence[str] = ()

    def read_until(self, recall: float) -> int:
        """The number of records read when this share of the relevant had been found."""
        found = np.flatnonzero(self.relevant)
        return int(found[int(np.ceil(recall * len(found) - 1e-9)) - 1]) + 1

    @property
    def loss(self) -> float:
        """The mean share of the irrelevant records that are read before a relevant one."""
        return float(np.cumsum(~self.relevant)[self.relevant].mean() / (~self.relevant).sum())

    @property
    def recall_at_stop(self) -> float:
        """The share of the relevant records that had been found when the test said stop."""
        return float(self.relevant[: self.stopped].sum() / self.relevant.sum())


def replay(project: Labelling, truth: Mapping[str, Labels]) -> Iterator[list[str]]:
    """Label what the project offers, a batch at a time, and yield each batch's ids."""
    while ids := list(project.next(BATCH)["id"]):
        for id_ in ids:
            project.label(id_, truth[id_], by="simulation")
        yield ids


def screen(project: Labelling, truth: Mapping[str, Labels], known: list[str]) -> Screened:
    """Screen to the end, starting from the `known` records, and note where the test says stop."""
    for id_ in known:
        project.label(id_, truth[id_], by="simulation")
    order, stopped = list(known), None
    for ids in progress(replay(project, truth), "batches"):
        order += ids
        if stopped is None and (test := project.counts().stopping) and test.stop:
            stopped = len(order)
    return Screened(
        np.array([INCLUDE in truth[id_] for id_ in order]), stopped or len(order), order
    )


def learning_curve(
    project: Labelling, truth: Mapping[str, Labels], budget: int
) -> Iterator[tuple[int, float]]:
    """The labels so far and the ranking model's micro-F1 on the rest, at 20, 40, 80, ... labels."""
    done, step = 0, 2 * BATCH
    for ids in progress(replay(project, truth), "batches"):
        if (done := done + len(ids)) < min(step, budget):
            continue
        with project.reading() as state:
            rest = choosing.queue_of(state, state.question(), None).open[:MAX_SCORED]
            right = [truth[state.records.ids[record]] for record in rest]
        with project.model(None) as (_, learner, examples):
            scores = learner.scores(examples, rest) if len(rest) else None
        if scores is not None:
            flags, gold = learner.decide(examples, scores), indicator(right, list(examples.classes))
            yield done, 200 * (flags & gold).sum() / max(flags.sum() + gold.sum(), 1)
        if done >= budget:
            return
        step *= 2


def blank_project(
    folder: Path,
    parsed: ParsedRows,
    source: Path,
    criteria: str | None,
    encoder: str | None,
    seed: int,
) -> dict[str, Labels]:
    """Make a project with the file's records and none of its labels, and return those by id."""
    truth, positive = [row.labels for row in parsed.rows], parsed.columns.positive
    if missing := [row.id for row in parsed.rows if row.labels is None]:
        raise InputError(
            f"{source}, id {missing[0]}: has no label, as {len(missing)} records in all. A "
            "simulation needs them all. Label or remove those."
        )
    refuse_unlearnable([[row] for row in parsed.rows], str(source))
    if positive is not None:
        truth = [(INCLUDE if positive in (labels or ()) else EXCLUDE,) for labels in truth]
    elif criteria is not None:
        raise InputError(f"{source}: --criteria is for screening. Name the class with --positive.")
    given = [tuple(labels or ()) for labels in truth]
    with new_state(folder / FILE, seed) as state:
        state.store.set(encoder=encoder != "none" and encoder and encoder_settings(encoder))
        if positive is not None:
            set_question(state, None, criteria or "")
        else:
            multi_label = any(len(labels) != 1 for labels in given)
            set_question(state, None, None, classes_in(given), multi_label)
        blank = [replace(row, labels=None) for row in parsed.rows]
        FileImport(state, source, replace(parsed, rows=blank)).run()
        return dict(
            zip(state.records.ids, (given[n] for n in state.records.first_copy), strict=True)
        )


def starting_pair(truth: Mapping[str, Labels], seed: int) -> list[str]:
    """One included and one excluded record, at random."""
    random, ids = np.random.default_rng(seed), list(truth)
    included = np.array([INCLUDE in labels for labels in truth.values()])
    return [ids[random.choice(np.flatnonzero(side))] for side in (included, ~included)]
