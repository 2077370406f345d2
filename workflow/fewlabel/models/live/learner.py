"""The live model, as a project uses it: refitted on a fixed pool of texts after every decision."""

from collections.abc import Callable, Collection
from typing import Any, Literal, TypeVar

import numpy as np

from fewlabel.models.calibration import Calibrator
from fewlabel.models.live import choosing, relevance
from fewlabel.models.live.classifying import ClassFitter, ClassModel, HeldOut
from fewlabel.models.live.estimate import MIN_SCORED, estimate
from fewlabel.models.live.examples import Examples, Pool
from fewlabel.models.live.keywords import suggest_keywords
from fewlabel.models.live.screening import SCREENED_CHARACTERS, Criteria, Ranking, Screener
from fewlabel.text.features.statements import Statements

__all__ = ["MIN_SCORED", "SCREENED_CHARACTERS", "Choice", "Examples", "Learner", "Pool"]

T = TypeVar("T")
Choice = tuple[int, Literal["ranked", "cover", "uncertain", "random"]]
EVIDENCE_WORDS = 6
# A labelled record is scored by a fit on the other folds.
FOLDS = 5


def folds_by_order(count: int) -> np.ndarray:
    """A fold for each of so many labels. Further labels move none to another fold.

    Each five in a row are shuffled, so that no rhythm in the offers fills one fold.
    """
    return np.random.default_rng(0).random((count // FOLDS + 1, FOLDS)).argsort(1).ravel()[:count]


class Learner:
    """One question's model. It keeps work between refits, and is for one thread at a time.

    A question with a positive class is screened: its records are ranked. Any other is classified.
    Every method takes the question's `examples` as they stand, and names records by their places
    in the pool. Classes come in the order of `examples.classes`.
    """

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self._vectors: np.ndarray | None = None
        self._kept: dict[str, tuple[Any, Any]] = {}

    def _keep(self, name: str, key: Any, compute: Callable[[], T]) -> T:
        """What `compute` gives, which is called again only when `key` has changed."""
        if name not in self._kept or self._kept[name][0] != key:
            self._kept.pop(name, None)  # free it first
            self._kept[name] = key, compute()
        kept: T = self._kept[name][1]
        return kept

    def _setting(self, examples: Examples) -> tuple[Any, ...]:
        """All that a fit depends on, apart from the labels. New vectors outdate all kept work."""
        if examples.vectors is not self._vectors:
            self._vectors, self._kept = examples.vectors, {}
        directions = None if examples.directions is None else examples.directions.tobytes()
        return examples.codebook, examples.positive, examples.seed, directions

    def _fitted(self, name: str, examples: Examples, compute: Callable[[], T]) -> T:
        return self._keep(name, (self._setting(examples), list(examples.labelled.items())), compute)

    def _screener(self, examples: Examples) -> Screener:
        self._setting(examples)
        pool, vectors = self.pool, examples.encoded(len(self.pool.texts))[0]
        return self._keep("screener", None, lambda: Screener(pool.words, pool.texts, vectors))

    def _ranking(self, examples: Examples) -> Ranking | None:
        screener = self._screener(examples)
        return self._fitted("ranking", examples, lambda: relevance.rank(screener, examples))

    def _cross_ranked(self, examples: Examples) -> tuple[HeldOut, Calibrator]:
        screener, folds = self._screener(examples), folds_by_order(len(examples.labelled))
        return self._fitted(
            "cross-ranked", examples, lambda: relevance.cross_fit(screener, examples, folds)
        )

    def _fitter(self, examples: Examples) -> ClassFitter:
        setting = self._setting(examples)
        return self._keep("fitter", setting, lambda: ClassFitter(self.pool, examples))

    def _model(self, examples: Examples) -> ClassModel:
        fitter = self._fitter(examples)
        return self._fitted("model", examples, lambda: fitter.fit(examples.records, examples.gold))

    def _cross_fitted(self, examples: Examples) -> HeldOut:
        fitter, folds = self._fitter(examples), folds_by_order(len(examples.labelled))
        return self._fitted(
            "cross-fitted",
            examples,
            lambda: fitter.cross_fit(examples.records, examples.gold, folds),
        )

    def prepare(self, examples: Examples) -> None:
        """Do the slow work that needs no label, so that the first decision does not wait for it."""
        if examples.positive is None:
            self._fitter(examples)
        else:
            self._screener(examples)

    def choose(self, examples: Examples, candidates: np.ndarray, count: int) -> list[Choice]:
        """The `count` candidates to label next, best first, and why each was chosen.

        The candidates come in a random order, which is kept where the model knows no better.
        """
        if not (count := min(count, len(candidates))):
            return []
        if examples.positive is not None:
            if (ranking := self._ranking(examples)) is None:
                return [(record, "random") for record in candidates[:count].tolist()]
            best = np.argsort(-ranking.scores[candidates], kind="stable")[:count]
            return [(record, "ranked") for record in candidates[best].tolist()]
        # Another sample each time, so that all of a large pool gets its turn.
        random = np.random.default_rng([examples.seed, len(examples.labelled)])
        shuffled, rows = random.permutation(candidates), self._fitter(examples).rows
        places = choosing.choose(
            self._model(examples),
            rows[shuffled[: choosing.MAX_CANDIDATES]],
            rows[examples.records[-choosing.MAX_KNOWN :]],
            examples.gold,
            min(count, choosing.MAX_CANDIDATES // 10),
        )
        chosen: list[Choice] = [(int(shuffled[place]), reason) for place, reason in places]
        rest = np.delete(shuffled, [place for place, _ in places])[: count - len(chosen)]
        return chosen + [(record, "cover") for record in rest.tolist()]

    def scores(self, examples: Examples, records: np.ndarray) -> np.ndarray | None:
        """A score for each record and class, or None while the model has nothing to go on.

        When classifying, these are the probabilities. When screening they give the same order as
        the probabilities, and take less time.
        """
        if examples.positive is not None:
            ranking = self._ranking(examples)
            return None if ranking is None else relevance.ranked_logits(ranking, examples, records)
        fitter = self._fitter(examples)
        if not (examples.labelled or fitter.unlabelled.directions.any() or fitter.rows.found.nnz):
            return None
        return self.probabilities(examples, records)

    def probabilities(self, examples: Examples, records: np.ndarray) -> np.ndarray:
        """For each record and class, the probability that a person would give it that label.

        A parent's is that of the parent alone. With nothing to go on, all records get the same.
        """
        if examples.positive is not None:
            logits = relevance.ranked_logits(self._ranking(examples), examples, records)
            return self._cross_ranked(examples)[1].probabilities(logits)
        model = self._model(examples)
        return model.calibrator_.probabilities(self._fitter(examples).logits(model, records))

    def decide(self, examples: Examples, scores: np.ndarray) -> np.ndarray:
        """The flags of the classes that these probabilities predict, by each class's cut-off."""
        if examples.positive is not None:
            return scores.argmax(1)[:, None] == np.arange(scores.shape[1])
        return self._model(examples).calibrator_.decide(scores)

    def evidence(self, examples: Examples, record: int) -> list[str]:
        """The words that speak most for the positive class, or else for the predicted ones."""
        corpus = self.pool.corpus([record])
        if examples.positive is not None:
            screener = self._screener(examples)
            criteria = Criteria.of(examples, screener.vectors)
            credit = screener.ranker(self._ranking(examples), criteria).credit(corpus, "document")
        else:
            probabilities = self.probabilities(examples, np.array([record]))
            wanted = self.decide(examples, probabilities)
            wanted = wanted if wanted.any() else probabilities == probabilities.max()
            credit = self._model(examples).credit(
                Statements.of(corpus), self.pool.stated_words, wanted.astype(np.float32)
            )
        credit[corpus.words.stop[corpus.forms]] = 0
        best = [token for token in np.argsort(-credit, kind="stable") if credit[token] > 0]
        return list(dict.fromkeys(corpus.quote(0, t, t + 1).lower() for t in best))[:EVIDENCE_WORDS]

    def held_out_probabilities(self, examples: Examples) -> np.ndarray:
        """A row for each labelled record, in their order, from a fit without that record."""
        if examples.positive is not None:
            return self._cross_ranked(examples)[0].probabilities
        return self._cross_fitted(examples).probabilities

    def estimate(self, examples: Examples, sample: Collection[int]) -> dict[str, Any] | None:
        """The accuracy so far on the labelled records of a sample that no model chose.

        With several labels a record, one counts as right if all its labels are. It is None until
        `MIN_SCORED` of the sample have a label.
        """
        scored = np.array([record in sample for record in examples.labelled], bool)
        if scored.sum() < MIN_SCORED:
            return None
        fitter, held_out = self._fitter(examples), self._cross_fitted(examples).labels
        key = self._setting(examples), list(examples.labelled.items()), scored.tobytes()
        return dict(
            self._keep("estimate", key, lambda: estimate(fitter, examples, held_out, scored))
        )

    def suggest_keywords(self, examples: Examples) -> dict[str, list[str]]:
        """For each class, up to five words or pairs that find examples which its terms miss.

        A class's terms are its name and its keywords. The best suggestion comes first.
        """
        corpus = self.pool.corpus(list(examples.labelled))
        return suggest_keywords(corpus, examples.gold, examples.codebook)
