"""No fit can see a test label."""

import random

import numpy as np
import pytest

from fewlabel.metrics import ranking_scores
from fewlabel.train.curve import budget_sets
from support import synthetic
from support.stages import MODELS, prepare

pytestmark = pytest.mark.xdist_group("leaks")


def fixed_split(folder, change):
    rows = synthetic.sentences(80)
    for at, row in enumerate(rows):
        row["split"] = "test" if at >= 180 else "dev" if at >= 150 else "train"
    for row in rows[180:]:
        row["label"] = change(row["label"])
    path = synthetic.save(rows, folder / "data.csv")
    prepared = prepare(path, folder, document="doc", split="split")
    return prepared.dataset.models, *prepared.fold()


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    changes = [lambda label: label, lambda label: "skin;brand new" if not label else "heart"]
    return [fixed_split(tmp_path_factory.mktemp("split"), change) for change in changes]


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("level", ["sentence", "document"])
def test_changed_test_labels_leave_predictions_bit_identical(name, level, twins):
    first, second = (
        models[name].clone().fit(bench, level).predict(test) for models, bench, test in twins
    )
    assert first.probabilities.tobytes() == second.probabilities.tobytes()
    assert (first.labels == second.labels).all()


@pytest.fixture(scope="module")
def shuffled(tmp_path_factory):
    rows, folder = synthetic.documents(480, ["heart", "lung"]), tmp_path_factory.mktemp("shuffled")
    labels = [row["label"] for row in rows]
    random.Random(0).shuffle(labels)
    rows = [
        row | {"label": label, "split": "train" if at < 80 else "test"}
        for at, (row, label) in enumerate(zip(rows, labels, strict=True))
    ]
    prepared = prepare(synthetic.save(rows, folder / "data.csv"), folder, split="split")
    return prepared.dataset.models, *prepared.fold(), np.array(labels[80:]) == "lung"


@pytest.mark.parametrize("name", MODELS)
def test_shuffled_labels_give_chance(name, shuffled):
    models, bench, test, wanted = shuffled
    scores = models[name].clone().fit(bench, "document").predict(test).probabilities[:, 1]
    # The standard error of the AUC is 2.9.
    assert ranking_scores(wanted, scores, np.ones((1, len(wanted))))["roc_auc"] == pytest.approx(
        50, abs=10
    )


def test_groups_and_duplicates_share_a_fold_and_stay_out_of_its_unlabelled_text(tmp_path):
    rows = [row | {"patient": f"p{at // 3}"} for at, row in enumerate(synthetic.documents(60))]
    rows[-1]["text"] = rows[0]["text"].upper()
    rows += [row | {"id": f"u{row['id']}", "label": "", "patient": ""} for row in rows[:30]]
    prepared = prepare(synthetic.save(rows, tmp_path / "data.csv"), tmp_path, group="patient")
    patient_of, tested = {row["text"]: row["patient"] for row in rows[:60]}, []
    for fold in range(4):
        bench, test = prepared.fold(f"fold{fold}")
        trained = bench.training.labelled.corpus.texts
        assert not {patient_of[own] for own in trained} & {patient_of[own] for own in test.texts}
        seen = {own.lower() for own in bench.training.all_text.texts}
        assert len(bench.training.unlabelled)
        assert not seen & {own.lower() for own in test.texts}
        tested += test.texts
    assert sorted(tested) == sorted(patient_of)


def test_budgets_are_nested_and_keep_no_other_label(twins):
    training = twins[0][1].training
    small, large = budget_sets(training, [10, 30, 1000], seed=1)
    assert set(small.labelled.corpus.texts) < set(large.labelled.corpus.texts)
    assert (len(small.labelled), len(small.unlabelled), small.given_dev) == (10, 40, None)
    (other,) = budget_sets(training, [10], seed=2)
    assert other.labelled.corpus.texts != small.labelled.corpus.texts
