"""scikit-learn's conventions, and its own checks of them."""

import inspect

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.utils import estimator_checks

import fewlabel
from fewlabel import InputError, TextClassifier
from support import synthetic

DOCUMENTS = synthetic.documents(60)
TEXTS, LABELS = ([row[name] for row in DOCUMENTS] for name in ("text", "label"))


def spelled(table):
    """Each row of numbers as a text, with words for each column's value, coarse and fine."""

    if sparse.issparse(table):  # for the classifier to refuse
        return table

    def word(*numbers):
        return "x".join("".join(chr(98 + int(d)) for d in str(number)) for number in numbers)

    return [
        " ".join(
            word(column, fineness, int(np.floor(value * fineness)) % 1000)
            for column, value in enumerate(row)
            for fineness in (1, 2)
        )
        for row in np.asarray(table, float)
    ]


class OnNumbers(TextClassifier):
    """The checks make tables of numbers, and skip an estimator that takes only strings."""

    def fit(self, X, y):
        return super().fit(spelled(X), y)

    def predict(self, X):
        return super().predict(spelled(X))

    def predict_proba(self, X):
        return super().predict_proba(spelled(X))

    def score(self, X, y):
        return super().score(spelled(X), y)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        # `no_validation` leaves out the checks of the numbers, which would test only `spelled`.
        tags.input_tags.two_d_array = tags.no_validation = True
        return tags


@pytest.mark.filterwarnings("ignore::UserWarning")
@estimator_checks.parametrize_with_checks([OnNumbers("bow-svm")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_x_and_y_are_the_names_and_the_earlier_ones_still_work():
    new, old = TextClassifier("bow-svm"), TextClassifier("bow-svm")
    new.fit(X=TEXTS, y=LABELS), old.fit(texts=TEXTS, labels=LABELS)
    assert (new.predict_proba(X=TEXTS) == old.predict_proba(texts=TEXTS)).all()
    assert old.score(texts=TEXTS, labels=old.predict(texts=TEXTS)) == 1
    routing = new.get_metadata_routing()
    assert set(routing.fit.requests) == {"groups", "unlabelled"}
    assert set(routing.score.requests) == {"sample_weight"}
    assert "texts" not in inspect.signature(new.predict).parameters
    with pytest.raises(TypeError, match="multiple values"):
        new.predict(X=TEXTS, texts=TEXTS)


def test_a_table_of_one_column_is_read_whatever_it_is_called(tmp_path):
    table = pd.DataFrame({"body": TEXTS, "label": LABELS})
    model = TextClassifier("bow-svm").fit(table[["body"]], table["label"], unlabelled=table)
    model.save(tmp_path)
    assert model.predict(table[["body"]].to_numpy()).tolist() == LABELS
    assert fewlabel.load(tmp_path).predict(table) == [[label] for label in LABELS]
    with pytest.raises(InputError, match="no column 'text'"):
        model.fit(table, LABELS)


@pytest.mark.parametrize(
    "labels",
    [
        np.array([{"heart": 10, "lung": 2, "skin": 1}[label] for label in LABELS]),
        [label == "heart" for label in LABELS],
        [[7, 8] if label == "heart" else [8] if label == "lung" else [] for label in LABELS],
    ],
)
def test_labels_come_back_as_fitted_after_saving_if_asked(labels, tmp_path):
    model = TextClassifier("bow-svm").fit(TEXTS, labels)
    model.save(tmp_path)
    loaded = fewlabel.load(tmp_path)
    assert repr(loaded.predict([*TEXTS, ""], as_fitted=True)) == repr(model.predict([*TEXTS, ""]))
    assert {type(label) for row in loaded.predict(TEXTS) for label in row} == {str}


def test_a_blank_is_no_class_and_a_measurement_is_refused():
    model = TextClassifier("bow-svm")
    assert model.fit(TEXTS, ["", " ", *LABELS[2:]]).classes_.tolist() == ["heart", "lung", "skin"]
    assert model.fit(TEXTS, [["a"], [""], ["b", ""]] * 20).classes_.tolist() == ["a", "b"]
    assert model.fit(TEXTS, [0.0, 1.0, np.nan] * 20).classes_.tolist() == [0, 1]
    with pytest.raises(InputError, match=r"continuous\. 0\.5 is"):
        model.fit(TEXTS, [0.0, 0.5] * 30)
