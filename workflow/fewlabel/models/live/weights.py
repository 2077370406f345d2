"""How far each kind of evidence is trusted: a logistic regression whose prior needs no label.

The priors were chosen on the training rows of the suite's tasks and coding studies.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from fewlabel.core.stored import Stored


class Prior(NamedTuple):
    """A signal's weight, in log-odds, before any label."""

    one_label: float
    several_labels: float
    # The standard deviations of the weight that all classes share, and of a class's departure.
    shared: float
    by_class: float


PRIORS = {
    # From `mentions`.
    "affirmed": Prior(5.0, 5.0, 1.5, 1.0),
    "hedged": Prior(3.0, 3.0, 1.5, 0.7),
    "denied": Prior(-1.0, -1.0, 1.0, 0.5),
    "part of the name": Prior(1.5, 3.0, 1.0, 1.0),
    "shared words": Prior(1.0, 1.0, 1.0, 0.7),
    "usual term": Prior(-2.0, -3.0, 1.0, 0.0),
    # From `unlabelled`.
    "description": Prior(0.15, 0.2, 0.3, 0.15),
    "spread": Prior(0.8, 0.5, 0.4, 0.15),
    # From `classifying`.
    "ridge": Prior(5.0, 3.5, 1.5, 0.5),
    "prototype": Prior(0.4, 0.3, 0.3, 0.1),
    "best word": Prior(1.5, 3.5, 2.0, 0.7),
    "lead": Prior(0.0, 0.4, 0.3, 0.0),
    "relatives": Prior(0.5, 0.5, 1.0, 0.3),
}
# The standard deviations of the offset that all classes share, and of one term's own weight.
SHARED_OFFSET, TERM = 1.5, 0.7


def prior_logits(signals: dict[str, np.ndarray], multi_label: bool) -> np.ndarray:
    """The signals' sum, by their prior weights."""
    return np.sum([_prior(name, multi_label) * value for name, value in signals.items()], 0)


def _prior(name: str, multi_label: bool) -> float:
    return PRIORS[name].several_labels if multi_label else PRIORS[name].one_label


@dataclass
class Evidence:
    """All that speaks for or against each class, in some rows."""

    # Rows by classes, for each name of `PRIORS`.
    signals: dict[str, np.ndarray]
    # Rows by terms, and each term's class.
    stated: sparse.csr_array
    owners: np.ndarray


class Weights(Stored, tag="live/weights"):
    """A weight for each signal and class, an offset for each class, and a weight for each term.

    A class's weight is the shared one plus its own departure, so a class with two examples
    borrows from the others, and one with many can differ.
    """

    def fit(
        self,
        evidence: Evidence,
        gold: np.ndarray,
        multi_label: bool,
        offsets: np.ndarray,
        offset_deviations: np.ndarray,
    ) -> Self:
        """Find the maximum a posteriori weights.

        Args:
            evidence: That of the labelled rows, none of which has seen its own row's label.
            gold: Those rows' class flags.
            multi_label: Whether a row can have any number of classes.
            offsets: The prior mean of each class's offset.
            offset_deviations: Its standard deviation.
        """
        from scipy.optimize import minimize

        self.names_ = list(evidence.signals)
        means = np.array([_prior(name, multi_label) for name in self.names_])
        shared, by_class = np.array([PRIORS[name][2:] for name in self.names_]).T
        classes, owners = gold.shape[1], evidence.owners
        deviations = [shared, np.tile(by_class, classes), [SHARED_OFFSET], offset_deviations]
        ends = np.cumsum([len(part) for part in deviations])
        scales = np.concatenate([*deviations, np.full(len(owners), TERM)])
        stacked, stated = self._stacked(evidence), evidence.stated.tocoo()
        cells = np.ravel_multi_index((stated.row, owners[stated.col]), gold.shape)

        def assign(standard: np.ndarray) -> None:
            common, own, offset, own_offsets, self.terms_ = np.split(standard * scales, ends)
            self.signals_ = (means + common + own.reshape(classes, -1)).astype(np.float32)
            self.offsets_ = offsets + offset + own_offsets

        def loss(standard: np.ndarray) -> tuple[float, np.ndarray]:
            assign(standard)
            logits = self._logits(stacked, stated, owners)
            if multi_label:
                normalisers = np.logaddexp(0, logits)
            else:
                top = logits.max(1, keepdims=True)
                normalisers = top + np.log(np.exp(logits - top).sum(1, keepdims=True))
            errors = np.exp(logits - normalisers) - gold
            by_signal = (errors.T.astype(np.float32)[:, None] @ stacked)[:, 0]
            by_term = np.bincount(stated.col, stated.data * errors.flat[cells], len(owners))
            parts = by_signal.sum(0), by_signal.ravel(), [errors.sum()], errors.sum(0), by_term
            misfit = normalisers.sum() - logits[gold].sum()
            return misfit + standard @ standard / 2, np.concatenate(parts) * scales + standard

        best = np.zeros(len(scales))
        if len(gold):
            best = minimize(loss, best, jac=True, method="L-BFGS-B", tol=1e-6).x
        assign(best)
        return self

    def logits(self, evidence: Evidence) -> np.ndarray:
        """A logit for each row and class."""
        return self._logits(self._stacked(evidence), evidence.stated.tocoo(), evidence.owners)

    def of(self, name: str) -> np.ndarray:
        """Each class's weight on a signal."""
        return self.signals_[:, self.names_.index(name)]

    def _stacked(self, evidence: Evidence) -> np.ndarray:
        """Classes by rows by signals."""
        return np.stack([evidence.signals[name].T for name in self.names_], 2, dtype=np.float32)

    def _logits(
        self, stacked: np.ndarray, stated: sparse.coo_array, owners: np.ndarray
    ) -> np.ndarray:
        logits = (stacked @ self.signals_[:, :, None])[:, :, 0].T + self.offsets_
        np.add.at(logits, (stated.row, owners[stated.col]), stated.data * self.terms_[stated.col])
        return logits
