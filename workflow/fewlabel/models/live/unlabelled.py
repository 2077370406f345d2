"""What the live model knows before any label: mentions, descriptions, and what those teach."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel.core.stored import Stored
from fewlabel.models.calibration import sigmoid
from fewlabel.models.class_sizes import with_shares
from fewlabel.models.live.best_word import guess_lifts
from fewlabel.models.live.codebook import Codebook
from fewlabel.models.live.mentions import Mentions
from fewlabel.models.live.rows import Rows
from fewlabel.models.live.weights import prior_logits

# Spreading: its rounds, its ridge penalty, the words' share of its kernel, and the weight that
# the descriptions keep beside its scores.
ROUNDS, PENALTY, WORD_SHARE, DESCRIPTION_WEIGHT = 2, 3.0, 0.2, 0.5
# The inverse temperature of its soft labels, with one label a row and with several.
SHARPNESS = {False: 3.0, True: 1.5}
# With several labels a row, it takes a row to have this many, and a class this share at most.
LABELS_A_ROW, MAX_SHARE = 1.5, 0.3
# To guess at telling words, a text is taken to have a class if it stands out by about this many
# standard deviations. The second number says how sharply.
LIKELY, LIKELY_SHARPNESS = 2.0, 1.5
# An encoder takes "no effusion" to be about effusion, so for findings its say is cut to this.
TRUST_FOR_FINDINGS = 0.4
# Fewer texts show too little of the classes' shapes to spread over.
MIN_TEXTS = 100
# Scores that vary less than this carry no signal, and are not scaled up to unit variance.
MIN_DEVIATION = 0.01


@dataclass
class Scale(Stored, tag="live/scale"):
    """Gives each class's scores a mean of 0, and all of them together a variance of 1."""

    means: np.ndarray
    deviation: float
    multi_label: bool

    @classmethod
    def of(cls, scores: np.ndarray, multi_label: bool) -> "Scale":
        """The scale of some typical scores."""
        unscaled = cls(scores.mean(0), 1.0, multi_label)
        return cls(unscaled.means, max(float(unscaled(scores).std()), MIN_DEVIATION), multi_label)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        centred = scores - self.means
        if not self.multi_label:  # only the lead over the other classes counts
            centred -= centred.mean(1, keepdims=True)
        return centred / self.deviation


def _standardised(scores: np.ndarray, multi_label: bool) -> np.ndarray:
    return Scale.of(scores, multi_label)(scores)


class Unlabelled(Stored, tag="live/unlabelled"):
    """The signals that no label goes into. They are fitted once, and serve every refit."""

    def __init__(self, codebook: Codebook, mentions: Mentions, directions: np.ndarray) -> None:
        """`directions` has a unit vector for each class's description, or zeros."""
        self.codebook, self.mentions, self.directions = codebook, mentions, directions

    def fit(self, reference: Rows) -> Self:
        """Learn from texts that stand for all."""
        multi_label = self.codebook.task.multi_label
        self.mentions.fit(reference.found, encoded=bool(self.directions.any()))
        self.trust_ = TRUST_FOR_FINDINGS if self.mentions.findings_ else 1.0
        self.description_scale_ = Scale.of(reference.vectors @ self.directions.T, multi_label)
        described = self._described(reference)
        mentioned = prior_logits(self.mentions.signals(reference.found), multi_label)
        likely = _standardised(described + mentioned / 2, multi_label)
        likely = _standardised(sigmoid(LIKELY_SHARPNESS * (likely - LIKELY)), multi_label)
        self.lifts_ = guess_lifts(reference.words, likely)
        duals = np.zeros(described.shape, np.float32)
        if len(reference) >= MIN_TEXTS:
            duals = self._spread(reference, described, mentioned)
        self.spread_ = reference.planes(duals, WORD_SHARE)
        self.spread_scale_ = Scale.of(self.spread_.scores(reference), multi_label)
        return self

    def signals(self, rows: Rows) -> dict[str, np.ndarray]:
        """The evidence for each row and class, under the names of `weights.PRIORS`."""
        return self.mentions.signals(rows.found) | {
            "description": self.trust_ * self._described(rows),
            "spread": self.trust_ * self.spread_scale_(self.spread_.scores(rows)),
        }

    def _described(self, rows: Rows) -> np.ndarray:
        return self.description_scale_(rows.vectors @ self.directions.T)

    def _spread(self, reference: Rows, described: np.ndarray, mentioned: np.ndarray) -> np.ndarray:
        """The duals of a ridge regression on soft labels from mentions and descriptions.

        That is how it learns "the heart is enlarged" from the reports that also say
        "cardiomegaly". Between rounds, a text's label comes from the other texts' alone.
        """
        from scipy.linalg import inv

        multi_label = self.codebook.task.multi_label
        kernel = reference.kernel(reference, WORD_SHARE)
        inverse = inv(kernel + PENALTY * np.eye(len(kernel), dtype=np.float32), check_finite=False)
        scores = described
        for _ in range(ROUNDS):
            soft = self._soft_labels(SHARPNESS[multi_label] * scores + mentioned)
            targets = (soft - soft.mean(0)).astype(np.float32)
            duals = inverse @ targets
            held_out = targets - duals / inverse.diagonal()[:, None]
            scores = _standardised(held_out, multi_label) + DESCRIPTION_WEIGHT * described
            scores = _standardised(scores, multi_label)
        return duals

    def _soft_labels(self, logits: np.ndarray) -> np.ndarray:
        """Probabilities that give the classes without children equal shares."""
        leaves = ~self.codebook.has_children
        shares = (leaves + 1e-3) / (leaves + 1e-3).sum()
        if not self.codebook.task.multi_label:
            return with_shares(logits, shares)
        for _ in range(15):
            logits = logits + np.log(
                np.minimum(LABELS_A_ROW * shares, MAX_SHARE) / sigmoid(logits).mean(0)
            )
        return sigmoid(logits)
