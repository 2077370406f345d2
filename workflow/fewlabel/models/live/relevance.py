"""From a ranking's scores to the probability that a record is relevant."""

from dataclasses import dataclass, replace

import numpy as np

from fewlabel.core.stored import Stored
from fewlabel.models.calibration import Calibrator
from fewlabel.models.live.classifying import HeldOut
from fewlabel.models.live.examples import Examples
from fewlabel.models.live.screening import Criteria, Ranking, Screener

# Before any decision, the log-odds of a typical record, and what a standard deviation of the
# scores adds. Both are near the middle of the suite's reviews.
PRIOR_LOG_ODDS, PRIOR_SLOPE = -3.0, 1.2


@dataclass
class RankScale(Stored, tag="live/rank-scale"):
    """Turns one ranking's scores into logits, as they would be before any calibration."""

    mean: float
    deviation: float
    # 1 for the positive class, and -1 for the other.
    signs: np.ndarray

    @classmethod
    def of(cls, ranking: Ranking | None, examples: Examples) -> "RankScale":
        """By the ranking's scores of the whole pool."""
        scores = np.zeros(1) if ranking is None else ranking.scores.astype(float)
        signs = np.where([name == examples.positive for name in examples.classes], 1, -1)
        return cls(float(scores.mean()), max(float(scores.std()), 1e-3), signs)

    def logits(self, scores: np.ndarray) -> np.ndarray:
        """A logit for each score and class."""
        log_odds = (
            PRIOR_LOG_ODDS + PRIOR_SLOPE * (scores.astype(float) - self.mean) / self.deviation
        )
        return log_odds[:, None] * self.signs / 2


def rank(screener: Screener, examples: Examples) -> Ranking | None:
    """The ranking by these decisions, or None while there is nothing to go on."""
    relevant = {record: examples.positive in names for record, names in examples.labelled.items()}
    return screener.rank(relevant, Criteria.of(examples, screener.vectors), examples.seed)


def ranked_logits(ranking: Ranking | None, examples: Examples, records: np.ndarray) -> np.ndarray:
    """A logit for each of these records and class, before calibration."""
    scores = np.zeros(len(records)) if ranking is None else ranking.scores[records]
    return RankScale.of(ranking, examples).logits(scores)


def cross_fit(
    screener: Screener, examples: Examples, folds: np.ndarray
) -> tuple[HeldOut, Calibrator]:
    """What a ranking by the other folds says of each decided record, and a calibrator from that."""
    records, gold, task = examples.records, examples.gold, examples.codebook.task
    found = HeldOut(np.zeros(gold.shape), np.zeros(gold.shape), np.zeros(gold.shape, bool))
    for fold in np.unique(folds):
        rest = {record: examples.labelled[record] for record in records[folds != fold].tolist()}
        ranking = rank(screener, replace(examples, labelled=rest))
        found.logits[folds == fold] = ranked_logits(ranking, examples, records[folds == fold])
    for fold in np.unique(folds):
        held = folds == fold
        calibrator = Calibrator().fit(task, found.logits[~held], gold[~held])
        found.probabilities[held] = calibrator.probabilities(found.logits[held])
        found.labels[held] = calibrator.decide(found.probabilities[held])
    return found, Calibrator().fit(task, found.logits, gold)
