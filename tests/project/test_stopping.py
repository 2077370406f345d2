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
    assert p_value(draws, [True] * len(draws), 10, 1000 - len(draws), 0.95) == pytest.approx(
        expected, abs=1e-6
    )


@given(
    st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=60),
    st.integers(5, 80),
    st.integers(0, 3),
)
def test_the_shortcut_equals_the_definition(read, unread, known):
    found, chances = sum(relevant for relevant, _ in read) + known, [1]
    for start in (place for place, (_, drawn) in enumerate(read) if drawn):
        draws = [relevant for relevant, drawn in read[start:] if drawn]
        diluting = read[start:].count((False, False))
        left = found * 100 // 95 + 1 - found + sum(draws)
        chances.append(hypergeom.cdf(sum(draws), unread + len(draws) + diluting, left, len(draws)))
    assert p_value(*zip(*read, strict=True), found, unread, 0.95) == pytest.approx(min(chances))


def test_kappa_is_cohens_and_its_interval_stays_honest_at_the_edge():
    random = np.random.default_rng(0)
    first = random.integers(3, size=200)
    second = np.where(random.random(200) < 0.7, first, random.integers(3, size=200))
    found = agreement_of("ab", [((str(a),), (str(b),)) for a, b in zip(first, second, strict=True)])
    assert found.kappa == pytest.approx(cohen_kappa_score(first, second))
    assert 0.12 < found.ci_high - found.ci_low < 0.22
    few = agreement_of("ab", [(("a",), ("a",)), (("b",), ("b",))] * 4)
    assert (few.kappa, few.ci_low < 0.6) == (1, True)
    assert agreement_of("ab", [(("a",), ("a",))] * 5).kappa is None
