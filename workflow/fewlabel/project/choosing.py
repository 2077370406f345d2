"""What to offer next. The page, `Project.next` and the sheets for review all ask here."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from fewlabel.models.live.learner import Examples, Learner
from fewlabel.project.outcomes import Outcome, is_from_before_a_split
from fewlabel.project.questions import Question
from fewlabel.project.second_opinions import awaiting, pilot_records
from fewlabel.project.state import State
from fewlabel.project.stopping import Screening
from fewlabel.project.store.entries import AT_RANDOM, BY_MODEL, Chosen, Draw

# When classifying, records are drawn at random to score the model on: one in four until there are
# ten, and one in eight of all in the long run.
EARLY_EVERY, EARLY_DRAWS, RANDOM_EVERY = 4, 10, 8
# When screening, one offer in this many is a record that cannot be ranked, while any are left.
UNRANKED_EVERY = 10
# Up to this many records that came after the stopping test was passed are simply read. With more,
# the test is likely to be passed again sooner than that.
FEW_ADDED = 200


class Offer(NamedTuple):
    """A record, and why it is offered."""

    record: int
    chosen: Chosen


@dataclass
class Queue:
    """A copy of what choosing needs, so that a refit holds up no decision."""

    question: Question
    # The moment and the pool, for the record of this draw.
    draw: Draw
    # The records that come before all that a model chooses, and after.
    first: list[Offer]
    last: list[Offer]
    # The others, in an order that is random, and fixed for a project.
    open: np.ndarray
    unranked: list[int] = field(default_factory=list)
    added: list[int] = field(default_factory=list)
    # How many of the records that have been read were offered, and how many of those at random.
    offered: int = 0
    drawn: int = 0
    # How many further records may be offered at once, if that is limited.
    at_most: int | None = None


def random_order(state: State, records: np.ndarray) -> np.ndarray:
    """Records in the project's random order, which adding further records does not disturb."""
    keys = np.random.default_rng(state.settings["seed"]).random(len(state.records))
    return records[np.argsort(keys[records])]


def queue_of(state: State, question: Question, by: str | None) -> Queue:
    """For one person, who first gets what awaits their second opinion; or for anyone."""
    outcomes, asked = state.outcomes(question), state.asked(question)
    is_open = np.zeros(len(state.records), bool)
    is_open[asked] = True
    maybes = {}
    for record, outcome in outcomes.items():
        is_open[record] = not outcome.answered
        put_off = [skip.number for who, skip in outcome.skips.items() if by in (None, who)]
        if put_off and (not outcome.answered or (by and outcome.awaits(by))):
            maybes[record], is_open[record] = max(put_off), False

    waiting = [] if by is None else awaiting(state, question, outcomes, by)
    wanted = dict.fromkeys(record for record in waiting if record not in maybes)
    audit = state.sample(question, "audit")
    samples: dict[Chosen, list[int]] = {
        "pilot": pilot_records(state, question),
        "audit": [state.records.first_copy[n] for n in audit.members] if audit else [],
    }
    first: dict[int, Chosen] = {}
    for way, members in samples.items():
        first |= {n: way for n in members if n not in first and (is_open[n] or n in wanted)}
    again = [*wanted, *_reopened(question, outcomes, by)]
    first |= {n: _as_first_chosen(outcomes[n]) for n in again if n not in first}
    is_open[list(first)] = False

    ways = [outcome.first.chosen for outcome in outcomes.values() if outcome.first]
    queue = Queue(
        question,
        Draw(question.number, len(state.log), len(state.records), by or ""),
        [Offer(*entry) for entry in first.items()],
        [Offer(n, _as_first_chosen(outcomes[n])) for n in sorted(maybes, key=maybes.__getitem__)],
        random_order(state, np.flatnonzero(is_open)),
        offered=sum(way in (*BY_MODEL, "random") for way in ways),
        drawn=ways.count("random"),
    )
    if question.screens:
        _put_open_work_forward(queue, Screening(state, question, outcomes), is_open, state)
    return queue


def _as_first_chosen(outcome: Outcome) -> Chosen:
    return outcome.first.chosen if outcome.first and outcome.first.draw else "search"


def _reopened(question: Question, outcomes: Mapping[int, Outcome], by: str | None) -> list[int]:
    """The records that have a class which has been split since."""
    if not any(entry.reopened for entry in question.classes.values()):
        return []

    def is_due(outcome: Outcome) -> bool:
        # Each of a record's voters is asked again, until they have answered.
        own = outcome.votes.get(by or "") if not outcome.final else None
        return any(
            is_from_before_a_split(question, side)
            for side in ([own] if own else [] if outcome.conflict else outcome.sides)
        ) and not any(who == by or by is None for who in outcome.skips)

    return [record for record, outcome in outcomes.items() if is_due(outcome)]


