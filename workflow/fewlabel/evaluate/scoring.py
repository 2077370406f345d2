"""Score a dataset's held-out predictions on one level."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from statistics import fmean
from typing import Any

import numpy as np

from fewlabel.core.metrics import Prediction, Task
from fewlabel.evaluate.bootstrap import Bootstrap, interval
from fewlabel.evaluate.heldout import FitPredictions, pooled
from fewlabel.evaluate.resampled import Resampled, mean_of, resample_scores

Rows = list[dict[str, Any]]


@dataclass
class Scorer:
    """The gold labels of all rows of a level, and how to resample them."""

    task: Task
    gold: np.ndarray
    groups: np.ndarray
    # The rows that count. Those that a model or a person picked out would bias a score.
    scored: np.ndarray
    draws: int
    seed: int

    def __post_init__(self) -> None:
        self._bootstraps: dict[bytes, Bootstrap] = {}

    def bootstrap(self, rows: np.ndarray) -> Bootstrap:
        """The resamples of these rows."""
        return Bootstrap(self.groups[rows], self.draws, self.seed)

    def resample(self, pieces: Sequence[FitPredictions]) -> Resampled:
        """Each metric on every resample, with the folds pooled and the repeats averaged."""
        repeats = []
        for repeat in sorted({piece.fit["repeat"] for piece in pieces}):
            folds = [piece.among(self.scored) for piece in pieces if piece.fit["repeat"] == repeat]
            rows, prediction = pooled(folds)
            if (key := rows.tobytes()) not in self._bootstraps:
                self._bootstraps[key] = self.bootstrap(rows)
            repeats.append(
                resample_scores(self.task, self.gold[rows], prediction, self._bootstraps[key])
            )
        return mean_of(repeats)

    def leaderboard(self, resampled: Resampled, pieces: Sequence[FitPredictions]) -> Rows:
        """A row for each metric. `n_train` and `seconds` are means over the folds."""
        means = {
            name: fmean(piece.fit[name] for piece in pieces)
            for name in ("n_train", "seconds", "dev_score")
        }
        means["n_train"] = round(means["n_train"])
        return [{"metric": name, **resampled.estimate(name), **means} for name in resampled.metrics]

    def per_label(self, resampled: Resampled) -> Rows:
        """A row for each class. The interval is that of its F1."""
        rows = []
        for column, label in enumerate(self.task.classes):
            f1 = resampled.estimate("f1", column)
            rows.append(
                {name: resampled.scores[name][0, column] for name in ("precision", "recall")}
                | {"label": label, "support": round(resampled.scores["support"][0, column])}
                | {"f1": f1.pop("value"), **f1}
            )
        return rows

    def k_sweep(self, pieces: Sequence[FitPredictions]) -> Rows:
        """A row for each K of each fold. K was chosen by `dev_score`; `test_score` only reports."""
        chosen = {
            (piece.fit["fold"], piece.fit["repeat"]): piece.fit["choices"].get("k")
            for piece in pieces
            if piece.fit["k"] is None
        }
        rows = []
        for piece in pieces:
            if (fit := piece.fit)["k"] is not None and self.scored[piece.rows].any():
                score = self.resample([piece]).estimate(self.task.metric)
                rows.append(
                    {name: fit[name] for name in ("fold", "repeat", "k", "dev_score")}
                    | {
                        "test_score": score.pop("value"),
                        "chosen": fit["k"] == chosen[fit["fold"], fit["repeat"]],
                    }
                    | score
                )
        return rows

    def comparisons(self, by_model: dict[str, Resampled]) -> Rows:
        """Each model's lead over each other, on the same resamples."""
        rows, metric = [], self.task.metric
        for model, other in permutations(by_model, 2):
            lead = by_model[model].scores[metric] - by_model[other].scores[metric]
            rows.append(
                {
                    "model": model,
                    "other": other,
                    "metric": metric,
                    "difference": np.nan_to_num(lead[0]),
                }
                | interval(lead, by_model[model].groups[metric][0])
            )
        return rows

    def facts(self, pieces: Sequence[FitPredictions]) -> Rows:
        """The mean and interval of each figure that the fits recorded, such as their size."""
        rows = []
        for name in pieces[0].fit["facts"]:
            values = np.hstack([piece.fit["facts"][name] for piece in pieces]).astype(float)
            bootstrap = Bootstrap(np.arange(len(values)), self.draws, self.seed)
            means = bootstrap.counts @ values / len(values)
            rows.append({"metric": name, "value": means[0], **interval(means)})
        return rows

    def majority(self, pieces: Sequence[FitPredictions]) -> list[FitPredictions]:
        """What always answering the commonest class among a fold's other rows would predict."""
        guesses, overall = [], self.gold[self.scored].mean(0)
        for piece in pieces:
            others = self.gold[np.setdiff1d(np.flatnonzero(self.scored), piece.rows)]
            shares = others.mean(0) if len(others) else overall
            labels = np.arange(len(shares)) == shares.argmax()
            # The same probability in every fold, or the pooled folds would seem to rank.
            rows = (np.tile(guess, (len(piece.rows), 1)) for guess in (overall, labels))
            guesses.append(replace(piece, prediction=Prediction(*rows)))
        return guesses
