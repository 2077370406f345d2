"""The report's account of the result tables: the leaderboard, and what it shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from fewlabel.evaluate.dataset import MAJORITY
from fewlabel.evaluate.display import METRIC_NAMES, headline
from fewlabel.evaluate.report import plots
from fewlabel.evaluate.reproduction import verdict
from fewlabel.evaluate.scoring import Rows

# The columns beside each headline metric.
_BESIDE = {
    "average_precision": ["roc_auc", "sensitivity", "specificity", "work_saved_95"],
    "accuracy": ["macro_f1"],
    "micro_f1": ["micro_precision", "micro_recall", "macro_f1"],
}
# A gain of fewer points from doubling the labels is called slight.
NOTABLE_GAIN = 1.0
# A loss of this many points at other sites, or later, is called large.
NOTABLE_DROP = 5.0


def where(rows: Rows, **wanted: object) -> Rows:
    """The rows with these values."""
    return [row for row in rows if all(row[name] == value for name, value in wanted.items())]


@dataclass
class Scores:
    """The rows of all tables that are about one level of one dataset."""

    tables: Mapping[str, Rows]
    select_by: str | None

    def __post_init__(self) -> None:
        board = self.tables["leaderboard"]
        self.level: str = board[0]["level"]
        self.selected: str = where(board, selected=True)[0]["model"]
        self.metric = headline({row["metric"] for row in board})
        # What `dev_score` measures. With one label a row, micro-F1 is accuracy.
        chosen = where(board, metric=self.select_by)
        self.tuned_metric = self.select_by if chosen else self.metric
        self.beside = _BESIDE[self.metric]

    def leaderboard(self) -> Rows:
        """A row for each model, best first, and then one for guessing."""
        rows = self.tables["leaderboard"] + where(self.tables["facts"], model=MAJORITY)
        values = {(row["model"], row["metric"]): row["value"] for row in rows}
        ranked = sorted(
            where(rows, metric=self.metric),
            key=lambda row: (row["model"] == MAJORITY, -row["value"]),
        )
        return [
            row
            | {"guess": row["model"] == MAJORITY}
            | {"beside": [values[row["model"], name] for name in self.beside]}
            for row in ranked
        ]

    def winner(self) -> dict[str, Any]:
        """The selected model's row."""
        return where(self.leaderboard(), model=self.selected)[0]

    def comparisons(self) -> Rows:
        """The selected model's lead over each other."""
        rows = where(self.tables["comparisons"], model=self.selected)
        return [
            row | {"verdict": verdict(row)}
            for row in sorted(rows, key=lambda row: row["difference"])
        ]

    def per_label(self) -> Rows:
        """The selected model's scores, the rarest class first."""
        rows = where(self.tables["per_label"], model=self.selected)
        return sorted(rows, key=lambda row: row["support"])

    def transfer(self) -> dict[str, Any]:
        """The selected model's test score beside its inner one, and whether it falls well short."""
        row = where(self.tables["leaderboard"], model=self.selected, metric=self.tuned_metric)[0]
        drop = row["dev_score"] - row["value"]
        return row | {
            "drops": drop >= NOTABLE_DROP and row["dev_score"] > row["ci_high"],
            "may_drop": row["dev_score"] - row["ci_low"] >= NOTABLE_DROP,
        }

    def operating_points(self) -> Rows:
        """A row for each label, whose `scores` are by metric."""
        rows = [row for row in self.tables["operating_points"] if row["label"] is not None]
        by_label = (list(own) for _, own in groupby(rows, lambda row: row["label"]))
        return [own[0] | {"scores": {row["metric"]: row for row in own}} for own in by_label]

    def accepting(self) -> dict[str, dict[str, Any]]:
        """The rows about the predictions to accept, by metric."""
        return {row["metric"]: row for row in where(self.tables["operating_points"], label=None)}

    def subgroups(self) -> dict[str, Rows]:
        """For each column, a row for each of its values."""
        found: dict[str, Rows] = {}
        for (column, _), rows in groupby(
            self.tables["subgroups"], lambda row: (row["column"], row["subgroup"])
        ):
            own = {row["metric"]: row for row in rows}
            beside = [own[name]["value"] if name in own else None for name in self.beside]
            found.setdefault(column, []).append(
                next(iter(own.values())) | {"score": own.get(self.metric), "beside": beside}
            )
        return found

    def k_sweep(self) -> str | None:
        """The plot, if any model chose K."""
        rows = self.tables["k_sweep"]
        return plots.k_sweep(rows, "score") if rows else None

    def learning_curve(self) -> dict[str, Any] | None:
        """The plot, and what the last step of the curve gained, for each doubling of the labels."""
        rows = where(self.tables["learning_curve"], metric=self.metric)
        points = where(rows, model=self.selected) or where(rows, model=rows and rows[-1]["model"])
        if len(sizes := sorted({row["n_labels"] for row in points})) < 2:
            return None
        before, after = (
            {row["seed"]: row["value"] for row in where(points, n_labels=size)}
            for size in sizes[-2:]
        )
        gains = np.array([after[seed] - before[seed] for seed in before.keys() & after.keys()])
        if not len(gains):
            return None
        doubling = gains.mean() / np.log2(sizes[-1] / sizes[-2])
        agreed = (gains > 0).all() if doubling >= NOTABLE_GAIN else np.ptp(gains) < 4 * NOTABLE_GAIN
        return {
            "plot": plots.learning_curve(rows, METRIC_NAMES[self.metric]),
            "model": points[0]["model"],
            "sizes": sizes[-2:],
            "gain": gains.mean(),
            "pays": bool(doubling >= NOTABLE_GAIN) if agreed else None,
        }
