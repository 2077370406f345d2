"""How good the live model is so far, and whether more labels still pay."""

from typing import Any

import numpy as np

from fewlabel.models.live.classifying import ClassFitter
from fewlabel.models.live.examples import Examples

# With fewer labels that no model chose, a score says too little.
MIN_SCORED = 10
# More labels pay if doubling them gained this much accuracy.
WORTHWHILE_GAIN = 0.02
_HALVINGS = 2


def estimate(
    fitter: ClassFitter, examples: Examples, held_out: np.ndarray, scored: np.ndarray
) -> dict[str, Any]:
    """The share of the scored records whose labels a fit without them gets exactly right.

    It comes with its Wilson interval, and with what it has gained since half of the labels.

    Args:
        fitter: Fits on halves of the labels.
        examples: The labels.
        held_out: Each labelled record's predicted flags, from a fit without it.
        scored: Which labelled records no model chose.
    """
    from scipy.stats import binomtest

    records, gold = examples.records, examples.gold
    right, halves = (held_out == gold).all(1)[scored], []
    for seed in range(_HALVINGS):
        sides = np.random.default_rng(seed).permutation(len(gold)) % 2
        halves.append((fitter.cross_fit(records, gold, sides).labels == gold).all(1)[scored])
    gains = right - np.mean(halves, 0)
    low, high = binomtest(int(right.sum()), len(right)).proportion_ci(method="wilson")
    margin, gain = 2 * max(gains.std(), 0.1) / len(gains) ** 0.5, float(gains.mean())
    return {
        "accuracy": float(right.mean()),
        "ci_low": float(low),
        "ci_high": float(high),
        "records": len(right),
        "gain_from_doubling": gain,
        # None if that is not clear.
        "more_labels_pay": None if abs(gain - WORTHWHILE_GAIN) < margin else gain > WORTHWHILE_GAIN,
    }
