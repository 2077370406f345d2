import numpy as np
import pytest

from fewlabel.metrics import Task
from fewlabel.train.stack.blend import Blend, Cues
from fewlabel.train.stack.shares import class_shares, with_shares
from support import synthetic
from support.stages import Prepared, corpus_of, prepare, study


def test_the_blend_finds_true_weights_and_gives_noise_none():
    draw = np.random.default_rng(0)
    pairs = draw.normal(size=(4000, 3, 3)).astype(np.float32)
    logits = pairs @ [2, 0.5, -0.5]
    gold = (logits + draw.gumbel(size=logits.shape)).argmax(1)[:, None] == np.arange(3)
    cues = Cues(pairs, np.zeros((4000, 0), np.float32))
    blend = Blend(np.ones(3)).fit(Task(list("abc"), False, None, ""), cues, gold)
    assert blend.weights_ == pytest.approx([1.9, 0.5, 0], abs=0.15)


def test_class_shares_keep_real_imbalance_and_drop_that_of_chance():
    def shares(counts):
        return class_shares(np.eye(len(counts), dtype=bool).repeat(counts, 0))

    assert shares([190, 10]) == pytest.approx([0.95, 0.05], abs=0.01)
    assert shares([9, 12, 8, 11]) == pytest.approx([0.25] * 4)
    soft = with_shares(np.random.default_rng(0).normal(size=(500, 2)), np.array([0.9, 0.1]))
    assert soft.mean(0) == pytest.approx([0.9, 0.1], abs=0.005)


def test_members_that_do_not_pay_are_dropped(tmp_path):
    rows = synthetic.documents(240)
    for row in rows:
        row["text"] = f"Voab voad. {row['text']} Voaf voag. Voak voal."
    prepared = prepare(synthetic.save(rows, tmp_path / "data.csv"), tmp_path)
    fitted = prepared.dataset.models["stack"].fit(prepared.fold()[0], "document")
    weights = fitted.choices_["members"]
    assert weights.get("opening of documents", 0) < weights["words of documents"] / 3


def test_sentences_with_the_same_words_are_told_apart_by_their_place(tmp_path):
    rows = [
        {"doc": at, "text": "Voab voad voaf.", "label": role}
        for at in range(60)
        for role in ("aim", "method", "result")
    ]
    for at, row in enumerate(rows):
        row["text"] += f" {synthetic.FILLER[at // 3]}"
    prepared = prepare(synthetic.save(rows, tmp_path / "data.csv"), tmp_path, document="doc")
    bench, test = prepared.fold()
    labels = prepared.dataset.models["stack"].fit(bench, "sentence").predict(test).labels
    assert labels.argmax(1).tolist() == [0, 1, 2] * len(test)


def test_a_finding_and_its_negation_differ_on_open_i(mirror, tmp_path):
    prepared = Prepared(study("benchmarks") | {"skip_models": ["fasttext"]}, tmp_path, "openi")
    fitted = prepared.dataset.models["stack"].fit(prepared.fold("final")[0], "document")
    for finding in (
        "pleural effusion",
        "focal airspace opacity",
        "atelectasis",
        "pneumothorax",
    ):
        texts = [f"The mediastinum is unremarkable. There is {no}{finding}." for no in ("", "no ")]
        labels = fitted.predict(corpus_of(*texts)).labels.argmax(1)
        assert [fitted.task_.classes[at] for at in labels] == ["abnormal", "normal"], finding
