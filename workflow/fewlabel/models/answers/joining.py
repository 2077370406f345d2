"""Join a classifier's probabilities with other sources' answers. All of it is pure.

docs/language-models.md describes the method, and says how its constants were chosen.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, gammaln, logsumexp, softmax

from fewlabel.models.answers.weighing import (
    Signal,
    fit_weights,
    offsets_for,
    to_logits,
    to_probabilities,
)

# A useful source knows a record's label with one of these chances, and otherwise guesses.
SKILLS = np.linspace(0.15, 0.95, 17)
# A source that is less likely than this to be useful is left out altogether.
LEAST_TRUST = 0.1
# Before any label, the log-odds that such a source adds to what the classifier knows.
PRIOR_LOG_ODDS = 2.0
# The priors of the weights, as in `Signal`. The classifier's is below 1, since an answer repeats
# part of what it knows. An answer's mean is with one label a record, and with several.
CLASSIFIER = 0.55, 0.25
ANSWER_MEAN, ANSWER_DEVIATIONS = {False: 2.0, True: 3.0}, (0.7, 0.3)
NEIGHBOURS = 1.0, 0.3
# The standard deviations of a class's offset, and of what one answer says for another class.
OFFSET, CONFUSION = 0.1, 0.2
# With more classes, too few labels fall on any pair of them to learn a confusion.
MAX_CONFUSED_CLASSES = 30
# The neighbours' regression: its rows at most, the words' share of its kernel, and its penalty.
MAX_ANCHORS, WORD_SHARE, PENALTY = 2000, 0.6, 1.0
# From very unequal class sizes to equal ones: a symmetric Dirichlet prior's concentrations.
CONCENTRATIONS = np.array([0.1, 0.3, 1, 3, 10, 30, 100])
ROUNDS = 2


class Answers(NamedTuple):
    """One source's class flags for each record, and which records it has answered."""

    flags: np.ndarray
    given: np.ndarray


@dataclass
class Labels:
    """The records that people have labelled, and their class flags."""

    records: np.ndarray
    gold: np.ndarray
    multi_label: bool
    # Which of them nobody picked out, so that they tell the sizes of the classes.
    unpicked: np.ndarray

    def among(self, wanted: np.ndarray) -> "Labels":
        """Those of the flagged records, which are then named by their places among these."""
        kept = wanted[self.records]
        places = np.cumsum(wanted)[self.records[kept]] - 1
        return Labels(places, self.gold[kept], self.multi_label, self.unpicked[kept])


class Neighbours:
    """Kernel ridge regression that tells, for each record, what similar records have.

    Args:
        words: A row of unit length for each record.
        vectors: The encoder's, if there are any.
    """

    def __init__(self, words: sparse.csr_array, vectors: np.ndarray | None) -> None:
        self._parts = [(1.0, words)]
        if vectors is not None:
            self._parts = [(WORD_SHARE, words), (1 - WORD_SHARE, vectors)]
        self._anchors = np.random.default_rng(0).permutation(words.shape[0])[:MAX_ANCHORS]

    @cached_property
    def _inverse(self) -> np.ndarray:
        kernel = PENALTY * np.eye(len(self._anchors), dtype=np.float32)
        for share, rows in self._parts:
            products = rows[self._anchors] @ rows[self._anchors].T
            kernel += share * (products.toarray() if sparse.issparse(products) else products)
        return np.linalg.inv(kernel)

    def __call__(self, targets: np.ndarray) -> np.ndarray:
        """Each record's centred targets, as predicted from the other records' alone."""
        centred = (targets - targets.mean(0))[self._anchors].astype(np.float32)
        duals = self._inverse @ centred
        scores = np.zeros(targets.shape)
        for share, rows in self._parts:
            scores += share * (rows @ (rows[self._anchors].T @ duals))
        scores[self._anchors] = centred - duals / self._inverse.diagonal()[:, None]
        return scores


def trust(probabilities: np.ndarray, answers: Answers, labels: Labels) -> float:
    """The probability that a source does better than guessing, from even odds.

    A guess is independent of the record. So the evidence is how far the answers agree with the
    labels and, on the other records, with the classifier.
    """
    if not answers.given.any():
        return 0.0
    labels = labels.among(answers.given)
    flags, believed = answers.flags[answers.given], probabilities[answers.given].astype(float)
    unlabelled = np.ones(len(flags), bool)
    unlabelled[labels.records] = False
    believed[labels.records] = labels.gold
    ratios = []
    for part in (unlabelled, ~unlabelled):
        chances, said = believed[part], flags[part]
        usual = (chances.sum(0) + 1e-9) / (len(chances) + 2e-9)
        ratios.append((chances / usual)[said])
        if labels.multi_label:
            ratios.append(((1 - chances) / (1 - usual))[~said])
    ratio = np.concatenate(ratios)
    likelihoods = [np.log1p(skill * (ratio - 1)).sum() for skill in SKILLS]
    return float(expit(logsumexp(likelihoods) - np.log(len(SKILLS))))


