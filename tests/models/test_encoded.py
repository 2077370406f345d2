"""The members that build on an encoder."""

import json
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest

import fewlabel
from fewlabel import TextClassifier
from fewlabel.core.fitting import FitContext
from fewlabel.models.linear import frozen
from fewlabel.models.stack.features import FeatureCache
from fewlabel.models.stack.lineup import KINDS
from fewlabel.pipeline.memory import build_model
from fewlabel.text.vectors.words import unit_rows
from support import synthetic
from support.commands import run
from support.stages import Prepared, corpus_of, study

DOCUMENTS = synthetic.documents(240)
TEXTS, LABELS = ([row[name] for row in DOCUMENTS] for name in ("text", "label"))
DESCRIBED = {name.upper(): name for name in synthetic.CLASSES}


def problem(rows, size, noise, seed=0):
    random = np.random.default_rng(seed)
    gold, means = (
        np.eye(3, dtype=bool)[random.integers(3, size=rows)],
        random.normal(size=(3, size)),
    )
    vectors = gold @ means + noise * random.normal(size=(rows, size))
    vectors = unit_rows((vectors - vectors.mean(0)).astype(np.float32))
    return frozen.Problem(vectors, gold, np.zeros((3, size), np.float32), False)


@pytest.mark.parametrize("size", [8, 60])
def test_leave_one_out_scores_equal_those_of_refits(size):
    given = problem(25, size, 2)
    given.descriptions[0, 0] = 1
    targets = given.gold.astype(np.float32)
    ridge, means = frozen.RidgeSystem(given.vectors, 0.5), frozen.weighted_prototypes(given, 2)
    for row in range(25):
        rest = np.arange(25) != row
        less = replace(given, vectors=given.vectors[rest], gold=given.gold[rest])
        expected = given.vectors[row] @ frozen.weighted_prototypes(less, 2).weights
        assert means.held_out[row] == pytest.approx(expected, abs=1e-4)

        def solved(kept):
            design = ridge.rows[kept]
            return np.linalg.solve(
                design.T @ design + 0.5 * np.eye(size + 1), design.T @ targets[kept]
            )

        expected = ridge.rows[row] @ solved(rest) - solved(slice(None))[-1]
        assert ridge.solve(targets).held_out[row] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("learner", [frozen.kernel_ridge, frozen.prototypes, frozen.spread_labels])
def test_held_out_scores_of_noise_are_at_chance(learner):
    """With more dimensions than rows, centring alone would give the labels away."""
    noise = problem(150, 600, 1e4)
    solution = learner(noise, *[np.arange(150) % 5] * (learner is frozen.spread_labels))
    assert np.mean(solution.held_out.argmax(1) == noise.gold.argmax(1)) < 0.45


def test_spreading_gains_from_unlabelled_rows():
    whole = problem(900, 100, 4)
    few = replace(whole, gold=whole.gold[:15])
    alone, spread = frozen.prototypes(few), frozen.spread_labels(few, np.arange(15) % 3)
    right = [
        np.mean((whole.vectors @ s.weights).argmax(1) == whole.gold.argmax(1))
        for s in (alone, spread)
    ]
    assert right[1] > right[0] + 0.1


def test_descriptions_classify_with_no_label_and_explain_by_words(encoder_folder, tmp_path):
    folder = shutil.copytree(encoder_folder, tmp_path / "tiny")
    model = TextClassifier(descriptions=DESCRIBED, encoder=folder).fit([], [], unlabelled=TEXTS)
    assert model.score(TEXTS, [label.upper() for label in LABELS]) > 0.9
    assert model.explain(["Voab lungad voak."])[0][0] == "lungad"
    model.save(tmp_path / "model")
    shutil.rmtree(folder)
    assert (
        fewlabel.load(tmp_path / "model").predict_proba(TEXTS) == model.predict_proba(TEXTS)
    ).all()
    card = json.loads((tmp_path / "model/manifest.json").read_text())["encoder"]
    assert (card["name"], card["licence"], card["revision"][:7]) == ("tiny", "cc0-1.0", "sha256:")


