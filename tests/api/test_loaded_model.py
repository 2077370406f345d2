"""A model in Python says all that the command line does."""

import warnings

import pytest

import fewlabel
from fewlabel import InputError, TextClassifier
from fewlabel.cli import main
from support import synthetic
from support.commands import rows

DOCUMENTS = synthetic.documents(90)
TEXTS, LABELS = ([row[name] for row in DOCUMENTS] for name in ("text", "label"))
GERMAN = "Die Regierung hat am Montag ein neues Gesetz beschlossen."


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    TextClassifier("tfidf-svm", target_recall=0.8).fit(TEXTS, LABELS).save(folder)
    return folder


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("thresholds", [False, True])
def test_it_agrees_with_the_command_line(folder, tmp_path, thresholds):
    texts, model = [*TEXTS[:5], "Voab heartab lungab.", GERMAN, ""], fewlabel.load(folder)
    path = synthetic.save([{"id": n, "text": t} for n, t in enumerate(texts)], tmp_path / "a.csv")
    out, flag = tmp_path / "out.parquet", ["--thresholds"] * thresholds
    assert main(["predict", str(folder), str(path), "--out", str(out), *flag]) == 0
    written = rows(out)
    assert model.predict(texts, thresholds) == [row["labels"] for row in written]
    assert model.explain(texts, thresholds) == [row["evidence"] for row in written]
    assert model.flags(texts) == [row["flag"] for row in written]
    assert model.flags(texts)[-3:] == [None, "unknown words", "no text"]


def test_only_unlike_text_gets_a_warning(folder):
    with warnings.catch_warnings(action="error"):
        model = fewlabel.load(folder)
        model.predict(TEXTS)
    for method in (model.predict, model.predict_proba):
        with pytest.warns(UserWarning, match="training text") as caught:
            method([GERMAN] * 20)
        assert "unlike the training text" in str(caught[0].message)
        assert caught[0].filename == __file__


def test_thresholds_follow_the_target_and_count_a_group_once(folder):
    def threshold(model):
        return model.operating_points["document"].by_label["heart"]

    alone = threshold(fewlabel.load(folder))
    assert (alone.measure, alone.target) == ("recall", 0.8)
    assert alone.value is not None
    model = TextClassifier("tfidf-svm", target_recall=0.8)
    model.fit(TEXTS, LABELS, groups=[number // 18 for number in range(90)])
    assert threshold(model.model_).value is None
    assert model.predict(TEXTS[:1], thresholds=True) == [LABELS[:1]]
    with pytest.raises(InputError, match="`target_recall` cannot be 95"):
        TextClassifier(target_recall=95).fit(TEXTS, LABELS)