class Joined(NamedTuple):
    """Each record's probabilities, and the places of the sources that had a say in them."""

    probabilities: np.ndarray
    sources: list[int]


def join(
    probabilities: np.ndarray,
    sources: Sequence[Answers],
    labels: Labels,
    neighbours: Neighbours | None = None,
) -> Joined | None:
    """Each record's probabilities given its answers too, or None if no source is to be trusted.

    Args:
        probabilities: The classifier's. A labelled record's come from a fit without it.
        sources: The answers. Each record has one from some source.
        labels: What decides how much each source counts.
        neighbours: With it, what is believed of similar records counts too.
    """
    trusts = [trust(probabilities, answers, labels) for answers in sources]
    if not (places := [place for place, own in enumerate(trusts) if own >= LEAST_TRUST]):
        return None
    trusted = [(sources[place], trusts[place]) for place in places]
    multi_label, classes = labels.multi_label, probabilities.shape[1]
    most, total = max(t for _, t in trusted), sum(t for _, t in trusted)
    logits = to_logits(probabilities, multi_label)
    weight, deviation = CLASSIFIER
    signals = [Signal(logits - logits.mean(0), 1 + most * (weight - 1), most * deviation)]
    covariates = [np.full((len(logits), 1), most * OFFSET)]
    for answers, own in trusted:
        # Sources make the same mistakes, so several count for less than their sum.
        mean = own * ANSWER_MEAN[multi_label] / max(total, 1) ** 0.5
        shared, by_class = own * np.array(ANSWER_DEVIATIONS)
        signals.append(Signal(_surprise(answers, multi_label), mean, shared, by_class))
        if classes <= MAX_CONFUSED_CLASSES:
            covariates.append(own * CONFUSION * _centred(answers.flags, answers.given))
    shares = probabilities.mean(0)
    if not multi_label:
        shares += most * (_evened(shares, labels) - shares)
    stacked = np.hstack(covariates)

    joined, loss = _weighed(signals, stacked, shares, labels)
    # A source may agree with the classifier and yet be wrong wherever the two differ.
    alone = [signals[0]._replace(mean=1.0)]
    loss_alone = _weighed(alone, covariates[0], shares, labels)[1]
    if (say := expit(PRIOR_LOG_ODDS + loss_alone - loss)) < LEAST_TRUST:
        return None
    for round_ in range(ROUNDS if neighbours else 0):
        assert neighbours is not None
        # In an earlier round, a label would come back to its own record through the neighbours.
        if round_ == ROUNDS - 1:
            joined[labels.records] = labels.gold
        scale = 0.5 / np.sqrt(shares * (1 - shares) + 0.01) if multi_label else classes**0.5
        similar = Signal(scale * neighbours(joined), *(most * np.array(NEIGHBOURS)))
        joined = _weighed([*signals, similar], stacked, shares, labels)[0]
    return Joined(say * joined + (1 - say) * probabilities, places)


def _centred(values: np.ndarray, given: np.ndarray) -> np.ndarray:
    return given[:, None] * (values - values[given].mean(0))


def _surprise(answers: Answers, multi_label: bool) -> np.ndarray:
    """The flags, centred. With one label a record, an answer that is seldom given says more."""
    flags, given = answers
    if multi_label:
        return _centred(flags, given)
    classes = flags.shape[1]
    shares = (flags[given].sum(0) + 1) / (given.sum() + classes)
    return _centred(flags * np.log1p(1 / shares) / np.log1p(classes), given)


def _evened(shares: np.ndarray, labels: Labels) -> np.ndarray:
    """The classifier's class shares, drawn towards equal ones as far as chance could explain them.

    It is the posterior mean under a Dirichlet prior whose concentration is itself unknown.
    """
    size, classes, prior = len(labels.gold), len(shares), CONCENTRATIONS
    if not size:
        return shares
    sample = labels.gold[labels.unpicked]
    counts = size * (size * shares + sample.sum(0)) / (size + len(sample)) + prior[:, None]
    evidence = gammaln(classes * prior) - gammaln(classes * prior + size)
    evidence += gammaln(counts).sum(1) - classes * gammaln(prior)
    return softmax(evidence) @ (counts / counts.sum(1, keepdims=True))


def _weighed(
    signals: Sequence[Signal], covariates: np.ndarray, shares: np.ndarray, labels: Labels
) -> tuple[np.ndarray, float]:
    """The probabilities and the loss of a fit to the labels, from a prior with these shares."""
    multi_label, rows = labels.multi_label, labels.records
    expected = np.sum([signal.mean * signal.values for signal in signals], 0)
    offsets = offsets_for(expected, shares, multi_label)
    known = [signal._replace(values=signal.values[rows]) for signal in signals]
    fit = fit_weights(known, covariates[rows], offsets, labels.gold, multi_label)
    logits = offsets + covariates @ fit.of_covariates
    for signal, by_class in zip(signals, fit.weights, strict=True):
        logits += by_class * signal.values
    return to_probabilities(logits, multi_label), fit.loss
