"""The text that a finished run prints: the leaderboard, the thresholds and the prevalences."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from fewlabel.core.limits import FEW_POSITIVES
from fewlabel.core.storage import tables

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
# The metric that shows whether a threshold reached each kind of target.
_MEASURED_BY = {"recall": "sensitivity", "precision": "ppv", "accuracy": "accuracy"}


def misses_target(row: Mapping[str, Any]) -> bool:
    """Whether a row of `operating_points` has its whole interval below what was promised."""
    return bool(row["promised"] and _measures_target(row) and row["ci_high"] < row["target_value"])


def _measures_target(row: Mapping[str, Any]) -> bool:
    return row["metric"] == _MEASURED_BY[row["target"]] and row["value"] is not None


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


def closing_text(results: Path, thresholds: bool = False) -> str:
    """What a finished run prints. Without `thresholds`, only those that miss their target show."""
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
    paragraphs = [
        leaderboard_text(results / "tables"),
        *_target_paragraphs(_rows(results / "tables/operating_points.parquet"), thresholds),
        *_prevalence_paragraphs(_rows(results / "tables/prevalence.parquet")),
        "\n".join(["Results:", *lines]),
    ]
    return "\n\n".join(paragraphs)


def _rows(path: Path) -> list[dict[str, Any]]:
    return tables.read(path).to_pylist() if path.exists() else []


def _target_paragraphs(points: list[dict[str, Any]], thresholds: bool) -> list[str]:
    """What the thresholds achieved, and how many rows can be accepted without a check."""
    paragraphs = []
    measured = [row for row in points if row["label"] and _measures_target(row)]
    shown = [row for row in measured if thresholds or misses_target(row)]
    for (dataset, level), group in groupby(shown, lambda row: (row["dataset"], row["level"])):
        rows = sorted(group, key=lambda row: row["value"])
        target = f"{rows[0]['target']} at the thresholds for {rows[0]['target_value']:g}%"
        lines = [f"{dataset}, {level}s: {target} (95% interval)"]
        lines += [line + _caveat(row) for line, row in zip(_class_lines(rows), rows, strict=False)]
        if len(rows) > _SHOWN_CLASSES:
            lines.append(f"    The report has {len(rows) - _SHOWN_CLASSES} more.")
        paragraphs.append("\n".join(lines))
    for row in points:
        if row["metric"] == "accepted":
            paragraphs.append(
                f"{row['dataset']}: for {row['target_value']:g}% accuracy, {row['value']:.0f}% of "
                f"the test {row['level']}s are accepted without a check."
            )
        elif row["metric"] == "accuracy":
            paragraphs[-1] += f"\n    accuracy on those  {_with_interval(row)}{_caveat(row)}"
    return paragraphs


def _prevalence_paragraphs(shares: list[dict[str, Any]]) -> Iterator[str]:
    for dataset, group in groupby(shares, lambda row: row["dataset"]):
        rows = sorted(group, key=lambda row: -row["value"])
        heading = f"{dataset}: percent of the unlabelled documents (95% interval)"
        caveat = f"    This holds if the {rows[0]['n_labelled']} labels used are a random sample."
        yield "\n".join([heading, *_class_lines(rows), caveat])


def _class_lines(rows: list[dict[str, Any]]) -> list[str]:
    shown = rows[:_SHOWN_CLASSES]
    width = max(len(row["label"]) for row in shown)
    return [f"    {row['label']:<{width}}  {_with_interval(row)}" for row in shown]


def _caveat(row: dict[str, Any]) -> str:
    if misses_target(row):
        return "  misses the target on the test rows"
    return "" if row["promised"] else "  not promised: too few labels, or too weak a model"


def _with_interval(row: dict[str, Any]) -> str:
    return f"{row['value']:5.1f}  ({row['ci_low']:.1f} to {row['ci_high']:.1f})"
