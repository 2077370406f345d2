"""Scores rest on the rows that nobody picked out, while the held-out table keeps all."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from fewlabel.core.metrics import Prediction
from fewlabel.core.storage import tables
from fewlabel.evaluate import curves
from fewlabel.evaluate.dataset import MAJORITY, Evaluation
from fewlabel.evaluate.heldout import FitPredictions
from fewlabel.evaluate.selected import HeldOut
from fewlabel.evaluate.validation.dataset import Validation
from fewlabel.evaluate.validation.settings import ReviewSettings
from fewlabel.text.split.labels import LabelTable
from fewlabel.text.split.sets import Protocol

# Three folds of 20. The first 32 rows were drawn at random, and a quarter of them are positive.
# The rest were picked out, are all positive, and are all predicted wrongly.
SCORED = np.arange(60) < 32
POSITIVE = (np.arange(60) % 4 == 0) | ~SCORED
PROTOCOL = Protocol(
    folds=3, inner_folds=2, seed=0, score_on="test", multi_label=False, select_by=None
)
LABELS = LabelTable(
    {
        "document": list(range(60)),
        "document_id": list(map(str, range(60))),
        "labels": [["yes" if positive else "no"] for positive in POSITIVE],
        "group": list(range(60)),
        "split": [None] * 60,
        "strata": [["north"]] * 60,
        "scored": SCORED.tolist(),
    },
    sentences=False,
    positive="yes",
    described=[],
    strata=["site"],
)


def fold(number, k=None):
    rows = np.arange(20) + 20 * number
    labels = np.column_stack([~(POSITIVE & SCORED), POSITIVE & SCORED])[rows]
    fit = {"model": "m", "level": "document", "fold": number, "repeat": 0, "k": k}
    fit |= {"n_train": 40, "n_labels": 40, "seconds": 0, "dev_score": 0, "lacks_encoder": False}
    fit |= {"choices": {"k": 5}, "facts": {}}
    prediction = Prediction(0.1 + 0.8 * labels, labels)
    return FitPredictions(fit, rows, prediction, pa.nulls(20, tables.STRINGS))


@pytest.fixture
def evaluation():
    folds = [fold(number, k) for number in range(3) for k in (None, 5)]
    return Evaluation("data", LABELS, folds, ["m"], ["document"], PROTOCOL, 50, "m")


def column(table, name, **wanted):
    return [row[name] for row in table.to_pylist() if wanted.items() <= row.items()]


def test_the_tables_of_a_run(evaluation):
    made = evaluation.tables({})
    assert column(made["leaderboard"], "value", metric="accuracy") == [100]
    assert column(made["per_label"], "support") == [24, 8]
    assert column(made["k_sweep"], "fold", test_score=100) == [0, 1]
    assert column(made["facts"], "value", model=MAJORITY, metric="accuracy") == [75]
    assert column(made["heldout"], "scored") == SCORED.tolist()


def test_thresholds_and_subgroups(evaluation):
    task, gold = evaluation.scorer("document").task, np.tile(np.eye(2, dtype=bool), (100, 1))
    validation = Validation(evaluation, targets=ReviewSettings().targets())
    validation.choose_thresholds({"document": [task, 0.1 + 0.8 * gold, gold, gold]})
    made = replace(validation, targets=None).tables()
    assert column(made["operating_points"], "value", label="yes", metric="sensitivity") == [100]
    assert column(made["subgroups"], "n", metric="accuracy", value=100) == [32]


def test_a_fold_without_a_scored_row_gives_no_point_of_a_curve(monkeypatch):
    monkeypatch.setattr(curves, "read_predictions", lambda numbers, _: [fold(*numbers)])
    points = [("m", seed, False) for seed in range(3)]
    rows = curves.learning_curves(LABELS, PROTOCOL, points, range(3))
    accuracies = {row["seed"]: row["value"] for row in rows if row["metric"] == "accuracy"}
    assert accuracies == {0: 100, 1: 100}


def test_the_rows_for_the_reports_plots(evaluation):
    scorer, table = evaluation.scorer("document"), evaluation.tables({})["heldout"]
    gold, names = scorer.gold, table["id"].to_pylist()
    held = HeldOut(table, scorer.task, gold, gold, gold, names, names, SCORED).scored_rows()
    assert held.texts == held.table["id"].to_pylist() == names[:32]
    assert held.probabilities.sum(0).tolist() == [24, 8]
