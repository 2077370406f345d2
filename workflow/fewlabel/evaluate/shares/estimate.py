"""Each class's share, by prediction-powered inference. The workflow and a project both use this.

Labelled records are counted. The unread ones get the sum of a model's predictions, corrected by
its errors on the random sample (Angelopoulos et al. 2023), with the predictions weighted by how
much they help. Of any other record nothing is assumed: the interval allows it any class.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fewlabel.evaluate.bootstrap import Z, t_over_z, wilson
from fewlabel.evaluate.shares.design import Design

# A group with fewer random labels gets no interval but the range of what is possible.
MIN_GROUP_DRAWS = 5
# The errors of all groups together count as this many labels towards one group's variance.
POOLED_DRAWS = 30
# Every sample is taken to hold this many more errors than it shows, so no width is 0.
UNSEEN_ERRORS = 0.5
# The weight of the predictions starts at 1, as firmly as from one well-predicted example.
_PRIOR_SPREAD = 1.0


@dataclass
class Population:
    """The records to count, and what is known of them.

    The matrices have a row for each record and a column for each class, and one more: whether the
    question applies to the record at all. A class's column is 0 where it does not.
    """

    # 0 or 1 for a `known` record, and the best guess for any other.
    values: np.ndarray
    known: np.ndarray
    # From a model that treats labelled and unread records alike, having seen neither's label.
    predicted: np.ndarray
    design: Design
    # Whether a record has exactly one class, so that the shares add up to 1.
    one_label: bool
    # Whether each class, in rows, counts towards each class's share: its own, and its ancestors'.
    counts_towards: np.ndarray | None = None
    # Records with the same number were drawn together, such as one patient's reports.
    clusters: np.ndarray | None = None
    # Each unread record that is listed is a random one of this many, whose weight it carries.
    thinning: float = 1.0

    @cached_property
    def sample(self) -> np.ndarray:
        """The records that were drawn at random and have a label."""
        return self.design.drawn & self.known

    @cached_property
    def fitted(self) -> np.ndarray:
        """The predictions, each times the slope of the sample's labels on it (PPI++)."""
        predicted, labels = self.predicted[self.sample], self.values[self.sample]
        if not len(labels):
            return self.values
        centred = predicted - predicted.mean(0)
        covariance, spread = (centred * labels).sum(0), (centred**2).sum(0)
        if self.one_label:  # with one slope for all, the shares still add up
            covariance[:-1], spread[:-1] = covariance[:-1].sum(), spread[:-1].sum()
        slopes = np.clip((covariance + _PRIOR_SPREAD) / (spread + _PRIOR_SPREAD), 0, 2)
        return labels.mean(0) + slopes * (self.predicted - predicted.mean(0))

    def consistent(self, shares: np.ndarray) -> np.ndarray:
        """Shares from 0 to 1 that add up, with no class above its parent."""
        towards = np.eye(len(shares)) if self.counts_towards is None else self.counts_towards
        if not self.one_label:
            return np.clip((shares[:, None] * towards).max(0), 0, 1)
        alone = np.clip(np.linalg.solve(towards.T.astype(float), shares), 0, None)
        return np.clip(alone / max(alone.sum(), 1e-12) @ towards, 0, 1)


