"""Validate a dataset's selected model: its thresholds, its subgroups, and its shortcuts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.metrics import Prediction, Task
from fewlabel.evaluate.dataset import Evaluation, ResultTables
from fewlabel.evaluate.heldout import FitPredictions
from fewlabel.evaluate.schemas import VALIDATION_TABLES
from fewlabel.evaluate.validation.operating import operating_points
from fewlabel.evaluate.validation.shortcuts import site_shortcuts
from fewlabel.evaluate.validation.subgroups import subgroup_scores
from fewlabel.models.saved.model import Model
from fewlabel.models.saved.thresholds import GroupSizes, OperatingPoints, Targets


def inner_predictions(model: Model) -> dict[Level, list[Any]]:
    """Each level's task, inner-fold predictions and gold labels, for `choose_thresholds`."""
    return {
        level: [classifier.task_, *vars(classifier.inner[0]).values(), classifier.inner[1]]
        for level, classifier in model.classifiers.items()
    }


@dataclass
class Validation:
    """The thresholds by which the selected model of an evaluation is judged."""

    evaluation: Evaluation
    # The saved model's thresholds.
    thresholds: Mapping[Level, OperatingPoints] = field(default_factory=dict)
    # With targets, each fold chooses its own thresholds. Without, the saved model's are used.
    targets: Targets | None = None
    # Whether the data has a column of groups. Equal texts alone still count as separate draws.
    grouped: bool = False
    # The rows for which the saved model can only guess.
    flagged: Mapping[Level, np.ndarray] = field(default_factory=dict)

    def choose_thresholds(self, inner: Mapping[Level, list[Any]]) -> None:
        """Choose the thresholds to save with the final model, from its `inner_predictions`."""
        assert self.targets is not None
        self.thresholds = {
            level: self.targets.choose(task, Prediction(*predicted), gold, self._sizes(level))
            for level, (task, *predicted, gold) in inner.items()
        }

    def tables(self) -> dict[str, pa.Table]:
        """The tables `operating_points` and `subgroups`, from the first repeat."""
        evaluation, results = self.evaluation, ResultTables(self.evaluation.dataset)
        for level in evaluation.levels:
            scorer, where = evaluation.scorer(level), {"level": level, "model": evaluation.selected}
            folds = [
                piece
                for piece in evaluation.predictions_of(evaluation.selected, level)
                if piece.fit["k"] is None and piece.fit["repeat"] == 0
            ]
            if level in self.thresholds:
                judged = [(self._thresholds_of(fold, scorer.task), fold) for fold in folds]
                saved, flagged = self.thresholds[level], self.flagged.get(level)
                points = operating_points(scorer, saved, judged, flagged)
                results.add("operating_points", points, **where)
            values = np.array(evaluation.labels.of_rows("strata", level).tolist(), object)
            columns = dict(zip(evaluation.labels.strata, values.T, strict=False))
            results.add("subgroups", subgroup_scores(scorer, folds, columns), **where)
        return results.build(VALIDATION_TABLES)

    def shortcuts(self, corpus: Corpus) -> dict[str, Any]:
        """The words that give a label away at one site. The site is the first of the strata."""
        labels, scorer = self.evaluation.labels, self.evaluation.scorer("document")
        sites = np.array([values[0] for values in labels.of_documents("strata")], object)
        return site_shortcuts(corpus, scorer.gold, labels.classes, sites)

    def _thresholds_of(self, fold: FitPredictions, task: Task) -> OperatingPoints:
        level = fold.fit["level"]
        if self.targets and fold.inner:
            return self.targets.choose(task, *fold.inner, self._sizes(level, fold.rows))
        return self.thresholds[level]

    def _sizes(self, level: Level, tested: np.ndarray | None = None) -> GroupSizes:
        """The sizes of the groups, without the `tested` rows. Sentences group by document."""
        scorer = self.evaluation.scorer(level)
        groups = scorer.groups if self.grouped else self.evaluation.labels.documents(level)
        rows = np.delete(np.arange(len(groups)), [] if tested is None else tested)
        return GroupSizes.of(groups[rows], scorer.gold[rows], scorer.task.classes)