@pytest.mark.parametrize("count", [6, 30])
def test_a_described_class_is_predicted_before_it_has_an_example(encoder_folder, count):
    labels = [label if n < count and label != "skin" else None for n, label in enumerate(LABELS)]
    model = TextClassifier(descriptions={"skin": "skin"}, encoder=encoder_folder).fit(TEXTS, labels)
    assert np.mean(model.predict(TEXTS[2::3]) == "skin") > 0.8


def test_labels_overrule_wrong_descriptions(encoder_folder):
    wrong = {"heart": "lung", "lung": "skin", "skin": "heart"}
    model = TextClassifier(descriptions=wrong, encoder=encoder_folder, effort="quick")
    assert model.fit(TEXTS[:30], LABELS[:30], TEXTS[30:]).score(TEXTS, LABELS) > 0.9


@pytest.mark.parametrize("several", [False, True])
def test_fine_tuning_learns_repeats_and_survives_saving(encoder_folder, several, tmp_path):
    """Two classes of filler words, which the frozen members do not get to see here."""
    texts = [f"{word} {other}" for word in synthetic.FILLER[:6] for other in synthetic.FILLER[6:]]
    labels = [
        [f"c{synthetic.FILLER.index(text[:4]) % 2}"] + ["c2"] * (several and "voab" in text)
        for text in texts
    ]
    without = [name for name in KINDS if name not in ("words", "fine-tuned")]
    config = {"family": "stack", "encoder": {"folder": str(encoder_folder)}, "without": without}
    first, second = (TextClassifier(config).fit(texts, labels) for _ in range(2))
    assert (first.predict_proba(texts) == second.predict_proba(texts)).all()
    _, tuned = first.model_.classifiers["document"].members_["document"]
    scores = tuned.scores(FeatureCache(corpus_of(*texts)))
    assert (
        np.mean(
            [f"c{n}" in names for n, names in zip(scores[:, :2].argmax(1), labels, strict=True)]
        )
        > 0.9
    )
    assert max(np.abs(up @ down).max() for up, down in tuned.factors_.values()) > 1e-3
    first.save(tmp_path)
    assert (fewlabel.load(tmp_path).predict_proba(texts) == first.predict_proba(texts)).all()


def test_options_for_an_encoder_are_refused_by_a_model_without_one():
    with pytest.raises(fewlabel.InputError, match="has no encoder"):
        TextClassifier("stack", descriptions=DESCRIBED).fit(TEXTS, LABELS)


def test_without_a_network_the_default_warns_and_fits_the_stack(no_hub):
    code = "import fewlabel; m = fewlabel.TextClassifier().fit(['a b', 'c d'] * 3, [0, 1] * 3)"
    output = run(sys.executable, "-c", f"{code}; print(m.predict(['c d']))", env=no_hub)
    assert "Fitted without an encoder" in output
    assert output.endswith("[1]\n")


def test_the_default_encoders_classify_from_descriptions(hub):
    cases = {
        "intfloat/e5-small-v2": ["The striker scored in the final.", "Shares of the bank fell."],
        "multilingual": ["Der Stürmer traf und gewann das Finale.", "Die Aktien der Bank fielen."],
    }
    for name, texts in cases.items():
        model = TextClassifier(descriptions={"a": "sport", "b": "business"}).fit([], [], texts)
        assert model.predict(texts).tolist() == ["a", "b"]
        assert name in model.model_.encoder["name"]


def test_negation_still_counts_beside_the_encoder(hub, mirror, tmp_path):
    config = study("benchmarks") | {"skip_models": ["fasttext"]}
    prepared = Prepared(config, tmp_path, "openi")
    training = prepared.fold("final")[0].training
    few = replace(training, labelled=training.labelled.take(np.arange(300)))
    few.load_unlabelled = lambda: corpus_of()
    fitted = build_model("stack-encoder", {}, None, "quick").fit(FitContext(few), "document")
    for finding in ("pleural effusion", "focal airspace opacity", "atelectasis"):
        texts = [f"The mediastinum is unremarkable. There is {no}{finding}." for no in ("", "no ")]
        affirmed, negated = fitted.predict(corpus_of(*texts)).probabilities[:, 0]
        assert affirmed > negated + 0.3, finding
