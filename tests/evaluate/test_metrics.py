import numpy as np
import pytest
from sklearn import metrics as reference

from fewlabel.core.metrics import Prediction, Task, ranking_scores, weighted_scores
from fewlabel.core.stratify import stratified_folds
from fewlabel.evaluate.bootstrap import Bootstrap, interval
from fewlabel.evaluate.reproduction import claims
from fewlabel.evaluate.study import Study
from fewlabel.models.calibration import Calibrator, sigmoid
from fewlabel.models.optimism import optimism

DRAW = np.random.default_rng(0)
WEIGHTS = DRAW.integers(0, 4, (1, 200)).astype(np.float32)


def test_multi_label_scores_agree_with_scikit_learn():
    gold, probabilities = DRAW.random((200, 4)) < 0.3, DRAW.random((200, 4))
    prediction = Prediction(probabilities, probabilities + gold / 3 > 0.6)
    found = weighted_scores(Task(list("abcd"), True, None, ""), gold, prediction, WEIGHTS)
    for name in ("micro_precision", "micro_recall", "micro_f1", "macro_f1"):
        average, kind = name.split("_")
        score = getattr(reference, f"{kind}_score")
        expected = score(gold, prediction.labels, average=average, sample_weight=WEIGHTS[0])
        assert found[name] == pytest.approx(100 * expected)


def test_ranking_scores_with_ties_agree_with_scikit_learn():
    wanted = DRAW.random(200) < 0.2
    scores = (DRAW.random(200) + wanted / 2).round(1)
    found = ranking_scores(wanted, scores, WEIGHTS)
    for name in ("average_precision", "roc_auc"):
        expected = getattr(reference, f"{name}_score")(wanted, scores, sample_weight=WEIGHTS[0])
        assert found[name] == pytest.approx(100 * expected)


def test_work_saved_when_the_nineteenth_of_twenty_is_found_at_30_percent():
    wanted = np.isin(np.arange(100), [*range(18), 29, 99])
    found = ranking_scores(wanted, -np.arange(100), np.ones((1, 100)))
    assert found["work_saved_95"] == pytest.approx(65)


def test_the_bootstrap_draws_documents_and_not_their_sentences():
    right = np.repeat(np.arange(100) % 2, 9)
    bootstrap = Bootstrap(np.repeat(np.arange(100), 9), 1000, 0)
    found = interval(bootstrap.apply(lambda weights: {"mean": weights @ right / 9})["mean"])
    assert found == pytest.approx({"ci_low": 40, "ci_high": 60}, abs=1.5)


def test_claims_are_judged_in_pairs():
    noise = DRAW.normal(0, 5, 500)
    leads = {"base": 0, "steady": 1, "worse": -1, "jumpy": DRAW.normal(0, 1, 500)}
    resamples = [
        {"dataset": "d", "level": "document", "model": model, "metric": "m", "scores": noise + lead}
        for model, lead in leads.items()
    ]
    claim = {"claim": "c", "pairs": [["steady|worse|jumpy", "base"]]}
    study = Study(paper="p", published="", metric="m", claims=[claim])
    assert [row["verdict"] for row in claims(study, resamples)] == ["held", "reversed", "not shown"]
    marked = study.model_copy(update={"departures": {"worse": "It was stopped early."}})
    assert [row["verdict"] for row in claims(marked, resamples)] == ["held", "not shown"]


def test_calibration_recovers_true_probabilities():
    scores = DRAW.normal(-1, 1, (5000, 3))
    truth = sigmoid(2.5 * scores + 0.5)
    calibrator = Calibrator().fit(
        Task(list("abc"), True, None, ""), scores, DRAW.random((5000, 3)) < truth
    )
    assert np.abs(calibrator.probabilities(scores) - truth).mean() < 0.015


def test_folds_spread_a_rare_label_evenly():
    flags = np.column_stack([np.arange(200) % 2 == 0, np.arange(200) < 8])
    folds = stratified_folds(flags, np.arange(200), 4, 0)
    assert np.bincount(folds[flags[:, 1]]).tolist() == [2, 2, 2, 2]
    assert np.ptp(np.bincount(folds)) <= 2


def test_the_best_of_many_guesses_loses_its_lead_and_a_real_winner_keeps_it():
    draw, task = np.random.default_rng(0), Task(["a", "b"], False, None, "accuracy")
    gold = np.eye(2, dtype=bool)[draw.integers(2, size=200)]
    guesses = list(draw.normal(size=(30, 200, 2)))
    scores = [100 * np.mean(own.argmax(1) == gold.argmax(1)) for own in guesses]
    assert max(scores) > 55
    assert max(scores) - optimism(task, gold, guesses[np.argmax(scores)], guesses) < 54
    assert optimism(task, gold, gold * 1.0, [*guesses, gold * 1.0]) == 0
