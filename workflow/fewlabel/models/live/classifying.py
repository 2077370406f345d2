"""The live model when classifying: what labels add to the evidence that needs none.

The constants were chosen on the training rows of the suite's tasks and coding studies.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.stored import Stored
from fewlabel.models.calibration import Calibrator
from fewlabel.models.linear import frozen
from fewlabel.models.live.best_word import BestWord
from fewlabel.models.live.examples import Examples, Pool
from fewlabel.models.live.mentions import Mentions
from fewlabel.models.live.rows import Rows, reference_sample
from fewlabel.models.live.unlabelled import Scale, Unlabelled
from fewlabel.models.live.weights import Evidence, Weights
from fewlabel.text.features.certainty import DENIED
from fewlabel.text.features.occurrences import ABSENT, credit
from fewlabel.text.features.statements import StatedWords, Statements

# The words' share of the kernel once there are vectors, and the ridge penalty.
WORD_SHARE, PENALTY = 0.35, 0.5
# How many labelled examples a class's description counts for in its prototype.
DESCRIPTION_WEIGHT = 4.0
# A fit learns from this many labels at most, evenly spaced, and its ridge regression from fewer.
MAX_LABELS, MAX_RIDGE_LABELS = 5000, 1500
# With several labels a row, the log-odds of a class for which nothing speaks.
BASE_LOG_ODDS = -3.0
# The standard deviation of a class's offset. A parent alone is taken for a rare label, until
# labels show otherwise: its offset starts lower, and is freer.
OFFSET, PARENT_OFFSET, PARENT_PENALTY = 1.0, 3.0, 5.0
_CHUNK_ROWS = 3000


@dataclass
class HeldOut:
    """For each labelled record and class, from a fit without that record."""

    logits: np.ndarray
    probabilities: np.ndarray
    labels: np.ndarray


def evenly_spaced(count: int, most: int) -> np.ndarray:
    """At most `most` of the places from 0 to `count`."""
    return np.arange(min(count, most)) * count // max(min(count, most), 1)


class ClassModel(Stored, tag="live/classes"):
    """Ridge regression, prototypes and best words, weighed with the signals of `unlabelled`."""

    def __init__(self, unlabelled: Unlabelled) -> None:
        self.unlabelled = unlabelled

    def fit(self, rows: Rows, gold: np.ndarray, reference: Rows) -> Self:
        """Learn from the class flags of some rows, which may be none.

        `reference` stands for all texts, and sets the scales and the cut-offs.
        """
        codebook = self.unlabelled.codebook
        multi_label = codebook.task.multi_label
        if not multi_label:  # a row of a class that the task lacks says nothing
            rows, gold = rows[np.flatnonzero(gold.any(1))], gold[gold.any(1)]
        self.shares_ = ((gold.sum(0) + 0.5) / (len(gold) + 1)).astype(np.float32)
        problem = frozen.Problem(rows.vectors, gold, self.unlabelled.directions, multi_label)
        means = frozen.weighted_prototypes(problem, DESCRIPTION_WEIGHT)
        self.prototypes_ = means.weights.astype(np.float32)
        self.prototype_scale_ = Scale.of(reference.vectors @ self.prototypes_, multi_label)
        targets = gold - self.shares_
        self.best_word_ = BestWord().fit(rows.words, targets, self.unlabelled.lifts_)
        self.usual_best_word_ = self.best_word_.scores(reference.words).mean(0)
        held_out = self._evidence_from(
            rows,
            self._fit_ridge(rows, targets),
            means.held_out,
            self.best_word_.held_out(rows.words, targets),
        )

        typical, parents = self._evidence(reference), codebook.has_children
        offsets = BASE_LOG_ODDS * multi_label - PARENT_PENALTY * parents
        deviations = np.where(parents, PARENT_OFFSET, OFFSET)
        self.weights_ = Weights().fit(held_out, gold, multi_label, offsets, deviations)
        self.calibrator_ = Calibrator().fit_unlabelled(codebook.task, self.weights_.logits(typical))
        return self

    def _fit_ridge(self, rows: Rows, targets: np.ndarray) -> np.ndarray:
        """Fit, and give each row's scores from a fit without it.

        The kernel has a constant term, whose part is left out of the scores, since the offsets
        know better how common each class is.
        """
        chosen = evenly_spaced(len(rows), MAX_RIDGE_LABELS)
        some, targets = rows[chosen], targets[chosen]
        penalty = PENALTY * np.eye(len(some), dtype=np.float32)
        inverse = np.linalg.inv(some.kernel(some, WORD_SHARE) + 1 + penalty)
        duals = inverse @ targets
        self.ridge_ = some.planes(duals, WORD_SHARE)
        errors = duals / inverse.diagonal()[:, None]
        constants = duals.sum(0) - inverse.sum(0)[:, None] * errors
        scores = self.ridge_.scores(rows)
        scores[chosen] = targets - errors - constants
        return scores

    def _evidence(self, rows: Rows) -> Evidence:
        ridge, cosines = self.ridge_.scores(rows), rows.vectors @ self.prototypes_
        return self._evidence_from(rows, ridge, cosines, self.best_word_.scores(rows.words))

    def _evidence_from(
        self, rows: Rows, ridge: np.ndarray, cosines: np.ndarray, best_word: np.ndarray
    ) -> Evidence:
        codebook, mentions = self.unlabelled.codebook, self.unlabelled.mentions
        signals = self.unlabelled.signals(rows)
        signals["ridge"] = ridge * self._ridge_scales
        signals["prototype"] = self.prototype_scale_(cosines)
        signals["best word"] = best_word - self.usual_best_word_
        if codebook.task.multi_label:  # with one label, the softmax compares the classes
            likeness = (signals["prototype"] + signals["spread"]) / 2
            signals["lead"] = likeness - likeness.max(1, keepdims=True)
        if any(codebook.ancestors):
            signals["relatives"] = ridge @ codebook.relatives
        return Evidence(signals, mentions.stated(rows.found), mentions.owners)

    @property
    def _ridge_scales(self) -> np.ndarray:
        """Without these, a rare class's scores would hardly move."""
        return 0.5 / np.sqrt(self.shares_ * (1 - self.shares_))

    def logits(self, rows: Rows) -> np.ndarray:
        """A calibrated logit for each row and class."""
        return self.weights_.logits(self._evidence(rows))

    def credit(self, statements: Statements, words: StatedWords, wanted: np.ndarray) -> np.ndarray:
        """What each token adds, as a word and as part of a term, to the classes wanted in its row.

        Args:
            statements: The texts.
            words: What the model's rows of words were made with.
            wanted: A weight for each text and class.
        """
        unlabelled, weights, mentions = self.unlabelled, self.weights_, self.unlabelled.mentions
        by_word = self.ridge_.words * (weights.of("ridge") * self._ridge_scales)
        by_word += unlabelled.spread_.words * (
            weights.of("spread") * unlabelled.trust_ / unlabelled.spread_scale_.deviation
        )
        rows, columns = ragged.owners(statements.bounds), words.token_columns(statements)
        total = credit(columns, rows, words.transform(statements), by_word.T, wanted)
        total += self.best_word_.credit(
            columns, statements.bounds, wanted * weights.of("best word")
        )

        terms = mentions.terms
        by_term = mentions.term_weights(weights.of("affirmed"), weights.of("shared words"))
        stated = mentions.stated(terms.find(statements)).multiply(wanted[:, mentions.owners])
        by_stem = stated.multiply((by_term + weights.terms_) / terms.sizes).tocsr() @ terms.stems
        # A denied word is evidence only for a term that is itself a denial.
        of_denials = np.append(terms.reversed @ terms.stems > 0, False)
        columns = terms.index.transform(statements.stems)
        meant = (columns != ABSENT) & ((statements.certainties > DENIED) | of_denials[columns])
        if meant.any():
            total[meant] += by_stem[rows[meant], columns[meant]]
        return total


