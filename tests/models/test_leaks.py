"""No fit can see a test label."""

import random

import numpy as np
import pytest

from fewlabel.core.metrics import ranking_scores
from fewlabel.models.curve import budget_sets
from support import synthetic
from support.stages import EXTRAS, MODELS, config_for, prepare

pytestmark = pytest.mark.xdist_group("models")


def fitted(name, request, rows, folder, level, **options):
    path = synthetic.save(rows, folder / "data.csv")
    prepared = prepare(path, folder, [name], config_for(name, request), split="split", **options)
    context, test = prepared.fold()
    return prepared.dataset.models[name].fit(context, level), test, context


def fixed_split(change):
    rows = synthetic.sentences(80)
    for at, row in enumerate(rows):
        row["split"] = "test" if at >= 180 else "dev" if at >= 150 else "train"
    for row in rows[180:]:
        row["label"] = change(row["label"])
    return rows


@pytest.mark.parametrize("name", [*MODELS, *EXTRAS])
def test_changed_test_labels_leave_predictions_bit_identical(name, request, tmp_path):
    changes, found = [str, lambda label: "heart" if label else "skin;brand new"], []
    for number, change in enumerate(changes):
        rows, folder = fixed_split(change), tmp_path / str(number)
        first, test, context = fitted(name, request, rows, folder, "sentence", document="doc")
        second = first.clone().fit(context, "document")
        found.append([classifier.predict(test) for classifier in (first, second)])
    for one, other in zip(*found, strict=True):
        if name == "fasttext":  # its threads race, so only its decisions repeat
            assert np.mean(one.labels == other.labels) > 0.95
        else:
            assert one.probabilities.tobytes() == other.probabilities.tobytes()
            assert (one.labels == other.labels).all()


@pytest.mark.parametrize("name", [*MODELS, *EXTRAS])
def test_shuffled_labels_give_chance(name, request, tmp_path):
    rows = synthetic.documents(480, ["heart", "lung"])
    labels = [row["label"] for row in rows]
    random.Random(0).shuffle(labels)
    rows = [
        row | {"label": label, "split": "train" if at < 80 else "test"}
        for at, (row, label) in enumerate(zip(rows, labels, strict=True))
    ]
    classifier, test, _ = fitted(name, request, rows, tmp_path, "document")
    scores, wanted = classifier.predict(test).probabilities[:, 1], np.array(labels[80:]) == "lung"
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
        context, test = prepared.fold(f"fold{fold}")
        trained = context.training.labelled.corpus.texts
        assert not {patient_of[own] for own in trained} & {patient_of[own] for own in test.texts}
        seen = {own.lower() for own in context.training.all_text.texts}
        assert len(context.training.unlabelled)
        assert not seen & {own.lower() for own in test.texts}
        tested += test.texts
    assert sorted(tested) == sorted(patient_of)


def test_budgets_are_nested_and_keep_no_other_label(tmp_path):
    path = synthetic.save(fixed_split(str), tmp_path / "data.csv")
    training = prepare(path, tmp_path, document="doc", split="split").fold()[0].training
    small, large = budget_sets(training, [10, 30, 1000], seed=1)
    assert set(small.labelled.corpus.texts) < set(large.labelled.corpus.texts)
    assert (len(small.labelled), len(small.unlabelled), small.given_dev) == (10, 40, None)
    (other,) = budget_sets(training, [10], seed=2)
    assert other.labelled.corpus.texts != small.labelled.corpus.texts
