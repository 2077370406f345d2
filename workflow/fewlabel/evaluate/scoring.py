"""Score a dataset's held-out predictions on one level."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from statistics import fmean
from typing import Any

import numpy as np

from fewlabel.core import metrics
from fewlabel.core.metrics import Prediction, Task
from fewlabel.evaluate.bootstrap import Bootstrap, interval
from fewlabel.evaluate.heldout import FitPredictions, pooled

Rows = list[dict[str, Any]]


@dataclass
class Scorer:
    """The gold labels of all rows of a level, and how to resample them."""

    task: Task
    gold: np.ndarray
    documents: np.ndarray
    draws: int
    seed: int

    def __post_init__(self) -> None:
        self._bootstraps: dict[bytes, Bootstrap] = {}

    def resample(self, pieces: Sequence[FitPredictions]) -> dict[str, np.ndarray]:
        """Each metric on every resample, with the folds pooled and the repeats averaged."""
        found = []
        for repeat in sorted({piece.fit["repeat"] for piece in pieces}):
            rows, prediction = pooled([piece for piece in pieces if piece.fit["repeat"] == repeat])
            if (key := rows.tobytes()) not in self._bootstraps:
                self._bootstraps[key] = Bootstrap(self.documents[rows], self.draws, self.seed)
            found.append(
                self._bootstraps[key].apply(partial(self._measure, self.gold[rows], prediction))
            )
        return {name: np.mean([scores[name] for scores in found], 0) for name in found[0]}

    def _measure(
        self, gold: np.ndarray, prediction: Prediction, weights: np.ndarray
    ) -> dict[str, np.ndarray]:
        by_class = metrics.class_scores(gold, prediction.labels, weights)
        return metrics.weighted_scores(self.task, gold, prediction, weights) | by_class

    def leaderboard(self, scores: dict[str, np.ndarray], pieces: Sequence[FitPredictions]) -> Rows:
        """A row for each metric. `n_train` and `seconds` are means over the folds."""
        means = {
            name: fmean(piece.fit[name] for piece in pieces)
            for name in ("n_train", "seconds", "dev_score")
        }
        means["n_train"] = round(means["n_train"])
        return [
            {"metric": name, "value": values[0], **interval(values), **means}
            for name, values in scores.items()
            if values.ndim == 1
        ]

    def per_label(self, scores: dict[str, np.ndarray]) -> Rows:
        """A row for each class. The interval is that of its F1."""
        return [
            {
                "label": label,
                **{name: scores[name][0, column] for name in ("precision", "recall", "f1")},
                "support": round(scores["support"][0, column]),
                **interval(scores["f1"][:, column]),
            }
            for column, label in enumerate(self.task.classes)
        ]

    def k_sweep(self, pieces: Sequence[FitPredictions]) -> Rows:
        """A row for each K of each fold. K was chosen by `dev_score`; `test_score` only reports."""
        chosen = {
            (piece.fit["fold"], piece.fit["repeat"]): piece.fit["choices"].get("k")
            for piece in pieces
            if piece.fit["k"] is None
        }
        rows = []
        for piece in pieces:
            if (fit := piece.fit)["k"] is not None:
                scores = self.resample([piece])[self.task.metric]
                rows.append(
                    {name: fit[name] for name in ("fold", "repeat", "k", "dev_score")}
                    | {
                        "test_score": scores[0],
                        "chosen": fit["k"] == chosen[fit["fold"], fit["repeat"]],
                    }
                    | interval(scores)
                )
        return rows

    def comparisons(self, scores: dict[str, dict[str, np.ndarray]]) -> Rows:
        """Each model's lead over each other, on the same resamples."""
        rows = []
        for model, other in permutations(scores, 2):
            lead = scores[model][self.task.metric] - scores[other][self.task.metric]
            rows.append(
                {"model": model, "other": other, "metric": self.task.metric, "difference": lead[0]}
                | interval(lead)
            )
        return rows

    def facts(self, pieces: Sequence[FitPredictions]) -> Rows:
        """What the fits noted of themselves, such as parameter counts: a mean and its interval."""
        rows = []
        for name in pieces[0].fit["facts"]:
            values = np.hstack([piece.fit["facts"][name] for piece in pieces]).astype(float)
            bootstrap = Bootstrap(np.arange(len(values)), self.draws, self.seed)
            means = bootstrap.counts @ values / len(values)
            rows.append({"metric": name, "value": means[0], **interval(means)})
        return rows

    def majority(self, pieces: Sequence[FitPredictions]) -> list[FitPredictions]:
        """What always answering the commonest class among a fold's other rows would predict."""
        guesses = []
        for piece in pieces:
            shares = np.delete(self.gold, piece.rows, 0).mean(0)
            labels = np.arange(len(shares)) == shares.argmax()
            # The same probability in every fold, or the pooled folds would seem to rank.
            rows = (np.tile(guess, (len(piece.rows), 1)) for guess in (self.gold.mean(0), labels))
            guesses.append(FitPredictions(piece.fit, piece.rows, Prediction(*rows), piece.evidence))
        return guesses
