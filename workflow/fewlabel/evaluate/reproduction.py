"""Set a paper's figures beside the measured ones, and test its claims in pairs."""

import csv
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from fewlabel.evaluate.bootstrap import interval
from fewlabel.evaluate.scoring import Rows
from fewlabel.evaluate.study import Claim, Study

_KEY = ("dataset", "level", "model", "metric")
# Resampled scores by dataset, level and model.
Resamples = dict[tuple[str, str, str], np.ndarray]


def reproduction(
    study: Study, published: Path, measured: Rows, differences: dict[str, dict[str, list[str]]]
) -> Rows:
    """A row for each published figure of the datasets and models that ran."""
    by_key = {tuple(row[name] for name in _KEY): row for row in measured}
    rows = []
    with published.open(encoding="utf-8", newline="") as file:
        for figure in csv.DictReader(file):
            # One published figure may be set beside several stand-ins.
            for dataset in figure["dataset"].split("|"):
                key, model = (dataset, *(figure[name] for name in _KEY[1:])), figure["model"]
                if key not in by_key:
                    continue
                method = [
                    text
                    for pattern, text in study.differences.items()
                    if fnmatchcase(model, pattern)
                ]
                notes = [*differences[dataset][model], *method, figure["note"]]
                rows.append(
                    dict(zip(_KEY, key, strict=True))
                    | {name: by_key[key][name] for name in ("ci_low", "ci_high")}
                    | {
                        "paper": study.paper,
                        "table": int(figure["table"]),
                        "published": float(figure["published"]) if figure["published"] else None,
                        "measured": by_key[key]["value"],
                        "differences": " ".join(filter(None, notes)),
                        "departure": study.departure(dataset, model),
                    }
                )
    return rows


def claims(study: Study, resamples: Rows) -> Rows:
    """A verdict for each comparison: held, reversed, or not shown if its interval includes 0."""
    scores: Resamples = {
        (row["dataset"], row["level"], row["model"]): np.array(row["scores"])
        for row in resamples
        if row["metric"] == study.metric and not study.departure(row["dataset"], row["model"])
    }
    variants = {variant for claim in study.claims for variant in claim.shifted.values()}
    rows = []
    for claim in study.claims:
        for dataset, level in dict.fromkeys(key[:2] for key in scores if key[0] not in variants):
            leads = dict(_leads(claim, scores, dataset, level))
            if claim.averaged and len(leads) > 1:
                leads = {f"mean of {len(leads)} pairs": np.mean(list(leads.values()), 0)}
            for comparison, lead in leads.items():
                bounds = interval(lead)
                rows.append(
                    {"paper": study.paper, "claim": claim.claim, "dataset": dataset, "level": level}
                    | {"comparison": comparison, "metric": study.metric, "verdict": verdict(bounds)}
                    | {"difference": lead[0], **bounds}
                )
    return rows


def verdict(lead: dict[str, float]) -> str:
    """The verdict that follows from the interval of one model's lead over another."""
    if lead["ci_low"] > 0:
        return "held"
    return "reversed" if lead["ci_high"] < 0 else "not shown"


def _leads(
    claim: Claim, scores: Resamples, dataset: str, level: str
) -> Iterator[tuple[str, np.ndarray]]:
    signs = {claim.shifted.get(dataset, ""): 1, dataset: -1} if claim.shifted else {dataset: 1}
    models = [key[2] for key in scores if key[:2] == (dataset, level)]
    for better, worse in claim.pairs_among(models):
        if all((name, level, model) in scores for name in signs for model in (better, worse)):
            leads = [
                sign * (scores[name, level, better] - scores[name, level, worse])
                for name, sign in signs.items()
            ]
            yield f"{better} against {worse}", np.sum(leads, 0)
