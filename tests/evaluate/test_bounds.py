"""The promises hold in simulation, and are not needlessly timid."""

import numpy as np
import pytest

from fewlabel.evaluate import recall_bound
from fewlabel.evaluate.recall_bound import Audit
from fewlabel.evaluate.validation.shift import measure_shift
from fewlabel.models.saved.thresholds import for_precision, for_recall
from support import synthetic


@pytest.mark.parametrize("positives", [29, 60, 300])
def test_the_recall_threshold_holds_with_its_confidence(positives):
    draw, wanted = np.random.default_rng(0), np.ones(positives, bool)
    recalls = [1 - for_recall(draw.random(positives), wanted, 0.9, 0.95).value for _ in range(1000)]
    assert 0.935 < np.mean(np.array(recalls) >= 0.9) < 0.995


def test_too_few_positives_promise_nothing_and_say_how_many_would():
    threshold = for_recall(np.arange(28.0), np.ones(28, bool), 0.9, 0.95)
    assert (threshold.value, threshold.needed) == (None, 29)


def test_the_precision_threshold_holds_with_its_confidence():
    draw, values = np.random.default_rng(0), []
    for _ in range(300):
        scores = draw.random(600)  # and calibrated, so the precision above t is (1 + t) / 2
        values.append(for_precision(scores, draw.random(600) < scores, 0.8, 0.95).value)
    found = np.array([value for value in values if value is not None])
    assert len(found) > 200
    assert np.mean(found >= 0.6) > 0.93
    assert np.median(found) < 0.75


@pytest.mark.parametrize("left", [3, 20, 150])
def test_the_audit_bound_holds_with_its_confidence(left):
    hits = np.random.default_rng(0).hypergeometric(left, 1500 - left, 200, 400)
    least = {
        own: recall_bound.least_recall(Audit(1500, 100, 200, own), 100 + own, 0.95)
        for own in set(hits)
    }
    assert np.mean([least[own] <= (100 + own) / (100 + left) for own in hits]) >= 0.93


def test_the_audit_bound_in_a_worked_case():
    # Drawing 5 of 10 misses 3 positives with chance 1/12, and 4 with chance 1/42.
    assert recall_bound.most_positives(Audit(10, 0, 5, 0), 0.95) == 3
    assert recall_bound.least_recall(Audit(10, 6, 10, 2), 8, 0.95) == 1


def test_a_biased_sample_is_noticed_and_a_random_one_is_not():
    def texts(count, classes, seed):
        found = synthetic.documents(count, classes, seed)
        return [(row["text"], 1000 * seed + at) for at, row in enumerate(found)]

    pool = texts(600, ["heart", "lung", "lung", "skin"], 0)
    assert not measure_shift(texts(200, ["heart", "lung", "lung", "skin"], 1), pool, 0).differs
    assert measure_shift(texts(200, ["heart", "heart", "heart", "lung"], 1), pool, 0).differs


def test_to_know_a_patient_again_is_no_shift():
    found = synthetic.documents(800, ["heart", "lung"], 0)
    texts = [f"{row['text']} name{at // 10} town{at // 10}" for at, row in enumerate(found)]

    def differs(size):
        pairs = [(text, at // size) for at, text in enumerate(texts)]
        return measure_shift(pairs[:300], pairs[300:], 0).differs

    assert (differs(1), differs(10)) == (True, False)
