"""The leaderboard as text."""

from itertools import groupby
from pathlib import Path
from typing import Any

from fewlabel.core.limits import FEW_POSITIVES
from fewlabel.storage import tables

_SHOWN_CLASSES = 10
METRIC_NAMES = {
    "accuracy": "accuracy",
    "micro_f1": "micro-F1",
    "macro_f1": "macro-F1",
    "micro_precision": "micro-precision",
    "micro_recall": "micro-recall",
    "average_precision": "average precision",
    "roc_auc": "ROC AUC",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "work_saved_95": "work saved at 95% recall",
    "ppv": "PPV",
    "npv": "NPV",
    "accepted": "share accepted",
    "calibration_error": "calibration error",
}


def headline(metrics: set[str]) -> str:
    """The metric to show first, of those that a dataset's level has."""
    return next(name for name in ("average_precision", "accuracy", "micro_f1") if name in metrics)


def leaderboard_text(folder: Path) -> str:
    """Each dataset's models, best first."""
    lines, labels = [], tables.read(folder / "per_label.parquet").to_pylist()
    for (dataset, level), group in groupby(
        tables.read(folder / "leaderboard.parquet").to_pylist(),
        lambda row: (row["dataset"], row["level"]),
    ):
        rows = list(group)
        metric = headline({row["metric"] for row in rows})
        rows = sorted(
            (row for row in rows if row["metric"] == metric), key=lambda row: -row["value"]
        )
        width = max(len(row["model"]) for row in rows)
        lines += ["", f"{dataset}, {level}s: {METRIC_NAMES[metric]} (95% interval)"]
        lines += [
            f"  {'*' if row['selected'] else ' '} {row['model']:<{width}}  {_with_interval(row)}"
            for row in rows
        ]
        rarest = min(row["support"] for row in labels if row["dataset"] == dataset)
        if metric == "average_precision" and 0 < rarest < FEW_POSITIVES:
            lines.append(f"    With only {rarest} of the rare class, these scores are mostly luck.")
    return "\n".join([*lines, "", "* the saved model"])


def closing_text(results: Path) -> str:
    """What a finished run prints."""
    places = {
        "report.html": "the report",
        "tables": "the leaderboard and other tables",
        "models": "the selected models",
        "predictions": "predictions with their evidence",
        "review": "the ranked records, what to label next, and labels that look wrong",
    }
    lines = [
        f"  {results / name}  ({what})"
        for name, what in places.items()
        if (results / name).exists()
    ]
    found = [leaderboard_text(results / "tables"), *_validation_lines(results / "tables")]
    return "\n".join([*found, "", "Results:", *lines])


def _validation_lines(folder: Path) -> list[str]:
    """The answers to `--target-accuracy`, and the prevalences."""

    def rows_of(name: str) -> list[dict[str, Any]]:
        return tables.read(path).to_pylist() if (path := folder / name).exists() else []

    points, shares = rows_of("operating_points.parquet"), rows_of("prevalence.parquet")
    lines = []
    for row in points:
        if row["metric"] == "accepted":
            lines.append(
                f"{row['dataset']}: for {row['target_value']:g}% accuracy, {row['value']:.0f}% of "
                f"the test {row['level']}s are accepted without a check."
            )
        elif row["metric"] == "accuracy":
            lines.append(f"    accuracy on those  {_with_interval(row)}")
    for dataset, group in groupby(shares, lambda row: row["dataset"]):
        rows = sorted(group, key=lambda row: -row["value"])[:_SHOWN_CLASSES]
        width = max(len(row["label"]) for row in rows)
        lines += [""] * bool(lines)
        lines.append(f"{dataset}: percent of the unlabelled documents (95% interval)")
        lines += [f"    {row['label']:<{width}}  {_with_interval(row)}" for row in rows]
    return ["", *lines] if lines else []


def _with_interval(row: dict[str, Any]) -> str:
    return f"{row['value']:5.1f}  ({row['ci_low']:.1f} to {row['ci_high']:.1f})"