@dataclass
class Shares:
    """Of one group of records. Arrays have an entry for each class."""

    value: np.ndarray
    # How far the interval reaches below and above, in two rows: for the error of sampling, and
    # for the records of which nothing is assumed.
    error: np.ndarray
    doubt: np.ndarray
    # The least and the most that any labels of the other records could give.
    possible: np.ndarray
    # The random labels that it rests on, and the records without a label.
    draws: int
    unknown: int
    # The width that one random label would give if the model were of no help, and a class's
    # share a half.
    widest: float

    @property
    def interval(self) -> np.ndarray:
        """The 95% interval's two ends, in rows."""
        reach = (self.error + self.doubt) * [[-1], [1]]
        return np.clip(self.value + reach, *self.possible)

    def of_unknown(self) -> np.ndarray:
        """The shares among the records without a label, and their intervals, in three rows."""
        least, most = self.possible
        return np.clip((np.vstack([self.value, self.interval]) - least) / (most - least), 0, 1)

    def as_sample_of(self, people: float) -> "Shares":
        """For the population of which the records are a random sample, of this effective size."""
        ends = np.array([wilson(share, people) for share in self.value]).T
        error = np.hypot(np.minimum(self.error, self._reach), ends - self.value)
        doubt = np.maximum(self._reach - self.error, 0)
        anything = np.ones_like(self.possible) * [[0], [1]]
        return Shares(self.value, error, doubt, anything, self.draws, self.unknown, self.widest)

    @property
    def _reach(self) -> np.ndarray:
        return np.abs(self.interval - self.value)

    def minus(self, other: "Shares") -> np.ndarray:
        """The difference from another group and its interval, in three rows (Newcombe 1998)."""
        errors = [np.minimum(own.error, own._reach) for own in (self, other)]
        doubts = [own._reach - error for own, error in zip((self, other), errors, strict=True)]
        reach = np.hypot(errors[0], errors[1][::-1]) + doubts[0] + doubts[1][::-1]
        difference = self.value - other.value
        return np.clip([difference, difference - reach[0], difference + reach[1]], -1, 1)

    def fraction_to_label(self, width: float) -> float:
        """About which part of the unknown records to label, at random, for intervals this wide."""
        present = np.ptp(self.interval, axis=0).max()
        if present <= width:
            return 0.0
        # With n of N records drawn, a width is proportional to the root of 1/n - 1/N.
        needed = 1 / ((width / self.widest) ** 2 + 1 / self.unknown)
        if self.draws:
            frame = self.draws + self.unknown
            wanted = (1 / self.draws - 1 / frame) * (width / present) ** 2
            needed = min(needed, 1 / (wanted + 1 / frame) - self.draws)
        return float(min(needed / self.unknown, 1))


def estimate(population: Population, records: np.ndarray, weights: np.ndarray) -> Shares:
    """The shares among some records, each with a positive weight.

    They are NaN if the question applies to none of them.
    """
    values, known = population.values[records], population.known[records]
    design = population.design
    drawn, represented = design.drawn[records], design.represented[records]
    draws = int((drawn & known).sum()) if represented.any() else 0
    if draws < MIN_GROUP_DRAWS:
        draws, represented = 0, np.zeros(len(records), bool)
    undecided = ~known & ~represented

    # What each read record's error counts for. Together they make up the represented records.
    counts_for = np.zeros(len(records))
    fitted = population.fitted[records]
    if draws:
        counts_for = design.stands_for[records] * weights
        wanted = weights[represented].sum() - counts_for[~drawn].sum()
        counts_for[drawn] *= wanted / counts_for[drawn].sum()
    counted = weights[known] @ values[known]
    rest = weights[undecided] @ values[undecided] + weights[represented] @ fitted[represented]
    rest += counts_for @ (values - fitted)

    unknown_weight = weights[~known].sum()
    rest_weight = float(np.clip(rest[-1], 0, unknown_weight))
    total = counted[-1] + rest_weight
    rest_shares = population.consistent(rest[:-1] / max(rest[-1], 1e-12))
    with np.errstate(invalid="ignore"):
        value = (counted[:-1] + rest_weight * rest_shares) / total
        possible = np.add.outer([0, unknown_weight], counted[:-1]) / (counted[-1] + unknown_weight)
    error, doubt = np.zeros(possible.shape), np.abs(possible - value)
    if draws and total > 0:
        among = _Represented(population, records, weights, counts_for, value)
        error = among.error(rest_shares, rest_weight) / total
        doubt = _doubt(values[undecided], (weights + counts_for)[undecided], value) / total
    unknown = int((~known).sum())
    widest = Z * np.sqrt(unknown * (weights[~known] ** 2).sum()) / max(total, 1e-12)
    return Shares(value, error, doubt, possible, draws, unknown, float(widest))


