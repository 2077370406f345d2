"""What to offer next, from a project's decisions as they stood at one moment."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fewlabel.core.labels import indicator
from fewlabel.features.hashed import HashedTfidf
from fewlabel.features.ngrams import spread
from fewlabel.ingest.documents import Document
from fewlabel.labelling import classifying
from fewlabel.labelling.browsing import is_hidden
from fewlabel.labelling.screening import Ranking, Screener
from fewlabel.labelling.state import Labels, State
from fewlabel.labelling.status import BY_MODEL, in_reading_order
from fewlabel.labelling.store import Chosen
from fewlabel.preprocess.tokens import tokenise

Offer = tuple[int, Chosen]
# When classifying, one record in this many is drawn at random, to score the model on.
RANDOM_EVERY = 8
EVIDENCE_WORDS = 6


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
    def gold(self) -> np.ndarray:
        """The labelled records' flags."""
        return indicator(list(self.labelled.values()), list(self.classes))


class Learner:
    """Keeps what needs no label from one refit to the next. For one thread at a time."""

    def __init__(self) -> None:
        self._words: HashedTfidf | None = None
        self._screener: Screener | None = None

    def words(self, view: View) -> HashedTfidf:
        """The records' words."""
        if self._words is None or self._words.matrix.shape[0] != len(view.texts):
            self._words, self._screener = HashedTfidf(view.texts), None
        return self._words

    def _ranking(self, view: View) -> Ranking | None:
        words, positive = self.words(view), view.positive or ""
        if self._screener is None or self._screener.vectors is not view.vectors:
            self._screener = None  # free its kernel first
            self._screener = Screener(words, view.texts, view.vectors)
        row = list(view.classes).index(positive)
        direction = None if view.directions is None else view.directions[row]
        relevant = {record: positive in labels for record, labels in view.labelled.items()}
        return self._screener.rank(relevant, view.classes[positive], direction, view.seed)

    def fit(self, view: View) -> tuple[classifying.Chooser, classifying.Fit]:
        """The model of a classifying project."""
        chooser = classifying.Chooser(self.words(view), view.vectors)
        return chooser, chooser.fit(list(view.labelled), view.gold, view.directions)

    def offers(self, view: View, count: int) -> list[Offer]:
        """An audit's records, then the best, then those that were skipped."""
        offers: list[Offer] = [(record, "audit") for record in view.audit]
        if (wanted := min(count - len(offers), len(view.open))) > 0:
            offers += (
                self._likeliest(view, wanted) if view.positive else self._most_useful(view, wanted)
            )
        offers += [(record, "search") for record in view.skipped]
        return offers[:count]

    def _likeliest(self, view: View, count: int) -> list[Offer]:
        if (ranking := self._ranking(view)) is None:
            return [(record, "random") for record in view.open[:count].tolist()]
        best = np.argsort(-ranking.scores[view.open], kind="stable")[:count]
        return [(record, "ranked") for record in view.open[best].tolist()]

    def _most_useful(self, view: View, count: int) -> list[Offer]:
        (chooser, fit), done = self.fit(view), len(view.labelled)
        is_random = (done + 1 + np.arange(count)) % RANDOM_EVERY == 0
        drawn, rest = view.open[: is_random.sum()], view.open[is_random.sum() :]
        # Another sample each time, so that all of a large pool gets its turn.
        rest = np.random.default_rng([view.seed, done]).permutation(rest)
        wanted = min(count - len(drawn), classifying.MAX_CANDIDATES // 10)
        if done < classifying.cover_size(len(view.classes)) or len(set(view.labelled.values())) < 2:
            picks: list[Offer] = [
                (record, "cover") for record in chooser.cover(rest, fit.records, wanted)
            ]
        else:
            picks = [
                (r, "uncertain") for r in chooser.uncertain(fit, rest, wanted, view.multi_label)
            ]
        taken = {record for record, _ in picks}
        picks += [
            (record, "random") for record in rest[: count + wanted].tolist() if record not in taken
        ]
        randoms, others = iter(drawn.tolist()), iter(picks)
        return [(next(randoms), "random") if flag else next(others) for flag in is_random]

    def order(self, view: View) -> list[int]:
        """The open records for an export: the likeliest, or the surest of their class, first."""
        records = np.concatenate([view.open, view.audit, view.skipped]).astype(np.int64)
        if view.positive:
            ranking = self._ranking(view)
            scores = np.zeros(len(records)) if ranking is None else ranking.scores[records]
        else:
            chooser, fit = self.fit(view)
            chunks = np.array_split(records, len(records) // classifying.MAX_CANDIDATES + 1)
            scores = np.concatenate([chooser.scores(fit, chunk).max(1) for chunk in chunks])
        return records[np.argsort(-scores, kind="stable")].tolist()

    def opinion(self, view: View, record: int) -> dict[str, Any] | None:
        """The model's `labels` for a record or, when screening, its `rank`; and the `evidence`."""
        if view.positive:
            if (ranking := self._ranking(view)) is None:
                return None
            ahead = int((ranking.scores[view.open] > ranking.scores[record]).sum())
            found: dict[str, Any] = {"rank": ahead + 1, "of": len(np.union1d(view.open, record))}
            weights = ranking.word_weights
        else:
            chooser, fit = self.fit(view)
            if not view.labelled and view.directions is None:
                return None
            scores = chooser.scores(fit, np.array([record]))
            flags = classifying.decide(scores, view.multi_label)[0]
            found = {
                "labels": [name for name, flag in zip(view.classes, flags, strict=True) if flag]
            }
            weights = self.words(view).matrix[fit.records].T @ fit.duals[:, scores[0].argmax()]
        return found | {"evidence": self._evidence(view, record, weights)}

    def _evidence(self, view: View, record: int, weights: np.ndarray) -> list[str]:
        words, corpus = self.words(view), tokenise([Document(view.texts[record], [0])])
        products = np.append(words.matrix[[record]].toarray()[0] * weights, 0)
        credit = spread([products[columns] for columns in words.token_columns(corpus)])
        credit[corpus.words.stop[corpus.forms]] = 0
        best = [token for token in np.argsort(-credit, kind="stable") if credit[token] > 0]
        return list(dict.fromkeys(corpus.quote(0, t, t + 1).lower() for t in best))[:EVIDENCE_WORDS]

    def doubted(self, view: View) -> list[int]:
        """The labelled records whose labels a fit without them contradicts, the surest first."""
        if len(set(view.labelled.values())) < 2:
            return []
        fit = self.fit(view)[1]
        gold = view.gold[-len(fit.records) :]
        wrong = classifying.decide(fit.held_out, view.multi_label) != gold
        doubt = np.where(wrong, (fit.held_out - 0.5) * np.where(gold, -1, 1), 0).sum(1)
        order = np.argsort(-doubt, kind="stable")
        return fit.records[order[wrong.any(1)[order]]].tolist()

    def estimate(self, view: View) -> dict[str, Any] | None:
        """The score so far, on the labels that no model chose."""
        unbiased = np.array([record in view.unbiased for record in view.labelled], bool)
        chooser = classifying.Chooser(self.words(view), view.vectors)
        return classifying.estimate(
            chooser, list(view.labelled), view.gold, unbiased, view.directions, view.multi_label
        )
