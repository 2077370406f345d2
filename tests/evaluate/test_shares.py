"""The estimator of shares, against the textbook and in simulations."""

import numpy as np
import pytest

from fewlabel.evaluate.bootstrap import wilson
from fewlabel.evaluate.shares.design import Design
from fewlabel.evaluate.shares.estimate import Population, estimate
from support import simulated


def test_a_model_that_says_nothing_gives_the_textbook_estimate():
    known, ones = np.arange(1000) < 200, np.ones(1000)
    predicted = np.c_[ones / 2, ones]
    values = np.where(known[:, None], np.c_[np.arange(1000) < 60, ones], predicted)
    population = Population(values, known, predicted, Design.simple(known, ~known), False)
    shares = estimate(population, np.arange(1000), ones)
    assert shares.value == pytest.approx(0.3)
    # Wilson's interval, with the correction for a finite population.
    assert shares.interval[:, 0] == pytest.approx(wilson(0.3, 200 / (1 - 0.2)), abs=0.002)


@pytest.mark.parametrize("setting", [{"weighted": True}, {"seeking": 3}], ids=str)
def test_intervals_by_group_hold_and_are_unbiased(setting):
    held, width, error = simulated.group_shares(60, **setting)
    assert held >= 0.92
    assert width < 0.33
    assert abs(error) < 0.012
