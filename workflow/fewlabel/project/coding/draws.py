"""Which of a project's labels are a random sample, and of which records.

There are two kinds of draw. A sample, such as an audit, is drawn at one moment from the records
that had no answer then. A random offer takes the first unread record of the project's one random
order, so every record up to that place has had its turn. Either stands only for the records that
the project had, and asked the question of, at the time.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewlabel.evaluate.shares.design import Design
from fewlabel.project.choosing import random_order
from fewlabel.project.outcomes import Outcome
from fewlabel.project.questions import Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import AT_RANDOM, INPUT, Decision

# A person may hold this many offers from before, which a list of new offers leaves out.
_HELD = 10
_ALMOST_ALL = 1 - 1e-9


class Turn(NamedTuple):
    """One act of drawing, from the first `pool` records."""

    moment: int
    pool: int
    # A sample's members, and the share of the unread records that they are.
    members: Sequence[int] = ()
    share: float = 0.0
    # For a random offer, how far through the random order it had got, from 0 to 1.
    reached: float = 0.0
    # The one source that it drew from, if not from all.
    source: int | None = None


@dataclass
class _Frame:
    """The records that a question is asked of. Arrays have an entry for each of them."""

    records: np.ndarray
    sources: np.ndarray
    # The moments at which the question came to apply, and at which the record was first read.
    entered: np.ndarray
    read: np.ndarray
    # Its place in the random order, from 0 to 1; or infinity, if it is never offered at random.
    place: np.ndarray

    def open_at(self, moment: int, pool: int) -> np.ndarray:
        return (self.records < pool) & (self.entered <= moment) & (self.read > moment)

    def index(self, record: int) -> int:
        return int(np.searchsorted(self.records, record))


def design_of(state: State, question: Question, random_input: bool = False) -> Design:
    """The design of a question's labels, with an entry for each record of the project.

    Args:
        state: The project.
        question: The question.
        random_input: Whether the labels that came in an input file are a random sample of it.
    """
    outcomes = state.outcomes(question)
    firsts = {record: outcome.first for record, outcome in outcomes.items() if outcome.first}
    frame = _frame(state, question, firsts)
    samples = list(_samples(state, question, frame, outcomes))
    sampled = {record for turn in samples for record in turn.members}
    singly = {n: first for n, first in firsts.items() if first.chosen in AT_RANDOM}
    turns = [*samples, *_single_draws(state, question, frame, singly, sampled)]
    if random_input:
        turns += _input_samples(frame, firsts)
    return _design(len(state.records), frame, turns)


def _frame(state: State, question: Question, firsts: Mapping[int, Decision]) -> _Frame:
    records = state.asked(question)
    read, entered = np.full(len(records), np.inf), np.zeros(len(records))
    read[np.searchsorted(records, list(firsts))] = [first.number for first in firsts.values()]
    for other in (other for other in state.questions if other.number in question.only_if):
        met = [_first_met(state, question, other, record) for record in records.tolist()]
        entered = np.maximum(entered, met)
    # An answer that was given before its condition was met counts from then on.
    entered = np.minimum(entered, read - 1)
    order = random_order(state, state.records.distinct)
    places = np.zeros(len(state.records))
    places[order] = np.arange(1, len(order) + 1) / len(order)
    if question.screens:
        places[list(state.records.without_text)] = np.inf
    return _Frame(records, np.array(state.records.sources)[records], entered, read, places[records])


def _first_met(state: State, question: Question, other: Question, record: int) -> int:
    """The moment of the first answer to another question that meets this one's condition."""
    wanted = question.only_if[other.number]
    history = state.history(other, record)
    return next(d.number for d in history if wanted.intersection(other.labels_of(d.classes)))


def _input_samples(frame: _Frame, firsts: Mapping[int, Decision]) -> Iterator[Turn]:
    """The labels that came with each source, as a sample of that source."""
    by_source: dict[int, list[int]] = {}
    for record, first in firsts.items():
        if first.origin == INPUT:
            by_source.setdefault(frame.sources[frame.index(record)], []).append(record)
    for source, members in by_source.items():
        moment, pool = max(firsts[n].number for n in members), int(frame.records[-1]) + 1
        others = (frame.open_at(moment, pool) & (frame.sources == source)).sum()
        yield Turn(moment, pool, members, len(members) / (len(members) + others), source=source)


