"""An open project: its state and its models, behind the locks that let threads share them."""

import threading
import warnings
import weakref
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import numpy as np

from fewlabel.core.errors import InputError
from fewlabel.models.live.learner import Examples, Learner, Pool
from fewlabel.project import choosing
from fewlabel.project.choosing import Offer
from fewlabel.project.encoding import ProjectVectors
from fewlabel.project.migration import open_state
from fewlabel.project.predictions import (
    Doubt,
    Predicted,
    RunPredictions,
    doubts,
    predictions_path,
    read_predictions,
)
from fewlabel.project.questions import Question
from fewlabel.project.state import State
from fewlabel.project.store import backups


class OpenProject:
    """What all of `fewlabel.Project`'s methods stand on. Its own members are internal to fewlabel.

    A refit holds a lock of its own, so that it delays no decision. Take that lock first: `model`
    may not be entered within `reading` or `changing`.
    """

    def __init__(self, store: Path) -> None:
        self.folder, self.work = store.parent, store.parent / "work" / store.stem
        self._state = open_state(store)
        self.vectors = ProjectVectors(self._state, self.work)
        self._lock, self._refitting = threading.RLock(), threading.RLock()
        self._pool, self._learners = Pool([]), dict[int, Learner]()
        self._predictions: dict[Path, tuple[int, RunPredictions | None]] = {}
        self._finalise = weakref.finalize(self, _close, self._state, self.vectors)

    def close(self) -> None:
        """Stop the encoder and close the store. Nothing is unsaved, so this is optional."""
        with self._lock:
            self._finalise()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def reading(self) -> Iterator[State]:
        """The latest state, which no other thread changes meanwhile."""
        with self._lock:
            self._state.refresh()
            yield self._state

    @contextmanager
    def changing(self, description: str | None = None, by: str | None = None) -> Iterator[State]:
        """One write: all that is done within it, however nested, is stored, or nothing is.

        Args:
            description: What is done, if it is no decision, as in "added search.ris". It tells a
                run that the project has changed, and a person why their undo stops here.
            by: Who does it. By default, this machine's user.
        """
        with self._lock:
            state = self._state
            outermost = not state.store.connection.in_transaction
            with state.changing():
                before = state.store.revision()
                yield state
                if description is not None and state.store.revision() != before:
                    state.record_change(description, by)
                    state.store.set(edits=state.store.settings().get("edits", 0) + 1)
            if outermost and state.log:
                backups.roll(state.store)

    def prepare(self) -> None:
        """Wait until the encoder has read everything. If there is none to be had, warn."""
        with self.reading() as state:
            self.vectors.stop()
            if not state.questions:
                return
        self.vectors.encode()
        if problem := self.vectors.progress()["problem"]:
            warnings.warn(f"Records are ranked by their words alone. {problem}", stacklevel=2)
        self.warm_up(start=False)

    def warm_up(self, start: bool = True) -> None:
        """Start the encoder, and count the records' words, so that the first offer is quick."""
        with suppress(InputError), self.model(None, start) as (_, learner, examples):
            learner.prepare(examples)

    def learner_for(
        self, state: State, question: Question, start: bool
    ) -> tuple[Learner, Examples]:
        """A question's live model, and what it learns from. Call it with both locks held."""
        if self._pool.texts is not state.records.model_texts:
            self._pool, self._learners = Pool(state.records.model_texts), {}
        outcomes = state.outcomes(question).items()
        examples = Examples(
            question.descriptions,
            question.positive,
            question.multi_label,
            state.settings["seed"],
            {record: outcome.labels for record, outcome in outcomes if outcome.labels is not None},
            question.keywords,
            question.parents,
            *self.vectors.ready(question, start),
        )
        return self._learners.setdefault(question.number, Learner(self._pool)), examples

    @contextmanager
    def model(
        self, question: str | None, start: bool = False
    ) -> Iterator[tuple[Question, Learner, Examples]]:
        """A question's live model, with what it learns from. `start` starts the encoder."""
        with self._refitting:
            with self.reading() as state:
                asked = state.question(question)
                learner, examples = self.learner_for(state, asked, start)
            yield asked, learner, examples

    def offers(
        self,
        count: int,
        by: str | None = None,
        question: str | None = None,
        held: Collection[int] = (),
        note: bool = True,
    ) -> list[Offer]:
        """The records to decide next, for one person or for anyone.

        `held` ones are in that person's hands already. With `note`, the offers are remembered for
        the decisions to come, and the encoder is started.
        """
        if isinstance(count, bool) or not isinstance(count, int | np.integer) or count < 0:
            raise InputError(f"Cannot offer {count!r} records. Ask for 1 or more.")
        with self._refitting:
            with self.reading() as state:
                asked = state.question(question)
                queue = choosing.queue_of(state, asked, by if by is None else state.person(by))
                learner, examples = self.learner_for(state, asked, note)
            offered = choosing.offers(queue, learner, examples, count, held)
        # Only how a record was chosen rests on this, so a project that is read-only still ranks.
        with self._lock, suppress(InputError, OSError):
            if note and offered:
                choosing.note_offers(self._state, queue.draw, offered)
        return offered

    def unbiased(self, question: Question) -> set[int]:
        """The labelled records that came with the input or were drawn at random."""
        with self.reading() as state:
            return {
                record
                for record, outcome in state.outcomes(question).items()
                if outcome.unpicked and outcome.labels is not None
            }

    def run_predictions(self, question: Question) -> RunPredictions | None:
        """What the last finished run predicted, if its classes are still the question's."""
        with self.reading() as state:
            path = predictions_path(self.work, state, question)
            written = path.stat().st_mtime_ns if path.exists() else 0
            if self._predictions.get(path, (None,))[0] != written:
                self._predictions[path] = written, read_predictions(path)
            found = self._predictions[path][1]
        return found if found and set(found.classes) <= question.classes.keys() else None

    def doubts(self, question: str | None = None) -> list[Doubt]:
        """The labelled records, most doubted first.

        A run's held-out predictions are used where there are some, and else the live model's.
        """
        with self.model(question) as (asked, learner, examples):
            classes, labelled = list(asked.classes), examples.labelled
            run, texts = self.run_predictions(asked), learner.pool.texts
            predicted = {}
            for record in labelled:
                if run is not None and (found := run.of(texts[record])):
                    by_class = dict(zip(run.classes, found.probabilities, strict=True))
                    predicted[record] = found._replace(
                        probabilities=[by_class.get(name, 0.0) for name in classes]
                    )
            with self.reading() as state:
                decided_since = {
                    record
                    for record in labelled.keys() - predicted.keys()
                    if run is None
                    or not predicted
                    or state.history(asked, record)[-1].number > run.moment
                }
            if decided_since and len(set(labelled.values())) > 1:
                held_out = learner.held_out_probabilities(examples)
                flags = (
                    held_out > 0.5 if asked.multi_label else held_out == held_out.max(1)[:, None]
                )
                for record, probabilities, own in zip(labelled, held_out, flags, strict=True):
                    if record in decided_since:
                        labels = [name for name, flag in zip(classes, own, strict=True) if flag]
                        predicted[record] = Predicted(labels, probabilities.tolist(), [])
            return doubts(labelled, predicted, classes, asked.multi_label)


def _close(state: State, vectors: ProjectVectors) -> None:
    vectors.stop()
    state.close()