def _linearised(columns: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """How far each record moves each share, which is a ratio of two columns' totals."""
    return columns[:, :-1] - shares * columns[:, -1:]


def _doubt(guesses: np.ndarray, weights: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """How far the totals would fall and rise if these guesses were all wrong in one direction."""
    guessed = _linearised(guesses, shares) + shares
    adding, taking = np.maximum(weights, 0), np.maximum(-weights, 0)
    return np.array(
        [adding @ guessed + taking @ (1 - guessed), adding @ (1 - guessed) + taking @ guessed]
    )


@dataclass
class _Represented:
    """The unread records of one group, with the sample that stands for them."""

    population: Population
    records: np.ndarray
    weights: np.ndarray
    counts_for: np.ndarray
    shares: np.ndarray

    def error(self, rest_shares: np.ndarray, rest_weight: float) -> np.ndarray:
        """How far the interval of each class's total reaches, below and above.

        It is Wilson's, for the number of labels that would give the same variance by counting.
        """
        variance, size, freedom = self._variance(rest_shares)
        scale, reach = max(rest_weight, self.weights.min()), []
        for share, own in zip(rest_shares, variance / scale**2, strict=True):
            labels = (share * (1 - share) + UNSEEN_ERRORS / size) / (own + UNSEEN_ERRORS / size**2)
            labels /= t_over_z(freedom) ** 2
            reach.append(np.abs(np.subtract(wilson(share, labels), share)))
        return scale * np.transpose(reach)

    def _variance(self, rest_shares: np.ndarray) -> tuple[np.ndarray, float, float]:
        """Of each total; with the sample's effective size, and its degrees of freedom."""
        population, records = self.population, self.records
        sample, unread = population.sample[records], population.design.represented[records]
        weights, counts_for = self.weights[unread], self.counts_for[sample]
        errors = self._errors(records[sample])
        errors -= np.average(errors, 0, counts_for)

        clusters = records if population.clusters is None else population.clusters[records]
        cluster_of = np.unique(clusters[sample], return_inverse=True)[1]
        sums = np.zeros((cluster_of.max() + 1, errors.shape[1]))
        np.add.at(sums, cluster_of, counts_for[:, None] * errors)
        by_cluster = np.bincount(cluster_of, counts_for)
        size = by_cluster.sum() ** 2 / (by_cluster**2).sum()
        freedom = max(size - 2, 0.5)
        own = (sums**2).sum(0) * size / freedom / (counts_for**2).sum()

        # Errors are rare, so a small group may show none. It borrows from the whole sample, in
        # proportion to how mixed its own classes are.
        others = population.sample.sum() > sample.sum()
        everyone = np.flatnonzero(population.sample)
        overall = population.values[everyone].sum(0)
        overall_shares = overall[:-1] / max(overall[-1], 1)
        mixed, mixed_overall = (p * (1 - p) + 1 / size for p in (rest_shares, overall_shares))
        pooled = self._errors(everyone).var(0) * mixed / mixed_overall
        borrowed = POOLED_DRAWS * others
        each = (freedom * own + borrowed * pooled) / (freedom + borrowed)

        # The errors of the unread records are unknown too, and vary as those of the sample do.
        squares = (weights**2).sum()
        spread = (counts_for**2).sum() + squares / population.thinning
        predictions = _linearised(population.fitted[records[unread]], self.shares)
        variance = each * spread + predictions.var(0) * squares * (1 - 1 / population.thinning)
        return variance, size * (counts_for**2).sum() / spread, size + borrowed

    def _errors(self, records: np.ndarray) -> np.ndarray:
        population = self.population
        return _linearised(population.values[records] - population.fitted[records], self.shares)