class ClassFitter:
    """Fits models on some of a pool's records. All that needs no label is done once, here."""

    def __init__(self, pool: Pool, examples: Examples) -> None:
        codebook, (vectors, directions) = examples.codebook, examples.encoded(len(pool.texts))
        mentions = Mentions(codebook, pool.english)
        self.rows = Rows(pool.stated_matrix, vectors, mentions.terms.find(pool.statements))
        self.reference = self.rows[reference_sample(pool.texts)]
        self.unlabelled = Unlabelled(codebook, mentions, directions).fit(self.reference)

    def fit(self, records: np.ndarray, gold: np.ndarray) -> ClassModel:
        """The model of these records' class flags."""
        kept = evenly_spaced(len(records), MAX_LABELS)
        return ClassModel(self.unlabelled).fit(self.rows[records[kept]], gold[kept], self.reference)

    def logits(self, model: ClassModel, records: np.ndarray) -> np.ndarray:
        """A logit for each record and class. A large pool is never copied whole."""
        chunks = np.array_split(records, len(records) // _CHUNK_ROWS + 1)
        return np.vstack([model.logits(self.rows[chunk]) for chunk in chunks])

    def cross_fit(self, records: np.ndarray, gold: np.ndarray, folds: np.ndarray) -> HeldOut:
        """What a fit on the other folds alone says of each record."""
        found = HeldOut(np.zeros(gold.shape), np.zeros(gold.shape), np.zeros(gold.shape, bool))
        for fold in np.unique(folds):
            held = folds == fold
            model = self.fit(records[~held], gold[~held])
            found.logits[held] = self.logits(model, records[held])
            prediction = model.calibrator_.predict(found.logits[held])
            found.probabilities[held] = prediction.probabilities
            found.labels[held] = prediction.labels
        return found