def _put_open_work_forward(
    queue: Queue, screening: Screening, is_open: np.ndarray, state: State
) -> None:
    """Once only open work keeps screening from stopping, that work comes before the ranking."""
    unranked = [n for records in screening.unranked().values() for n in records if is_open[n]]
    queue.unranked, queue.open = unranked, queue.open[~np.isin(queue.open, unranked)]
    pools = {draw.pool for draw in state.draws}
    is_shared = bool(queue.draw.labeller) and len(state.labellers) > 1
    if not (unranked or queue.last or is_shared or pools - {len(state.records)}):
        return
    test, work = screening.test()
    if not test.ready:
        return
    queue.first += [Offer(record, "required") for record in unranked] + queue.last
    # Each further record needs a second opinion too, and would put the finish off again.
    if queue.draw.labeller and "second opinions" in work and "added" not in work:
        queue.at_most = 0 if queue.first else 1
    queue.unranked, queue.last = [], []
    if len(added := work.get("added", [])) <= FEW_ADDED:
        is_added = np.isin(queue.open, added)
        queue.added, queue.open = queue.open[is_added].tolist(), queue.open[~is_added]


def offers(
    queue: Queue, learner: Learner, examples: Examples, count: int, held: Collection[int] = ()
) -> list[Offer]:
    """The next records, best first. `held` ones are in a person's hands, and are left out."""
    count += len(held)
    found = queue.first[:count]
    if queue.added and len(found) < count:
        ranked = learner.choose(examples, np.array(queue.added), count - len(found))
        found += [Offer(record, "required") for record, _ in ranked]
    wanted = min(count - len(found), len(queue.open) + len(queue.unranked))
    if queue.at_most is not None:
        wanted = min(wanted, queue.at_most + len(held))
    if wanted > 0:
        mixed = _with_unranked if queue.question.screens else _with_random
        found += islice(mixed(queue, learner, examples, wanted), wanted)
    found += queue.last[: count - len(found)]
    return [offer for offer in found if offer.record not in held][: count - len(held)]


def _with_unranked(
    queue: Queue, learner: Learner, examples: Examples, count: int
) -> Iterator[Offer]:
    unranked = (Offer(record, "required") for record in queue.unranked)
    ranked = learner.choose(examples, queue.open, count) if len(queue.open) else []
    place = len(examples.labelled)
    for choice in ranked:
        if (place := place + 1) % UNRANKED_EVERY == 0 and (offer := next(unranked, None)):
            place += 1
            yield offer
        yield Offer(*choice)
    yield from unranked


def _with_random(queue: Queue, learner: Learner, examples: Examples, count: int) -> Iterator[Offer]:
    drawn, is_random = queue.drawn, []
    for offered in range(queue.offered + 1, queue.offered + count + 1):
        is_random.append(drawn < random_draws_due(offered))
        drawn += is_random[-1]
    randoms, rest = np.split(queue.open, [sum(is_random)])
    chosen = iter(
        learner.choose(examples, rest, count - len(randoms)) if count > len(randoms) else ()
    )
    at_random = iter(randoms.tolist())
    for flag in is_random:
        yield Offer(next(at_random), "random") if flag else Offer(*next(chosen))


def random_draws_due(offered: int) -> int:
    """How many of the first offers of a classifying question are random draws."""
    return max(min(offered // EARLY_EVERY, EARLY_DRAWS), offered // RANDOM_EVERY)


def draw_number(state: State, draw: Draw) -> int:
    """A draw's number in the store, where it is added if it is new."""
    select = "SELECT number FROM draws WHERE (question, moment, pool, labeller) = (?, ?, ?, ?)"
    known = state.store.query(select, [draw.question, draw.moment, draw.pool, draw.labeller])
    return known[0][0] if known else state.store.append("draws", draw)


def note_offers(state: State, draw: Draw, offered: list[Offer]) -> None:
    """Remember how records were offered, for the decisions to come."""
    with state.store.transaction():
        shared = {"question": draw.question, "labeller": draw.labeller}
        shared["draw"] = draw_number(state, draw)
        for position, (record, chosen) in enumerate(offered):
            state.store.insert(
                "offers", True, record=record, chosen=chosen, position=position, **shared
            )


def how_offered(
    state: State, question: Question, record: int, by: str
) -> tuple[Chosen, int | None, int | None]:
    """The way, draw and place in which a record was offered to this person, or else to anyone."""
    select = (
        "SELECT chosen, draw, position FROM offers WHERE question = ? AND record = ? "
        "ORDER BY labeller = ? DESC, draw DESC LIMIT 1"
    )
    found = state.store.query(select, [question.number, state.records.first_copy[record], by])
    offer: tuple[Chosen, int | None, int | None] = found[0] if found else ("search", None, None)
    # An offer from before an audit was drawn must not hide that the record is in its sample.
    audit = state.sample(question, "audit")
    if audit and offer[0] != "audit" and not state.outcome(question, record).first:
        is_member = any(copy in audit.members for copy in state.records.copies_of(record))
        return ("audit", None, None) if is_member else offer
    return offer


def is_blind(state: State, question: Question, record: int, by: str) -> bool:
    """Whether a record measures the model, so that no model's opinion may sway its label."""
    first, copies = state.outcome(question, record).first, state.records.copies_of(record)
    samples = (sample for sample in state.samples if sample.question == question.number)
    return (
        (first is not None and first.chosen in AT_RANDOM)
        or any(copy in sample.members for sample in samples for copy in copies)
        or how_offered(state, question, record, by)[0] in AT_RANDOM
    )
