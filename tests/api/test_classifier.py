import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.preprocessing import MultiLabelBinarizer

import fewlabel
from fewlabel import InputError, TextClassifier
from fewlabel.cli import main
from fewlabel.models.stack import topics
from support import synthetic
from support.commands import rows
from support.stages import corpus_of, prepare

DOCUMENTS = synthetic.documents(90)
TEXTS, LABELS = ([row[name] for row in DOCUMENTS] for name in ("text", "label"))
SEVERAL = synthetic.sentences(45)
SENTENCES = [row["text"] for row in SEVERAL]
LISTS = [row["label"].split(";") if row["label"] else [] for row in SEVERAL]


def test_cross_validation_in_two_processes():
    model = TextClassifier("stack")
    scores = cross_val_score(model, TEXTS, LABELS, cv=3, n_jobs=2, scoring="roc_auc_ovr")
    assert scores.min() > 0.95
    assert cross_val_score(model, SENTENCES, LISTS, cv=KFold(3), n_jobs=2).min() > 0.8


def test_a_grid_search_over_models_on_an_indicator_matrix():
    useless = {"family": "svm", "penalty": ["l1"], "c": [1e-6]}
    search = GridSearchCV(TextClassifier(), {"model": [useless, "tfidf-svm"]}, cv=2)
    matrix = MultiLabelBinarizer().fit_transform(LISTS)
    assert search.fit(SENTENCES, matrix).best_params_ == {"model": "tfidf-svm"}
    assert (search.predict(SENTENCES) == matrix).all()


def test_labels_come_back_as_they_were_given():
    numbers = np.array([{"heart": 10, "lung": 2, "skin": 1}[label] for label in LABELS])
    model = TextClassifier("bow-svm").fit(np.array(TEXTS), numbers)
    assert model.classes_.tolist() == [1, 2, 10]
    assert model.predict(TEXTS).tolist() == numbers.tolist()
    assert model.classes_[model.predict_proba(TEXTS).argmax(1)].tolist() == numbers.tolist()
    assert (model.predict([]).shape, model.predict([""]).shape) == ((0,), (1,))
    assert "heartab" in model.explain(["Voab heartab voad."])[0]
    lists = clone(model).fit(TEXTS, [[label] for label in LABELS])
    assert lists.predict([TEXTS[0], ""]) == [["heart"], []]
    assert pickle.loads(pickle.dumps(lists)).score(TEXTS[:2], [["heart"], ["skin"]]) == 0.5


def test_it_gives_what_the_workflow_gives(tmp_path):
    prepared = prepare(synthetic.save(DOCUMENTS, tmp_path / "data.csv"), tmp_path, ["stack"])
    fitted = prepared.dataset.models["stack"].fit(prepared.fold("final")[0], "document")
    new = ["Voab heartab lungad.", "Skinab voad lungab."]
    found = TextClassifier("stack").fit(TEXTS, LABELS).predict_proba(new)
    assert found == pytest.approx(fitted.predict(corpus_of(*new)).probabilities, abs=1e-3)


def test_a_refit_with_more_labels_reuses_lsa_and_equals_a_fresh_fit():
    model = TextClassifier("stack").fit(TEXTS, LABELS[:20] + [None] * 70)
    (space,) = topics._last.values()
    refit = model.fit(TEXTS[:30], LABELS[:30], unlabelled=TEXTS[30:]).predict_proba(TEXTS)
    assert next(iter(topics._last.values())) is space
    topics._last.clear()
    assert (model.fit(TEXTS, LABELS[:30] + [None] * 60).predict_proba(TEXTS) == refit).all()


def test_a_saved_estimator_serves_the_command_line(tmp_path):
    path = synthetic.save(DOCUMENTS, tmp_path / "data.csv")
    table = fewlabel.read(path)
    model = TextClassifier("stack").fit(table, table["labels"], groups=np.arange(90) // 2)
    model.save(tmp_path / "model")
    out = tmp_path / "out.parquet"
    assert main(["predict", str(tmp_path / "model"), str(path), "--out", str(out)]) == 0
    assert [row["labels"] for row in rows(out)] == model.predict(TEXTS) == list(table["labels"])


@pytest.mark.parametrize(
    ("model", "labels", "message"),
    [
        ("stak", LABELS, "Did you mean `stack`"),
        ({"family": "svm", "ngram": [1]}, LABELS, "Did you mean `ngrams`"),
        ("stack", LABELS[1:], "90 texts and 89 labels"),
        ("stack", ["a"] * 90, "two classes"),
        ("stack", ["a", 1] * 45, "mix text and numbers"),
    ],
)
def test_bad_arguments_are_named(model, labels, message):
    estimator = TextClassifier(model)
    with pytest.raises(InputError, match=message):
        estimator.fit(TEXTS, labels)
    with pytest.raises(NotFittedError):
        estimator.predict(TEXTS)
