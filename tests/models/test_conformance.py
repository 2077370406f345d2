"""What every family does, on every kind of task."""

import json
import shutil

import numpy as np
import pytest

import fewlabel
from fewlabel.core import metrics, registry
from fewlabel.ingest.dataset.clinical import Cleaning
from fewlabel.models.evidence import find_evidence
from fewlabel.models.saved.folder import save_model
from fewlabel.models.saved.model import fit_model
from support import synthetic
from support.stages import EXTRAS, MODELS, SMALL, config_for, corpus_of, prepare

pytestmark = pytest.mark.xdist_group("models")

TASKS = {
    "binary": (lambda: synthetic.documents(120, ["heart", "lung"]), {"positive": "lung"}),
    "multi-class": (lambda: synthetic.documents(150), {}),
    "sentences": (lambda: synthetic.sentences(120), {"document": "doc"}),
}
ODD_TEXTS = ["", " ... ", "unknown words only", "心臓 ❤", "Heartab " * 3000]


@pytest.fixture(scope="module", params=TASKS)
def task(request, tmp_path_factory):
    folder, (make, options) = tmp_path_factory.mktemp("task"), TASKS[request.param]
    prepared = prepare(synthetic.save(make(), folder / "data.csv"), folder, **options)
    return prepared.dataset.models, prepared.fold()[0], prepared.fold("final")[0].training.labelled


def check(name, classifier, context, everything, folder):
    model = fit_model(name, classifier, context, {}, Cleaning())
    seen = set(context.training.labelled.corpus.texts)
    test = everything.take(np.flatnonzero([own not in seen for own in everything.corpus.texts]))
    for level, fitted in model.classifiers.items():
        prediction = fitted.predict(test.corpus)
        # Labels that share sentences put each of these few words into every class's list.
        blind = name == "distance" and fitted.task_.multi_label
        assert metrics.score(fitted.task_, test.targets[level], prediction) > 60 or blind
        assert ((prediction.probabilities >= 0) & (prediction.probabilities <= 1)).all()
        if not fitted.task_.multi_label:
            assert prediction.probabilities.sum(1) == pytest.approx(1)
            assert (prediction.labels.sum(1) == 1).all()
        evidence = find_evidence(fitted, test.corpus, prediction)
        telling = [
            any(label in " ".join(items).lower() for label in np.array(model.classes_)[flags])
            for items, flags in zip(evidence, prediction.labels, strict=True)
            if flags.any()
        ]
        assert np.mean(telling) > 0.7 or blind or (name, level) == ("encoder-svm", "sentence")
        odd = corpus_of(*ODD_TEXTS)
        assert len(find_evidence(fitted, odd, fitted.predict(odd))) == odd.size(level)

    texts = [*test.corpus.texts[:10], *ODD_TEXTS]
    together = model.predict_proba(texts)
    alone = np.vstack([model.predict_proba([text]) for text in texts])
    assert np.abs(together - alone).max() < 1e-5
    assert model.predict(["", "..."]) == [[], []]

    save_model(model, folder / "first")
    moved = fewlabel.load(shutil.move(folder / "first", folder / "some other place"))
    assert (moved.predict_proba(texts) == together).all()
    assert (
        json.loads((folder / "some other place/manifest.json").read_text())["format_version"] == 4
    )


@pytest.mark.parametrize("name", MODELS)
def test_learns_explains_and_survives_a_move(name, task, tmp_path):
    models, context, everything = task
    check(name, models[name], context, everything, tmp_path)


@pytest.mark.parametrize("name", EXTRAS)
def test_families_with_extras(name, request, tmp_path):
    path = synthetic.save(synthetic.sentences(80), tmp_path / "data.csv")
    prepared = prepare(path, tmp_path, [name], config_for(name, request), document="doc")
    everything = prepared.fold("final")[0].training.labelled
    check(name, prepared.dataset.models[name], prepared.fold()[0], everything, tmp_path)


def test_no_family_is_left_out():
    small = {own["family"] for own in SMALL["models"].values() if "family" in own}
    named = {"svm", "stack", "multilevel", "fasttext", "encoder", "handcrafted", "student"}
    assert small | named == set(registry.FAMILIES)


@pytest.mark.parametrize("name", ["bow-svm", "tfidf-svm", "nbow-gm", "multilevel", "stack"])
@pytest.mark.parametrize("count", [6, 30])
def test_very_few_labels_with_a_class_of_one(name, count, tmp_path):
    rows = synthetic.documents(count, ["heart", "lung"])
    rows[0]["label"], rows[1]["text"] = "rare", ""
    prepared = prepare(synthetic.save(rows, tmp_path / "data.csv"), tmp_path, [name])
    for fold in ("fold0", "fold1"):
        context, test = prepared.fold(fold)
        prediction = prepared.dataset.models[name].clone().fit(context, "document").predict(test)
        assert prediction.probabilities.sum(1) == pytest.approx(1)
