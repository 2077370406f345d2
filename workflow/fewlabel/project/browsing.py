"""The records that a search and a filter leave, as one person may see them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from fewlabel.ingest.columns.citations import citation
from fewlabel.project.blinding import Sight
from fewlabel.project.outcomes import Outcome, in_force
from fewlabel.project.questions import Question
from fewlabel.project.second_opinions import awaiting
from fewlabel.project.state import State
from fewlabel.project.workload import own_labels

SORTS = ("text", "authors", "year", "decision", "reviewer")
# The sorts that, like a search, need `Index`.
INDEXED = ("authors", "year")
_CHUNK = 2000


class Index:
    """What a search looks through, for each record: its id, text, authors, year and identifiers."""

    def __init__(self) -> None:
        self.searched: list[str] = []
        self.authors: list[str] = []
        self.years: list[str] = []
        self._digest = ""

    def read_more(self, state: State) -> bool:
        """Take in some records, and say whether any are left. Others can write between calls."""
        records = state.records
        if self._digest != records.digest:
            self.searched, self.authors, self.years, self._digest = [], [], [], records.digest
        numbers = range(len(self.searched), min(len(self.searched) + _CHUNK, len(records)))
        for record, row in zip(numbers, state.rows(numbers), strict=True):
            cited = citation(row.fields or {}, ("authors", "year", "journal", "doi", "pmid"))
            self.searched.append(
                "\n".join([records.ids[record], row.text, *cited.values()]).casefold()
            )
            self.authors.append(cited.get("authors", "").casefold())
            self.years.append(cited.get("year", ""))
        return len(self.searched) < len(records)


@dataclass
class Listing:
    """One question's records, each by its first copy, in one person's sight."""

    sight: Sight
    question: Question
    index: Index

    def __post_init__(self) -> None:
        state, by = self.sight.state, self.sight.by
        everyones = state.outcomes(self.question)
        self.outcomes = self.sight.outcomes(self.question)
        self._awaiting = set(awaiting(state, self.question, everyones, by))
        self._taken = {record for record, outcome in everyones.items() if outcome.answered}
        self._noted = {
            state.records.first_copy[entry.record]
            for entry in state.log
            if (entry.note or entry.reason) and entry.question == self.question.number
        }

    def standing(self, record: int) -> str:
        """A `Status`; or `awaiting` or `hidden` if only others have decided, out of sight."""
        outcome = self.outcomes.get(record)
        if outcome is not None or record not in self._taken:
            return outcome.status if outcome else "unread"
        return "awaiting" if record in self._awaiting else "hidden"

    def notes(self, record: int) -> list[str]:
        """The reasons and notes that stand."""
        history = (
            in_force(self.sight.history(self.question, record)) if record in self._noted else ()
        )
        return list(dict.fromkeys(text for d in history for text in (d.reason, d.note) if text))

    def deciders(self, record: int) -> list[str]:
        """Who has decided a record, or put it off."""
        outcome = self.outcomes.get(record) or Outcome()
        answers = [*outcome.votes.values(), *outcome.sides]
        return list(dict.fromkeys([*(a.decision.author for a in answers), *outcome.skips]))

    def kinds(self, record: int) -> set[str]:
        """The filters that a record passes, apart from `all`."""
        kinds = {self.standing(record), *["noted"] * bool(self.notes(record))}
        if outcome := self.outcomes.get(record):
            kinds |= {"mine"} if own_labels(outcome, self.sight.by) is not None else set()
            for label in outcome.labels or ():
                entry = self.question.classes.get(label)
                while entry is not None:
                    kinds.add(f"class:{entry.name}")
                    entry = self.question.classes.get(entry.parent or "")
        return kinds

    def search(self, query: str) -> list[int]:
        """The records that have all words of a query, in any of their copies or notes."""
        state = self.sight.state
        held_back = self.sight.withheld(self.question)
        found = [n for n in state.asked(self.question).tolist() if n not in held_back]
        if words := query.casefold().split():
            while self.index.read_more(state):
                pass
        for word in (word.removeprefix("https://doi.org/") for word in words):
            first_copy, searched = state.records.first_copy, enumerate(self.index.searched)
            hits = {first_copy[record] for record, text in searched if word in text}
            hits |= {n for n in self._noted if word in " ".join(self.notes(n)).casefold()}
            found = [record for record in found if record in hits]
        return found

    def filtered(self, records: Sequence[int], show: str) -> tuple[list[int], Counter[str]]:
        """The records that pass a filter, and how many pass each."""
        touched = self.outcomes.keys() | self._taken | self._noted
        kinds = {record: self.kinds(record) for record in records if record in touched}
        counts = Counter(kind for own in kinds.values() for kind in own)
        counts.update(all=len(records), unread=len(records) - len(kinds))
        return [n for n in records if show == "all" or show in kinds.get(n, ("unread",))], counts

    def sorted(self, records: Sequence[int], sort: str, descending: bool) -> list[int]:
        """In the order of one of `SORTS`. Records that lack it come last."""
        state = self.sight.state
        while sort in INDEXED and self.index.read_more(state):
            pass

        def of_any_copy(values: Sequence[str]) -> Callable[[int], str]:
            return lambda record: max(values[copy] for copy in state.records.copies_of(record))

        def decision(record: int) -> str:
            outcome = self.outcomes.get(record)
            return f"{outcome.status} {outcome.labels}" if outcome else ""

        keys: dict[str, Callable[[int], Any]] = {
            "text": lambda record: state.records.texts[record][:100].lstrip("[\"“' ").casefold(),
            "authors": of_any_copy(self.index.authors),
            "year": of_any_copy(self.index.years),
            "decision": decision,
            "reviewer": lambda n: (
                ", ".join(self.deciders(n)).casefold() if n in self.outcomes else ""
            ),
        }
        key = {record: keys[sort](record) for record in records}
        known = sorted(filter(key.get, records), key=key.__getitem__, reverse=descending)
        return known + [record for record in records if not key[record]]
