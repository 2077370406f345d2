"""A logistic regression on a few signals, whose priors carry it while labels are few."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp, softmax

_LEAST_PROBABILITY = 1e-4


class Signal(NamedTuple):
    """What speaks for each class in each row, and the normal prior of its weight."""

    values: np.ndarray
    mean: float
    # The standard deviations of the weight that all classes share, and of a class's departure.
    shared: float
    by_class: float = 0.0


class Fit(NamedTuple):
    """Each class's weights, and the negative log-posterior that they reach."""

    weights: np.ndarray
    of_covariates: np.ndarray
    loss: float


def to_logits(probabilities: np.ndarray, multi_label: bool) -> np.ndarray:
    """Log-odds with several labels a row, and otherwise log-probabilities centred in each row."""
    logits = np.log(probabilities + _LEAST_PROBABILITY)
    if multi_label:
        return logits - np.log(1 - probabilities + _LEAST_PROBABILITY)
    return logits - logits.mean(1, keepdims=True)


def to_probabilities(logits: np.ndarray, multi_label: bool) -> np.ndarray:
    """The inverse of `to_logits`."""
    return expit(logits) if multi_label else softmax(logits, 1)


def offsets_for(logits: np.ndarray, shares: np.ndarray, multi_label: bool) -> np.ndarray:
    """What to add to each class's logits, so that its mean probability is its share."""
    offsets, wanted = np.zeros(len(shares)), to_logits(shares[None], multi_label)[0]
    for _ in range(20):
        means = to_probabilities(logits + offsets, multi_label).mean(0, keepdims=True)
        offsets += wanted - to_logits(means, multi_label)[0]
    return offsets


def fit_weights(
    signals: Sequence[Signal],
    covariates: np.ndarray,
    offsets: np.ndarray,
    gold: np.ndarray,
    multi_label: bool,
) -> Fit:
    """The maximum a posteriori weights of the signals, and of the covariates, for each class.

    A row's logits are `offsets`, plus each signal times its weights, plus the row's covariates
    times theirs.

    Args:
        signals: Those of the labelled rows. None may have seen its own row's label.
        covariates: A row for each, scaled so that their weights have a standard normal prior.
        offsets: A fixed term for each class.
        gold: The rows' class flags.
        multi_label: Whether a row can have any number of classes.
    """
    from scipy.optimize import minimize

    values, classes = np.stack([signal.values for signal in signals]), gold.shape[1]
    means, shared, by_class = np.array([signal[1:] for signal in signals]).T[:, :, None]
    ends = len(signals), len(signals) * (1 + classes)

    def unpack(standard: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        common, own, of_covariates = np.split(standard, ends)
        weights = means + shared * common[:, None] + by_class * own.reshape(-1, classes)
        return weights, of_covariates.reshape(-1, classes)

    def loss(standard: np.ndarray) -> tuple[float, np.ndarray]:
        weights, of_covariates = unpack(standard)
        logits = offsets + np.einsum("src,sc->rc", values, weights) + covariates @ of_covariates
        normalisers = np.logaddexp(0, logits) if multi_label else logsumexp(logits, 1)[:, None]
        errors = np.exp(logits - normalisers) - gold
        by_signal = np.einsum("src,rc->sc", values, errors)
        parts = (shared * by_signal).sum(1), by_class * by_signal, covariates.T @ errors
        misfit = normalisers.sum() - logits[gold].sum()
        gradient = np.concatenate([part.ravel() for part in parts])
        return misfit + standard @ standard / 2, gradient + standard

    best = np.zeros(ends[1] + covariates.shape[1] * classes)
    if len(gold):
        best = minimize(loss, best, jac=True, method="L-BFGS-B", tol=1e-6).x
    return Fit(*unpack(best), float(loss(best)[0]))
