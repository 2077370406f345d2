"""Get records, decide on them, and see how far the project is."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from fewlabel.core.errors import InputError
from fewlabel.ingest.records import records_frame
from fewlabel.project import deciding
from fewlabel.project.audit import draw_sample
from fewlabel.project.counts import Counts, count
from fewlabel.project.deciding import Entry
from fewlabel.project.duplicates import fullest_copy
from fewlabel.project.opened import OpenProject
from fewlabel.project.statements import statement

if TYPE_CHECKING:
    import pandas as pd


class Labelling(OpenProject):
    """Every method that concerns a question takes `question=`, and means the first by default."""

    def next(
        self, count: int = 1, by: str | None = None, question: str | None = None
    ) -> "pd.DataFrame":
        """The records to label next, best first, as `fewlabel.read` gives them.

        Args:
            count: How many at most.
            by: Who will label them. That person first gets the records that await their second
                opinion, without the first one.
            question: The question to choose them for.
        """
        offers = self.offers(count, by, question)
        with self.reading() as state:
            records = [fullest_copy(state, offer.record) for offer in offers]
            rows = state.rows(records)
            for record, row in zip(records, rows, strict=True):
                row.id = state.records.ids[record]
            frame = records_frame(rows, [None] * len(rows))
            frame.attrs = {"positive": state.question(question).positive, "notes": []}
        return frame

    def label(
        self,
        id: str,
        labels: str | Iterable[str],
        by: str | None = None,
        note: str | None = "",
        reason: str | None = "",
        settle: bool = False,
        request: str | None = None,
        question: str | None = None,
    ) -> None:
        """Decide on a record. The decision is on disk when this returns.

        Args:
            id: The record.
            labels: Its class, or a list of them. A class under another is "parent > child".
            by: Who decides. By default, this machine's user.
            note: A remark to keep with the decision.
            reason: Why a record is excluded. Reasons are counted.
            settle: Makes the decision final, whatever others say.
            request: Of calls with the same one, only the first counts.
            question: The question that is answered.
        """
        if labels is None:
            raise InputError("`labels` cannot be None. To put a record off, use `skip`.")
        several = isinstance(labels, Iterable) and not isinstance(labels, str)
        names = [str(name) for name in labels] if several else [str(labels)]
        action: Any = "settle" if settle else "label"
        self.decide([Entry(id, action, names, note, reason, question)], by, request)
        with self.reading() as state:
            asked = state.question(question)
            if not state.is_asked(asked, state.record(id)):
                warnings.warn(
                    f"The record {id!r} does not meet the condition of {asked.name!r}. Its answer "
                    "is kept, and counts once it does.",
                    stacklevel=2,
                )

    def skip(
        self,
        id: str,
        by: str | None = None,
        note: str | None = "",
        request: str | None = None,
        question: str | None = None,
    ) -> None:
        """Put a record off as a Maybe. It comes back at the end, or before screening can stop.

        The arguments are those of `label`.
        """
        self.decide([Entry(id, "skip", note=note, question=question)], by, request)

    def decide(self, entries: Sequence[Entry], by: str | None, request: str | None = None) -> None:
        """Store several entries as one action. Internal to fewlabel."""
        with self.changing() as state:
            deciding.decide(state, entries, by, request)

    def undo(
        self, by: str | None = None, request: str | None = None, question: str | None = None
    ) -> str | None:
        """Take back the last decision or Maybe, and return its record's id.

        It stays in the record's history. Labels from files are changed by labelling again.

        Args:
            by: Whose to take back. By default, anyone's.
            request: Of calls with the same one, only the first counts.
            question: Take back the last on this question. By default, the last on any.
        """
        with self.changing() as state:
            if request is not None and (repeated := state.by_request.get(request)):
                return state.records.ids[repeated[-1].record]
            wanted = None if question is None else state.question(question).number
            for action in deciding.actions(state, by if by is None else state.person(by)):
                if decisions := [entry for entry in action if wanted in (None, entry.question)]:
                    deciding.undo(state, decisions, request)
                    return state.records.ids[decisions[0].record]
        return None

    def history(self, id: str, question: str | None = None) -> list[dict[str, Any]]:
        """All that was ever decided on a record or its duplicates, oldest first."""
        with self.reading() as state:
            asked = state.question(question, required=False)
            return [
                {
                    "action": entry.action,
                    "labeller": entry.labeller,
                    "note": entry.note,
                    "reason": entry.reason,
                    "origin": entry.origin,
                    "chosen": entry.chosen,
                    "labels": list(asked.labels_of(entry.classes)),
                    "time": datetime.fromtimestamp(entry.time, UTC).isoformat(timespec="seconds"),
                    "undone": entry.number in state.undone,
                }
                for entry in state.history(asked, state.record(id))
            ]

    def start_audit(self, size: int = 200, question: str | None = None) -> None:
        """Draw undecided records at random, which `next` offers first.

        When screening, they bound the recall. When classifying, they measure the model.
        """
        with self.changing("started an audit") as state:
            sample = draw_sample(state, state.question(question), size)
            if sample.members:
                state.store.append("samples", sample)

    def counts(self, question: str | None = None) -> Counts:
        """What `status` gives, as typed values. Internal to fewlabel."""
        with self.reading() as state:
            return count(state, state.question(question, required=False))

    def statement(self, counts: Counts) -> str:
        """The sentences for a methods section. Internal to fewlabel."""
        return statement(counts)

    def status(self, question: str | None = None) -> dict[str, Any]:
        """How far one question is. docs/interface.md lists the keys."""
        with self.reading():
            counts = self.counts(question)
            more = {"statement": self.statement(counts), "encoder": self.vectors.progress()}
        return asdict(counts) | more

    def estimate(self, question: str | None = None) -> dict[str, Any] | None:
        """The live model's accuracy on the labels that it did not choose, if there are enough."""
        with self.reading() as state:
            if not state.questions:
                return None
        with self.model(question) as (asked, learner, examples):
            return learner.estimate(examples, self.unbiased(asked))
