"""The live model, as a project uses it."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from fewlabel.core.errors import InputError
from fewlabel.core.labels import indicator
from fewlabel.core.metrics import Task
from fewlabel.models.calibration import Calibrator
from fewlabel.models.live import classifying, screening
from fewlabel.models.live.best_word import BestWord
from fewlabel.models.live.learner import Examples, Learner, Pool
from support import synthetic
from support.findings import FINDINGS, reports

TEXTS, LABELS = reports(400)
GOLD, ALL = indicator(LABELS, list(FINDINGS)), np.arange(400)
POOL = Pool(TEXTS)
RECORDS = [f"{row['title']}\n\n{row['abstract']}" for row in synthetic.screening(200, 10)]
DECISIONS = {n: ("exclude" if n % 10 else "include",) for n in range(60)}


def findings(count=0, **known):
    labelled = dict(enumerate(LABELS[:count]))
    return Examples(dict.fromkeys(FINDINGS, ""), None, True, 0, labelled, **known)


def review(labelled, criteria=""):
    return Examples({"include": criteria, "exclude": ""}, "include", False, 0, labelled)


def f1(examples, pool=POOL, gold=GOLD):
    learner = Learner(pool)
    flags = learner.decide(examples, learner.scores(examples, ALL))
    return 2 * (flags & gold).sum(0) / (flags.sum(0) + gold.sum(0))


def test_names_find_several_labels_with_no_label_and_keywords_find_the_rest():
    effusion, nodule, fracture = f1(findings())
    assert (0.7 < effusion < 0.9, nodule, fracture) == (True, 1, 1)
    with_keyword = findings(keywords={"effusion": ["fluid"]})
    assert f1(with_keyword).tolist() == [1, 1, 1]
    record = next(n for n in ALL if "fluid" in TEXTS[n] and len(LABELS[n]) == 1)
    assert Learner(POOL).evidence(with_keyword, record)[0] == "fluid"


def test_labels_overrule_a_misleading_keyword_and_keep_the_name():
    misled = {"nodule": ["catheter"]}
    assert f1(findings(keywords=misled))[1] < 0.6
    assert f1(findings(80, keywords=misled))[1] > 0.9


def test_a_nameless_class_with_two_examples_gets_a_usable_cut_off():
    two = np.flatnonzero(GOLD[:, 2])[:2]
    known = [*two, *np.flatnonzero(~GOLD[:, 2])[:60]]
    labelled = {n: tuple(np.array(["a", "b", "c"])[GOLD[n]]) for n in known}
    examples = Examples(dict.fromkeys("abc", ""), None, True, 0, labelled)
    assert f1(examples)[2] > 0.8


def test_a_class_that_is_never_likelier_than_not_gets_a_cut_off_below_a_half():
    probabilities = np.full((200, 2), 0.01)
    probabilities[:10, 0], probabilities[:100, 1] = 0.4, 0.95
    logits = np.log(probabilities / (1 - probabilities))
    calibrator = Calibrator().fit_unlabelled(Task(["a", "b"], True, None, ""), logits)
    assert (calibrator.predict(logits).labels == (probabilities > 0.1)).all()
    assert calibrator.thresholds_[0] < 0.3 < 0.45 < calibrator.thresholds_[1]


def test_a_short_description_stands_in_for_a_name_that_says_nothing():
    numbered = Examples(dict(zip("123", FINDINGS, strict=True)), None, True, 0, {})
    assert f1(numbered).tolist() == f1(findings()).tolist()


def test_choosing_seeks_out_the_rare_class():
    learner, examples = Learner(POOL), findings()
    for _ in range(4):
        chosen = learner.choose(examples, np.setdiff1d(ALL, examples.records), 10)
        assert len({record for record, _ in chosen}) == 10
        examples.labelled |= {record: LABELS[record] for record, _ in chosen}
    assert examples.gold[:, 2].mean() > 3 * GOLD[:, 2].mean()
    everything = learner.choose(examples, ALL[40:], 1000)
    assert sorted(record for record, _ in everything) == ALL[40:].tolist()


def test_suggested_keywords_are_those_that_the_terms_miss():
    learner = Learner(POOL)
    suggested = learner.suggest_keywords(findings(100))
    assert suggested == {"effusion": ["fluid"], "nodule": [], "fracture": []}
    assert not any(learner.suggest_keywords(findings(100, keywords=suggested)).values())
    assert not any(learner.suggest_keywords(findings()).values())


@pytest.mark.parametrize("count", [10, 40])
def test_there_is_a_score_from_ten_random_records_on(count):
    learner, examples = Learner(POOL), findings(count)
    assert learner.estimate(examples, range(9)) is None
    found = learner.estimate(examples, range(10))
    held_out = learner.decide(examples, learner.held_out_probabilities(examples))
    assert found["records"] == 10
    assert found["accuracy"] == pytest.approx(
        (held_out == GOLD[:count]).all(1)[:10].mean(), abs=0.11
    )
    assert found["ci_low"] < found["accuracy"] <= found["ci_high"]


def test_a_records_own_label_does_not_move_its_held_out_probability():
    learner, examples = Learner(POOL), findings(30)
    before = learner.held_out_probabilities(examples)
    examples.labelled[7] = ("fracture", "nodule")
    after = learner.held_out_probabilities(examples)
    assert (after[7] == before[7]).all()
    assert (after[8] != before[8]).any()


def test_leave_one_out_scores_equal_those_of_refits():
    fitter = classifying.ClassFitter(POOL, findings())
    model, rows, targets = fitter.fit(ALL[:20], GOLD[:20]), fitter.rows[ALL[:20]], GOLD[:20] - 0.2
    ridge, guesses = model._fit_ridge(rows, targets), fitter.unlabelled.lifts_
    best = BestWord().fit(rows.words, targets, guesses).held_out(rows.words, targets)
    for row in range(20):
        rest, alone = np.delete(ALL[:20], row), rows[np.array([row])]
        model._fit_ridge(rows[rest], targets[rest])
        assert model.ridge_.scores(alone)[0] == pytest.approx(ridge[row], abs=1e-4)
        refitted = BestWord().fit(rows[rest].words, targets[rest], guesses)
        assert refitted.scores(alone.words)[0] == pytest.approx(best[row], abs=1e-4)


def test_kept_work_is_dropped_when_anything_changes():
    vectors = np.random.default_rng(0).normal(size=(400, 8)).astype(np.float32) / 3
    examples, kept = findings(20), Learner(POOL)
    for change in (
        {"keywords": {"effusion": ["fluid"]}},
        {"vectors": vectors},
        {"directions": vectors[:3]},
        {"classes": dict.fromkeys(FINDINGS, "catheter")},
        {"labelled": examples.labelled | {3: ("fracture",)}},
    ):
        before, examples = kept.probabilities(examples, ALL), replace(examples, **change)
        assert (kept.probabilities(examples, ALL) != before).any()
        assert (
            kept.probabilities(examples, ALL) == Learner(POOL).probabilities(examples, ALL)
        ).all()


def test_a_parent_is_predicted_alone_only_once_people_use_it_alone():
    rows = synthetic.documents(150)
    pool, truth = Pool([row["text"] for row in rows]), [row["label"] for row in rows]
    parents = {"chest > heart": "chest", "chest > lung": "chest"}
    classes = dict.fromkeys(["chest", *parents, "skin"], "")

    def predicted(names):
        labelled = {n: (names.get(label, label),) for n, label in enumerate(truth[:24])}
        examples, learner = Examples(classes, None, False, 0, labelled, {}, parents), Learner(pool)
        probabilities = learner.probabilities(examples, np.arange(24, 150))
        assert probabilities.sum(1) == pytest.approx(1)
        given = np.array(list(classes))[learner.decide(examples, probabilities).argmax(1)]
        return np.mean(given == [names.get(label, label) for label in truth[24:]])

    assert predicted({"heart": "chest > heart", "lung": "chest > lung"}) > 0.9
    assert predicted({"heart": "chest", "lung": "chest"}) > 0.9


def test_levels_are_declared_and_never_guessed_from_a_name():
    examples = Examples(dict.fromkeys(["age", "age > 65", "b"], ""), None, False, 0, {})
    assert not examples.codebook.has_children.any()
    declared = replace(examples, parents={"age > 65": "age"}).codebook
    assert declared.has_children.tolist() == [True, False, False]
    with pytest.raises(InputError, match="under itself"):
        _ = replace(examples, parents={"age": "b", "b": "age"}).codebook


@pytest.mark.parametrize("texts", [[""], ["...", "心臓"], ["yes no"] * 3])
def test_a_tiny_or_wordless_pool_gives_probabilities(texts):
    kinds = [(None, False), (None, True), ("yes", False)]
    for (positive, several), labelled in product(kinds, [{}, {0: ("yes",)}]):
        examples = Examples({"yes": "", "no": ""}, positive, several, 0, labelled)
        learner, records = Learner(Pool(texts)), np.arange(len(texts))
        assert (learner.scores(examples, records) is None) == (not labelled)
        probabilities = learner.probabilities(examples, records)
        assert ((probabilities > 0) & (probabilities < 1)).all()
        assert learner.probabilities(examples, records[:0]).shape == (0, 2)
        assert learner.held_out_probabilities(examples).shape == (len(labelled), 2)
        assert len(learner.choose(examples, records, 5)) == len(texts)
        assert set(learner.evidence(examples, 0)) <= {"yes", "no"}
        assert not any(learner.suggest_keywords(examples).values())


def test_screening_probabilities_keep_the_order_and_add_up_to_the_relevant_records():
    learner, examples, unread = Learner(Pool(RECORDS)), review(DECISIONS), np.arange(60, 200)
    probabilities = learner.probabilities(examples, unread)[:, 0]
    assert (probabilities.argsort() == learner.scores(examples, unread)[:, 0].argsort()).all()
    assert probabilities.sum() == pytest.approx(14, abs=5)
    held_out = learner.held_out_probabilities(examples)[:, 0]
    assert held_out[::10].mean() > 5 * np.delete(held_out, slice(0, None, 10)).mean()


def test_keywords_rank_before_any_decision():
    examples = replace(review({}), keywords={"include": synthetic.TELLING["heart"]})
    chosen = Learner(Pool(RECORDS)).choose(examples, np.arange(200), 10)
    assert {(record % 10, why) for record, why in chosen} == {(0, "ranked")}


def test_the_kept_kernel_gives_a_fresh_fits_scores_also_when_it_is_full(monkeypatch):
    monkeypatch.setattr(screening, "MAX_DECISIONS", 20)
    kept, unread = Learner(pool := Pool(RECORDS)), np.arange(60, 200)
    for count in range(2, 61):
        found = kept.scores(review(dict(list(DECISIONS.items())[:count])), unread)
    assert found == pytest.approx(Learner(pool).scores(review(DECISIONS), unread), abs=1e-4)
    assert np.mean(np.argsort(-found[:, 0])[:6] % 10 == 0) > 0.5
