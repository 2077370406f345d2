import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom
from sklearn.metrics import cohen_kappa_score

from fewlabel.project.agreement import agreement_of
from fewlabel.project.stopping import p_value


@pytest.mark.parametrize(("misses", "expected"), [(940, 0.050505), (941, 0.049495)])
def test_the_worked_example(misses, expected):
    draws = [True] * 10 + [False] * misses
    assert p_value(draws, 10, 1000 - len(draws), 0.95) == pytest.approx(expected, abs=1e-6)


@given(st.lists(st.booleans(), min_size=1, max_size=60), st.integers(1, 80), st.integers(0, 3))
def test_the_shortcut_equals_the_definition(draws, unread, known):
    found, chances = sum(draws) + known, []
    for i in range(1, len(draws) + 1):
        k = sum(draws[-i:])
        relevant = found * 100 // 95 + 1 - (found - k)
        chances.append(0 if relevant > unread + i else hypergeom.cdf(k, unread + i, relevant, i))
    assert p_value(draws, found, unread, 0.95) == pytest.approx(min(chances))


def test_kappa_is_cohens_and_its_interval_stays_honest_at_the_edge():
    random = np.random.default_rng(0)
    first = random.integers(3, size=200)
    second = np.where(random.random(200) < 0.7, first, random.integers(3, size=200))
    found = agreement_of([((str(a),), (str(b),)) for a, b in zip(first, second, strict=True)])
    assert found["kappa"] == pytest.approx(cohen_kappa_score(first, second))
    assert 0.12 < found["ci_high"] - found["ci_low"] < 0.22
    few = agreement_of([(("a",), ("a",)), (("b",), ("b",))] * 4)
    assert (few["kappa"], few["ci_low"] < 0.6) == (1, True)
    assert agreement_of([(("a",), ("a",))] * 5)["kappa"] is None
