"""The validation tables of one dataset, for the model that was selected."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.labels import indicator
from fewlabel.core.metrics import Prediction
from fewlabel.evaluate.bootstrap import Bootstrap
from fewlabel.evaluate.heldout import FitPredictions
from fewlabel.evaluate.scoring import Rows
from fewlabel.evaluate.validation.operating import operating_points
from fewlabel.evaluate.validation.shortcuts import site_shortcuts
from fewlabel.evaluate.validation.subgroups import subgroup_scores
from fewlabel.models.saved.model import Model
from fewlabel.models.saved.thresholds import GroupSizes, OperatingPoints, Targets
from fewlabel.text.split.labels import LabelTable


def predictions_of(model: str, pieces: Sequence[FitPredictions]) -> list[FitPredictions]:
    """A model's own predictions, from the first repeat."""
    wanted = (model, None, 0)
    return [own for own in pieces if (own.fit["model"], own.fit["k"], own.fit["repeat"]) == wanted]


def inner_predictions(model: Model) -> dict[Level, list[Any]]:
    """What `Validation.choose_saved` needs of a model just fitted, in a form to store."""
    return {
        level: [own.task_, *vars(own.inner[0]).values(), own.inner[1]]
        for level, own in model.classifiers.items()
    }


@dataclass
class Validation:
    """One model's predictions for the test rows, and what to judge them by."""

    dataset: str
    labels: LabelTable
    pieces: Sequence[FitPredictions]
    multi_label: bool
    draws: int
    seed: int
    # The saved model's thresholds.
    saved: Mapping[Level, OperatingPoints] = field(default_factory=dict)
    # With targets, each fold chooses its own thresholds. Without, it is the saved model's.
    targets: Targets | None = None
    # Whether the data has a column of groups. Equal texts alone are still separate draws.
    grouped: bool = False
    # The rows that the saved model flags as guesses.
    flagged: Mapping[Level, np.ndarray] = field(default_factory=dict)

    def choose_saved(self, inner: Mapping[Level, list[Any]]) -> None:
        """Choose the thresholds to save with the final model."""
        assert self.targets is not None
        self.saved = {
            level: self.targets.choose(task, Prediction(*predicted), gold, self._sizes(level))
            for level, (task, *predicted, gold) in inner.items()
        }

    def _sizes(self, level: Level, tested: np.ndarray | None = None) -> GroupSizes:
        """Of the rows apart from those `tested`. A document's sentences are a group too."""
        labels = self.labels
        groups = labels.of_rows("group", level) if self.grouped else labels.documents(level)
        gold = indicator(labels.labels(level), labels.classes)
        rows = np.delete(np.arange(len(gold)), [] if tested is None else tested)
        return GroupSizes.of(groups[rows], gold[rows], labels.classes)

    def tables(self) -> dict[str, Rows]:
        """The rows of `operating_points` and of `subgroups`."""
        found: dict[str, Rows] = {"operating_points": [], "subgroups": []}
        for level in dict.fromkeys(piece.fit["level"] for piece in self.pieces):
            pieces = [piece for piece in self.pieces if piece.fit["level"] == level]
            where = {"dataset": self.dataset, "level": level, "model": pieces[0].fit["model"]}
            for rows, new in zip(found.values(), self._of_level(level, pieces), strict=True):
                rows += [where | row for row in new]
        return found

    def _of_level(self, level: Level, pieces: list[FitPredictions]) -> tuple[Rows, Rows]:
        labels, rows = self.labels, np.concatenate([piece.rows for piece in pieces])
        task = labels.task(level, self.multi_label)
        gold = indicator(labels.labels(level), task.classes)[rows]
        groups, values = (labels.of_rows(name, level)[rows] for name in ("group", "strata"))
        strata = {
            name: np.array([own[column] for own in values], object)
            for column, name in enumerate(labels.strata)
        }
        prediction = Prediction(
            np.vstack([piece.prediction.probabilities for piece in pieces]),
            np.vstack([piece.prediction.labels for piece in pieces]),
        )
        points: Rows = []
        if (saved := self.saved.get(level)) is not None:
            folds = [
                (
                    self.targets.choose(task, *piece.inner, self._sizes(level, piece.rows))
                    if self.targets and piece.inner
                    else saved,
                    piece.prediction,
                )
                for piece in pieces
            ]
            bootstrap = Bootstrap(groups, self.draws, self.seed)
            flagged = self.flagged[level][rows] if self.flagged else None
            points = operating_points(task, saved, folds, gold, bootstrap, flagged)
        return points, subgroup_scores(
            task, gold, prediction, groups, strata, self.draws, self.seed
        )

    def shortcuts(self, corpus: Corpus) -> dict[str, Any]:
        """What gives labels away at single sites. The site column is the first of the strata."""
        labels = self.labels
        sites = np.array([values[0] for values in labels.of_documents("strata")], object)
        gold = indicator(labels.labels("document"), labels.classes)
        return site_shortcuts(corpus, gold, labels.classes, sites)
