"""What to offer next, from a project's decisions as they stood at one moment."""

from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from fewlabel.models.live import learner as live
from fewlabel.project.browsing import is_hidden
from fewlabel.project.state import Labels, State
from fewlabel.project.status import BY_MODEL, in_reading_order
from fewlabel.project.store import Chosen
from fewlabel.text.features.hashed import HashedTfidf

Offer = tuple[int, Chosen]
# When classifying, one record in this many is drawn at random, to score the model on.
RANDOM_EVERY = 8


@dataclass
class View:
    """A copy of what choosing needs, so that a refit holds up no decision."""

    texts: list[str]
    classes: dict[str, str]
    positive: str | None
    multi_label: bool
    seed: int
    # In the order in which they were read, with those that no model chose.
    labelled: dict[int, Labels]
    unbiased: set[int]
    # What the labeller has yet to decide: in a fixed random order, drawn for an audit, put off.
    open: np.ndarray
    audit: list[int]
    skipped: list[int]
    vectors: np.ndarray | None = None
    directions: np.ndarray | None = None

    @classmethod
    def of(cls, state: State, by: str | None) -> "View":
        """For one labeller, who also gets what just one other has decided; or for anyone."""
        is_open = np.array(state.first_copy) == np.arange(len(state.ids))
        second_opinions, skips = by is not None and state.settings.get("overlap", True), {}
        for record, outcome in state.outcomes.items():
            if outcome.first and not (second_opinions and is_hidden(outcome, by or "")):
                is_open[record] = False
            elif put_off := [n for who, n in outcome.skips.items() if by in (None, who)]:
                skips[record] = max(put_off)
        is_open[list(skips)] = False
        audit = [r for r in (state.settings.get("audit") or {}).get("sample", ()) if is_open[r]]
        is_open[audit] = False
        order = np.random.default_rng(state.settings["seed"]).permutation(len(is_open))
        read = [
            (o.first, o.labels) for o in in_reading_order(state) if o.first and o.labels is not None
        ]
        return cls(
            state.texts[:],
            state.classes,
            state.positive,
            bool(state.settings.get("multi_label")),
            state.settings["seed"],
            {state.first_copy[first.record]: labels for first, labels in read},
            {
                state.first_copy[first.record]
                for first, _ in read
                if first.chosen not in (*BY_MODEL, "search")
            },
            order[is_open[order]],
            audit,
            sorted(skips, key=skips.__getitem__),
        )

    @property
    def examples(self) -> live.Examples:
        """What the model learns from."""
        known = self.classes, self.positive, self.multi_label, self.seed, self.labelled
        return live.Examples(*known, vectors=self.vectors, directions=self.directions)


class Learner:
    """The live model of a project."""

    def __init__(self) -> None:
        self._live: live.Learner | None = None

    def live(self, view: View) -> live.Learner:
        """The model for these texts."""
        if self._live is None or len(self._live.pool.texts) != len(view.texts):
            self._live = live.Learner(live.Pool(view.texts))
        return self._live

    def words(self, view: View) -> HashedTfidf:
        """The records' words."""
        return self.live(view).pool.words

    def offers(self, view: View, count: int) -> list[Offer]:
        """An audit's records, then the best, then those that were skipped."""
        offers: list[Offer] = [(record, "audit") for record in view.audit]
        if (wanted := min(count - len(offers), len(view.open))) > 0:
            is_random = (len(view.labelled) + 1 + np.arange(wanted)) % RANDOM_EVERY == 0
            is_random &= view.positive is None
            drawn, rest = np.split(view.open, [is_random.sum()])
            chosen = iter(self.live(view).choose(view.examples, rest, wanted - len(drawn)))
            randoms = iter(drawn.tolist())
            offers += [(next(randoms), "random") if flag else next(chosen) for flag in is_random]
        offers += [(record, "search") for record in view.skipped]
        return offers[:count]

    def order(self, view: View) -> list[int]:
        """The open records for an export: the likeliest, or the surest of their class, first."""
        records = np.concatenate([view.open, view.audit, view.skipped]).astype(np.int64)
        if (scores := self.live(view).scores(view.examples, records)) is None:
            return records.tolist()
        best = (
            scores[:, list(view.classes).index(view.positive)] if view.positive else scores.max(1)
        )
        return records[np.argsort(-best, kind="stable")].tolist()

    def opinion(self, view: View, record: int) -> dict[str, Any] | None:
        """The model's `labels` for a record or, when screening, its `rank`; and the `evidence`."""
        model, records = self.live(view), np.append(record, view.open if view.positive else [])
        if (scores := model.scores(view.examples, records.astype(int))) is None:
            return None
        found: dict[str, Any] = {"evidence": model.evidence(view.examples, record)}
        if view.positive:
            wanted = scores[:, list(view.classes).index(view.positive)]
            return found | {"rank": int((wanted > wanted[0]).sum()) + 1, "of": len(set(records))}
        flags = model.decide(view.examples, scores)[0]
        return found | {"labels": list(compress(view.classes, flags))}

    def doubted(self, view: View) -> list[int]:
        """The labelled records whose labels a fit without them contradicts, the surest first."""
        if len(set(view.labelled.values())) < 2:
            return []
        records, scores = self.live(view).held_out(view.examples)
        gold = view.examples.gold[-len(records) :]
        wrong = self.live(view).decide(view.examples, scores) != gold
        doubt = np.where(wrong, (scores - 0.5) * np.where(gold, -1, 1), 0).sum(1)
        order = np.argsort(-doubt, kind="stable")
        return records[order[wrong.any(1)[order]]].tolist()

    def estimate(self, view: View) -> dict[str, Any] | None:
        """The score so far, on the labels that no model chose."""
        return self.live(view).estimate(view.examples, view.unbiased)
