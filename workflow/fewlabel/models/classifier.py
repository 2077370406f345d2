"""What a family of classifiers is."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from fewlabel.core import metrics
from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.fitting import FitContext, Fittable
from fewlabel.core.metrics import Prediction
from fewlabel.models.calibration import Calibrator


@dataclass
class ConceptCredit:
    """For each token, its concept in one source and what that concept adds."""

    names: list[str]
    concepts: np.ndarray
    credit: np.ndarray


@dataclass
class Credit:
    """What each token adds to the wanted classes of its row, by its word and by its concepts."""

    words: np.ndarray
    concepts: list[ConceptCredit] = field(default_factory=list)
    # What each sentence adds, where that is not the sum over its tokens.
    sentences: np.ndarray | None = None


class Classifier(Fittable):
    """Labels the rows of one level. A family implements `learn`, `scores` and `explain`."""

    choices_from: str | None = None
    """Take K from this other model of the same dataset, and do not sweep it."""

    def fit(self, context: FitContext, level: Level) -> Self:
        """Learn from the context's training set."""
        self.level_ = level
        self.task_ = context.training.tasks[level]
        # What was chosen on inner folds or dev data, and other figures about the fit.
        self.choices_: dict[str, Any] = {}
        self.facts_: dict[str, Any] = {}
        self.learn(context)
        # The data's own dev split, where there is one, is what all models are compared on.
        if (dev := context.training.given_dev) is not None:
            self._score(self.predict(dev.corpus), dev.targets[level])
        return self

    def learn(self, context: FitContext) -> None:
        """Fit the scorer, then call `calibrate`."""
        raise NotImplementedError

    def scores(self, corpus: Corpus) -> np.ndarray:
        """A raw score for each row and class."""
        raise NotImplementedError

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        """Trace the scores to tokens. `wanted` weighs the classes for each row."""
        raise NotImplementedError

    def candidates(self) -> dict[int, "Classifier"]:
        """The classifiers among which K was chosen, by K. They are not saved."""
        return {}

    def calibrate(self, calibrator: Calibrator, scores: np.ndarray, gold: np.ndarray) -> None:
        """Fit `decision` on scores of rows that were not trained on, and note how good they are."""
        self.calibrator_ = calibrator.fit(self.task_, scores, gold)
        self._score(self.calibrator_.predict(scores), gold)

    def _score(self, prediction: Prediction, gold: np.ndarray) -> None:
        self.dev_score_, self._inner = (
            metrics.score(self.task_, gold, prediction),
            (prediction, gold),
        )

    @property
    def inner(self) -> tuple[Prediction, np.ndarray]:
        """The predictions behind `dev_score_`, and their rows' classes. They are not saved."""
        return self._inner

    def predict(self, corpus: Corpus) -> Prediction:
        """Probabilities and labels for each row."""
        return self.calibrator_.predict(self.scores(corpus))

    def values_of_k(self, context: FitContext, sweep: list[int | None]) -> list[int | None]:
        """`sweep`, or the one K that the model named in `choices_from` chose."""
        chosen = context.choices.get(self.choices_from or "", {}).get(self.level_, {})
        return [chosen["k"]] if chosen.get("k") and sweep != [None] else sweep
