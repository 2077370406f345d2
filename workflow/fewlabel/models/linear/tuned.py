"""The base of the linear families: SVMs whose features and settings are chosen on inner folds."""

import logging
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from fewlabel.core import metrics
from fewlabel.core.corpus import Corpus
from fewlabel.core.estimator import Positives
from fewlabel.core.fitting import FitContext
from fewlabel.models.calibration import Calibrator, best_cut
from fewlabel.models.classifier import Classifier
from fewlabel.models.linear.svm import Design, fit_svms, margins
from fewlabel.models.optimism import optimism
from fewlabel.models.search import Axes, Choice, search

log = logging.getLogger("fewlabel")

# Probability rises about this fast with an SVM's margin.
MARGIN_SLOPE = 3.0

Norms = Annotated[tuple[Literal["l2", "l1"], ...], Field(min_length=1)]
ClassWeights = Annotated[tuple[Literal["balanced", "none"], ...], Field(min_length=1)]


class TunedSvm(Classifier):
    """A family gives `extract`, which is costly, and `design`, which depends on the choice."""

    c: Positives = (1.0, 0.3, 3.0, 0.1)
    """The values of C to try."""
    penalty: Norms = ("l2",)
    """The penalties on the weights to try."""
    class_weight: ClassWeights = ("balanced", "none")
    """Whether to weigh a class and the rest equally."""
    search: Literal["stepwise", "grid"] = "stepwise"
    """Try features and penalty, then C, then class weights; or every combination."""

    def fit_features(self, context: FitContext) -> Axes:
        """Fit what `extract` needs, and return the choices that `design` offers."""
        raise NotImplementedError

    def extract(self, corpus: Corpus) -> Any:
        """Whatever `design` needs to know of these rows."""
        raise NotImplementedError

    def design(self, extracted: Any, choice: Choice) -> Design:
        """The feature matrices."""
        raise NotImplementedError

    def learn(self, context: FitContext) -> None:
        axes = self.fit_features(context)
        extracted = self.extract(context.training.labelled.corpus)
        gold = context.training.labelled.targets[self.level_]
        self.tune(extracted, gold, context.training.validation_folds(self.level_), axes)
        self.fit_chosen(extracted, gold)

    def tune(
        self,
        extracted: Any,
        gold: np.ndarray,
        folds: list[np.ndarray],
        axes: Axes,
        searched: bool = True,
    ) -> np.ndarray:
        """Set `choices_`, calibrate, and return the chosen scores of the folds' rows.

        Unless `searched`, each setting has its first value.
        """
        held_gold = np.vstack([gold[held] for held in folds])
        held_scores: dict[tuple[Any, ...], np.ndarray] = {}
        designs: dict[tuple[Any, ...], Design] = {}

        def try_out(choice: Choice) -> float:
            features = tuple(choice[name] for name in axes)
            if features not in designs:
                designs.clear()
                designs[features] = self.design(extracted, choice)
            scores = np.vstack(
                [self._cross(designs[features], gold, held, choice) for held in folds]
            )
            held_scores[tuple(choice.values())] = scores
            quality = self._quality(scores, held_gold)
            log.debug("%s: %.2f", choice, quality)
            return quality

        stages: list[Axes] = [
            {**axes, "penalty": self.penalty},
            {"c": self.c},
            {"class_weight": self.class_weight},
        ]
        if self.search == "grid":
            stages = [{name: values for stage in stages for name, values in stage.items()}]
        if not searched:
            stages = [{name: values[:1] for stage in stages for name, values in stage.items()}]
        self.choices_ = search(stages, try_out)
        scores = held_scores[tuple(self.choices_.values())]
        self.calibrate(
            Calibrator(slope=MARGIN_SLOPE, offsets=searched or self.task_.multi_label),
            scores,
            held_gold,
        )
        self.dev_score_ -= optimism(self.task_, held_gold, scores, list(held_scores.values()))
        return scores

    def fit_chosen(self, extracted: Any, gold: np.ndarray) -> None:
        """Fit the chosen SVMs on all rows."""
        planes = fit_svms(
            self.design(extracted, self.choices_), gold, self.task_, **_svm(self.choices_)
        )
        self.weights_, self.biases_ = planes.weights, planes.biases

    def scores(self, corpus: Corpus) -> np.ndarray:
        return margins(
            self.design(self.extract(corpus), self.choices_), self.weights_, self.biases_
        )

    def _cross(
        self, design: Design, gold: np.ndarray, held: np.ndarray, choice: Choice
    ) -> np.ndarray:
        planes = fit_svms(
            [matrix[~held] for matrix in design], gold[~held], self.task_, **_svm(choice)
        )
        return margins([matrix[held] for matrix in design], planes.weights, planes.biases)

    def _quality(self, scores: np.ndarray, gold: np.ndarray) -> float:
        if self.task_.multi_label and self.task_.metric == "micro_f1":
            return 100 * best_cut(scores, gold)[0]
        calibrator = Calibrator(slope=MARGIN_SLOPE).fit(self.task_, scores, gold)
        return metrics.score(self.task_, gold, calibrator.predict(scores))


def _svm(choice: Choice) -> dict[str, Any]:
    return {name: choice[name] for name in ("c", "penalty", "class_weight")}