def _best_start(passed_over: np.ndarray) -> int:
    """How many draws to keep, given how many records were passed over before each.

    A record that was passed over may have any class. Where there are many, the draws before them
    give a narrower interval than all do.
    """
    kept = np.arange(1, len(passed_over) + 1)
    widths = 1 / np.sqrt(kept) + passed_over / (kept + passed_over)
    return int(widths.argmin()) + 1 if (widths <= 1).any() else 0


def _samples(
    state: State, question: Question, frame: _Frame, outcomes: Mapping[int, Outcome]
) -> Iterator[Turn]:
    """Audits and pilot rounds, each as far as it has been read: its start is a sample too."""
    own = [sample for sample in state.samples if sample.question == question.number]
    # Samples of one moment are drawn in one order, so the largest holds the others.
    by_moment = {s.moment: s for s in sorted(own, key=lambda sample: len(sample.members))}
    for sample in by_moment.values():
        is_open = frame.open_at(sample.moment, sample.pool)
        were_open = set(frame.records[is_open].tolist())
        copies = dict.fromkeys(state.records.first_copy[n] for n in sample.members)
        members = [record for record in copies if record in were_open]
        read = np.flatnonzero([record in outcomes for record in members])
        if kept := _best_start(read - np.arange(len(read))):
            members = members[: read[kept - 1] + 1]
            yield Turn(sample.moment, sample.pool, members, len(members) / len(were_open))


def _single_draws(
    state: State,
    question: Question,
    frame: _Frame,
    firsts: Mapping[int, Decision],
    sampled: set[int],
) -> Iterator[Turn]:
    """The random offers, and the draws that an earlier release or another project made."""
    listed = {
        state.records.first_copy[record]
        for sample in state.samples
        if sample.question == question.number
        for record in sample.members
    }
    in_order = []
    for record, first in firsts.items():
        if first.chosen != "random" and record in listed:
            continue
        draw = None if first.draw is None else state.draws[first.draw - 1]
        moment, pool = (draw.moment, draw.pool) if draw else (first.number - 1, len(state.records))
        is_open, place = frame.open_at(moment, pool), frame.place[frame.index(record)]
        passed_over = int((is_open & np.isinf(frame.read) & (frame.place < place)).sum())
        if draw and first.chosen == "random" and passed_over <= (first.position or 0) + _HELD:
            in_order.append((Turn(moment, pool, reached=place), passed_over))
        elif record not in sampled and is_open[frame.index(record)]:
            yield Turn(moment, pool, [record], 1 / is_open.sum())
    in_order.sort(key=lambda entry: entry[0].reached)
    kept = _best_start(np.maximum.accumulate([passed for _, passed in in_order]))
    yield from (turn for turn, _ in in_order[:kept] if np.isfinite(turn.reached))


def _design(size: int, frame: _Frame, turns: Sequence[Turn]) -> Design:
    """Follow each record's chance of escaping the draws: until it was read, and until now."""
    drawn = np.zeros(len(frame.records), bool)
    # In the first row until it was read, and in the second until now.
    escaped, reached = np.ones((2, len(drawn))), np.zeros((2, len(drawn)))
    for turn in turns:
        eligible = (frame.records < turn.pool) & (frame.entered <= turn.moment)
        if turn.source is not None:
            eligible &= frame.sources == turn.source
        exposed = np.array([eligible & (frame.read > turn.moment), eligible])
        if turn.members:
            escaped[exposed] *= 1 - min(turn.share, _ALMOST_ALL)
            drawn[np.searchsorted(frame.records, turn.members)] = True
        else:
            exposed &= np.isfinite(frame.place)
            np.maximum(reached, min(turn.reached, _ALMOST_ALL), out=reached, where=exposed)
    drawn |= frame.place <= reached[0] / _ALMOST_ALL
    odds = 1 / (escaped * (1 - reached)) - 1

    def of_all(values: np.ndarray) -> np.ndarray:
        found = np.zeros(size, values.dtype)
        found[frame.records] = values
        return found

    unread = np.isinf(frame.read) & ~drawn
    return Design.of(of_all(drawn), of_all(unread), of_all(odds[0]), of_all(odds[1]))
