"""When screening can stop: the hypergeometric test of Callaghan and Müller-Hansen (2020).

The test assumes that the records drawn were at least as often relevant as all the undecided ones.
Work that is left open breaks that, so the test applies only once there is none. A decision counts
as a draw only if its record was offered from all that are still unread, with none passed over.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from fewlabel.project.outcomes import Outcome
from fewlabel.project.questions import Question
from fewlabel.project.second_opinions import needs_two
from fewlabel.project.state import State
from fewlabel.project.wording import counted

SIGNIFICANCE, TARGET_RECALL = 0.05, 0.95
ASSUMPTION = (
    "The test assumes that the records offered were at least as often relevant as those left, and "
    "that your decisions are right. It is not corrected for being looked at repeatedly."
)
_DRAWN = ("ranked", "random", "audit", "pilot")

WorkKind = Literal[
    "maybes", "conflicts", "second opinions", "no text", "separated", "added", "streamed"
]
_TO_DO: dict[WorkKind, tuple[str, str]] = {
    "maybes": ("Decide your {}", "maybe"),
    "conflicts": ("Resolve {}", "conflict"),
    "second opinions": ("Have a second reviewer screen {}, or turn double screening off", "record"),
    "no text": ("Screen {} with no text to rank by", "record"),
    "separated": ("Screen {} that had no text, or had been taken for duplicates", "record"),
    "added": ("Screen {} added since the test was passed", "record"),
    "streamed": ("Add {} of unlabelled records that the last run only sampled", "file"),
}


@dataclass(frozen=True)
class Work:
    """Something that is left to do before screening can stop."""

    kind: WorkKind
    count: int
    text: str


@dataclass(frozen=True)
class Stopping:
    """The test's result. While work is open, the test does not apply, and its p-value is 1."""

    stop: bool
    p_value: float
    target_recall: float
    found: int
    draws: int
    since_last_found: int
    to_do: list[Work]
    # Whether the test would pass, as far as is known, once that work is done.
    ready: bool
    # The decisions that came after a record that was passed over, and so are no draws.
    passed_over: int
    assumption: str = ASSUMPTION


class _Read(NamedTuple):
    """A labelled record. `pool` is the number of records that it was drawn from, or 0."""

    order: tuple[int, ...]
    record: int
    relevant: bool
    pool: int


def p_value(
    relevant: Sequence[bool], drawn: Sequence[bool], found: int, unread: int, target: float
) -> float:
    """The chance of so few finds among the last draws, if recall were still below the target.

    Args:
        relevant: For each record that was read, in order, whether it was relevant.
        drawn: Whether it was a draw. The others that were irrelevant had diluted the pool.
        found: The relevant records in all, however they were found.
        unread: The records that are left.
        target: The recall to show.
    """
    from scipy.stats import hypergeom

    missing = int(found / Fraction(str(target))) + 1 - found
    if missing > unread and (any(drawn) or not unread):
        return 0.0
    is_find, is_draw = np.asarray(relevant, bool)[::-1], np.asarray(drawn, bool)[::-1]
    diluting = np.cumsum(~is_find & ~is_draw)[is_draw]
    is_find = is_find[is_draw]
    # Of the runs with the same finds and the same dilution, the longest gives the least p.
    ends = np.flatnonzero(np.append(is_find[1:] | (np.diff(diluting) > 0), True)[: len(is_find)])
    lengths, finds = ends + 1, np.cumsum(is_find)[ends]
    chances = hypergeom.cdf(finds, unread + lengths + diluting[ends], missing + finds, lengths)
    return float(chances.min(initial=1))


