import numpy as np
import pytest

from fewlabel.core.metrics import Task
from fewlabel.models.class_sizes import class_shares, with_shares
from fewlabel.models.curve import budget_contexts
from fewlabel.models.stack.blend import Blend, MetaFeatures, PairNetwork
from fewlabel.models.stack.features import Topics
from fewlabel.models.stack.members import Member, Svm
from support import synthetic
from support.stages import Prepared, corpus_of, prepare, study


def test_the_blend_finds_true_weights_and_gives_noise_none():
    draw = np.random.default_rng(0)
    pairs = draw.normal(size=(4000, 3, 3)).astype(np.float32)
    logits = pairs @ [2, 0.5, -0.5]
    gold = (logits + draw.gumbel(size=logits.shape)).argmax(1)[:, None] == np.arange(3)
    meta = MetaFeatures(pairs, np.zeros((4000, 0), np.float32))
    blend = Blend(np.ones(3)).fit(Task(list("abc"), False, None, ""), meta, gold)
    assert blend.weights_ == pytest.approx([1.9, 0.5, 0], abs=0.15)


def test_class_shares_keep_real_imbalance_and_drop_that_of_chance():
    def shares(counts):
        return class_shares(np.eye(len(counts), dtype=bool).repeat(counts, 0))

    assert shares([190, 10]) == pytest.approx([0.95, 0.05], abs=0.01)
    assert shares([9, 12, 8, 11]) == pytest.approx([0.25] * 4)
    soft = with_shares(np.random.default_rng(0).normal(size=(500, 2)), np.array([0.9, 0.1]))
    assert soft.mean(0) == pytest.approx([0.9, 0.1], abs=0.005)


def test_the_network_learns_an_interaction_that_the_blend_cannot():
    pairs = np.random.default_rng(0).normal(size=(3000, 2, 2)).astype(np.float32)
    gold, meta = pairs.prod(2) > 0, MetaFeatures(pairs, np.zeros((3000, 0), np.float32))
    network = PairNetwork().fit(meta[:2000], gold[:2000], seed=0)
    blend = Blend(np.ones(2)).fit(Task(list("ab"), True, None, ""), meta[:2000], gold[:2000])
    right = [np.mean((one.logits(meta) > 0)[2000:] == gold[2000:]) for one in (network, blend)]
    assert right[0] > 0.9 > 0.6 > right[1]


def test_a_stack_with_many_sentence_labels_predicts_with_its_networks(tmp_path):
    path = synthetic.save(synthetic.sentences(360), tmp_path / "data.csv")
    prepared = prepare(path, tmp_path, document="doc", folds=10)
    context, test = prepared.fold()
    fitted = prepared.dataset.models["stack"].fit(context, "sentence")
    assert len(fitted.networks_) == 3
    with_networks, fitted.networks_ = fitted.predict(test), []
    truth = [
        [name in text.lower() for name in synthetic.CLASSES] for text in test.row_texts("sentence")
    ]
    assert with_networks.labels.tolist() == truth
    assert (with_networks.probabilities != fitted.predict(test).probabilities).all()


@pytest.fixture
def fitted_members(monkeypatch):
    names, cross_fit = [], Member.cross_fit
    monkeypatch.setattr(
        Member, "cross_fit", lambda self, data: names.append(self.name) or cross_fit(self, data)
    )
    return names


def test_a_member_that_misleads_out_of_fold_is_dropped(tmp_path, monkeypatch):
    """Its weight starts at the prior, so only the blend's fit can remove it."""
    learn = Svm.learn

    def misleading(self, data):
        scores = learn(self, data)
        return -data.gold.astype(np.float32) if self.name == "subwords" else scores

    monkeypatch.setattr(Svm, "learn", misleading)
    rows = synthetic.documents(900, ["heart", "lung"])
    for row in rows[::3]:
        row["text"] = f"Voab {row['id']}."
    prepared = prepare(synthetic.save(rows, tmp_path / "data.csv"), tmp_path)
    stack = prepared.dataset.models["stack"]
    without = ("keywords", "phrases", "topics", "opening", "closing")
    fitted = stack.clone(without=without).fit(prepared.fold()[0], "document")
    assert list(fitted.choices_["members"]) == ["words of documents"]


def test_what_without_names_is_never_fitted_and_the_rest_only_once(tmp_path, fitted_members):
    prepared = prepare(synthetic.save(synthetic.documents(60), tmp_path / "data.csv"), tmp_path)
    stack, context = prepared.dataset.models["stack"], prepared.fold()[0]
    stack.clone(without=("topics", "subwords")).fit(context, "document")
    assert fitted_members == ["words", "keywords", "phrases", "bayes", "opening", "closing"]
    stack.fit(context, "document")
    assert fitted_members[6:] == ["subwords", "topics", "topics"]


def test_lsa_is_fitted_once_for_all_budgets_and_never_on_test_text(tmp_path, monkeypatch):
    seen, fit = [], Topics.fit
    monkeypatch.setattr(
        Topics, "fit", lambda self, cache, level: seen.append(cache) or fit(self, cache, level)
    )
    rows = synthetic.documents(80, seed=5)
    prepared = prepare(synthetic.save(rows, tmp_path / "data.csv"), tmp_path)
    context, test = prepared.fold()
    for budget in budget_contexts(context, [15, 30], seed=0):
        prepared.dataset.models["stack"].clone().fit(budget, "document")
    assert len(seen) == 2  # of words, and of words and pairs
    assert set(seen[0].corpus.texts) == {row["text"] for row in rows} - set(test.texts)


def test_sentences_with_the_same_words_are_told_apart_by_their_place(tmp_path):
    rows = [
        {"doc": at, "text": "Voab voad voaf.", "label": role}
        for at in range(60)
        for role in ("aim", "method", "result")
    ]
    for at, row in enumerate(rows):
        row["text"] += f" {synthetic.FILLER[at // 3]}"
    prepared = prepare(synthetic.save(rows, tmp_path / "data.csv"), tmp_path, document="doc")
    context, test = prepared.fold()
    labels = prepared.dataset.models["stack"].fit(context, "sentence").predict(test).labels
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