class Screening:
    """One screening question at one moment: what is open, and what the test says."""

    def __init__(self, state: State, question: Question, outcomes: Mapping[int, Outcome]) -> None:
        self._state, self._question, self._outcomes = state, question, outcomes
        self._target: float = state.settings.get("target_recall", TARGET_RECALL)
        self._found = sum(question.positive in (o.labels or ()) for o in outcomes.values())
        asked = state.asked(question)
        self._unread = asked[~np.isin(asked, list(outcomes))]

    def unranked(self) -> dict[WorkKind, list[int]]:
        """The unread records that the ranking cannot vouch for, which must therefore be read."""
        records = self._state.records
        parted = {
            records.first_copy[record]
            for link in records.pairs.values()
            if link.kind == "distinct" and link.why != "possible"
            for record in (link.first, link.second)
        }
        parted |= {records.first_copy[n] for n in self._state.settings.get("out_of_reach", ())}
        kinds: dict[WorkKind, frozenset[int] | set[int]] = {
            "no text": records.without_text,
            "separated": parted - records.without_text,
        }
        return {
            kind: self._unread[np.isin(self._unread, list(among))].tolist()
            for kind, among in kinds.items()
        }

    def test(self) -> tuple[Stopping, dict[WorkKind, list[int]]]:
        """The result, and the records behind each piece of open work."""
        outcomes, unranked = self._outcomes.items(), self.unranked()
        two = needs_two(self._state, self._outcomes)
        work: dict[WorkKind, list[int]] = {
            "maybes": [n for n, outcome in outcomes if outcome.status == "skipped"],
            "conflicts": [n for n, outcome in outcomes if outcome.conflict],
            "second opinions": [n for n, outcome in outcomes if two and outcome.has_one_vote],
            **unranked,
        }
        unread = self._unread[~np.isin(self._unread, [n for ns in unranked.values() for n in ns])]
        read, passed_over = self._reading_order()
        p, pool, work["added"] = self._best_test(read, unread)
        work = {kind: records for kind, records in work.items() if records}
        to_do = [
            _work(kind, len(records), self._remark(kind, records)) for kind, records in work.items()
        ]
        if files := self._state.settings.get("streamed_files"):
            to_do.append(_work("streamed", files))
        draws = [entry.relevant for entry in read if entry.pool >= pool > entry.record]
        result = Stopping(
            stop=p < SIGNIFICANCE and not to_do,
            p_value=1.0 if to_do else p,
            target_recall=self._target,
            found=self._found,
            draws=len(draws),
            since_last_found=[*draws[::-1], True].index(True),
            to_do=to_do,
            ready=p < SIGNIFICANCE or "added" in work,
            passed_over=passed_over,
        )
        return result, work

    def _remark(self, kind: WorkKind, records: Sequence[int]) -> str:
        """A second reviewer may have read a record already, and have put it off."""
        waiting = (self._outcomes[n] for n in records) if kind == "second opinions" else ()
        put_off = sum(bool(outcome.skips.keys() - outcome.votes.keys()) for outcome in waiting)
        return f" ({put_off:,} already marked maybe by one)" if put_off else ""

    def _best_test(self, read: Sequence[_Read], unread: np.ndarray) -> tuple[float, int, list[int]]:
        """The p-value, the pool that it is for, and the records added since a test was passed.

        A draw speaks only for the records that the project had when it was made. So the test is of
        a pool that holds every unread record: the smallest such, which has the most draws, or all.
        """
        sizes = sorted({entry.pool for entry in read if entry.pool} | {len(self._state.records)})
        too_small = [size for size in sizes if size <= unread.max(initial=-1)]
        smallest = sizes[len(too_small)]
        p, pool = min((self._p(read, unread, size), size) for size in {smallest, sizes[-1]})
        for size in reversed(too_small) if p >= SIGNIFICANCE else ():
            if self._p(read, unread, size) < SIGNIFICANCE:
                return p, pool, unread[unread >= size].tolist()
        return p, pool, []

    def _p(self, read: Sequence[_Read], unread: np.ndarray, pool: int) -> float:
        """The test among the first `pool` records."""
        among = [entry for entry in read if entry.record < pool]
        relevant, drawn = [e.relevant for e in among], [e.pool >= pool for e in among]
        return p_value(relevant, drawn, self._found, int((unread < pool).sum()), self._target)

    def _reading_order(self) -> tuple[list[_Read], int]:
        """The labelled records in the order offered, and how many followed one passed over."""
        state, question = self._state, self._question
        decided: defaultdict[int, set[int]] = defaultdict(set)
        for entry in state.log:
            if entry.draw and entry.position is not None and entry.number not in state.undone:
                decided[entry.draw].add(entry.position)
        first_gap = {
            draw: min(set(range(len(places) + 1)) - places) for draw, places in decided.items()
        }
        read, passed_over = [], 0
        for record, outcome in self._outcomes.items():
            if not (first := outcome.first) or outcome.labels is None:
                continue
            if record in state.records.without_text:
                continue
            order, pool = (first.number - 1, len(state.draws) + 1, 0), 0
            # A conditional question's records arrive as they are answered, so all must be read.
            if first.draw and first.chosen in _DRAWN and not question.only_if:
                draw, place = state.draws[first.draw - 1], first.position or 0
                if place <= first_gap.get(first.draw, 0):
                    order, pool = (draw.moment, draw.number, place), draw.pool
                else:
                    passed_over += 1
            read.append(_Read(order, record, question.positive in outcome.labels, pool))
        return sorted(read), passed_over


def _work(kind: WorkKind, count: int, remark: str = "") -> Work:
    sentence, noun = _TO_DO[kind]
    return Work(kind, count, sentence.format(counted(count, noun) + remark))
