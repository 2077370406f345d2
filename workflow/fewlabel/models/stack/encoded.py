"""The members of a stack that build on a pretrained encoder, frozen or fine-tuned."""

import hashlib
from collections.abc import Callable
from dataclasses import field
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from fewlabel.core.corpus import Level, concatenate
from fewlabel.core.fitting import FitContext, Stage
from fewlabel.models.classifier import Credit
from fewlabel.models.linear import frozen
from fewlabel.models.stack.features import FeatureCache, Words
from fewlabel.models.stack.members import Member, MemberData
from fewlabel.text.encoders.descriptions import describe_classes
from fewlabel.text.encoders.effort import SCALE, Schedule
from fewlabel.text.encoders.encoder import CHUNK, Encoder
from fewlabel.text.encoders.sample import encoded_sample
from fewlabel.text.encoders.space import VectorSpace
from fewlabel.text.features.ngrams import Ngrams
from fewlabel.text.vectors.words import unit_rows

if TYPE_CHECKING:
    from fewlabel.text.encoders.network import Network

# With fewer texts than this, the descriptions stand in for them to set the centre and the scale.
# A text is then taken to be this like its class's description.
FEW_TEXTS, TEXT_LIKENESS = 4, 0.3
# The commonest words that can be an encoder's evidence.
MAX_EVIDENCE_WORDS = 20_000
# How many examples a description counts for in the head that fine-tuning starts from.
START_DESCRIPTION_WEIGHT = 1.5


class EncodedInputs(Stage):
    """What the encoder's members of one level share: the vectors of all training text."""

    encoder: Encoder
    level: Level
    descriptions: dict[str, str] = field(default_factory=dict)

    def uses_training_set(self) -> bool:
        return True

    def fit(self, context: FitContext) -> Self:
        training, encoder = context.training, context.fitted(self.encoder)
        task, corpus = training.tasks[self.level], training.labelled.corpus
        if self.level == "document":
            corpus = concatenate([corpus, encoded_sample(training.unlabelled)])
        texts, described = (
            corpus.row_texts(self.level),
            describe_classes(task.classes, self.descriptions),
        )
        stand_ins = list(filter(None, described)) * (len(texts) < FEW_TEXTS)
        vectors = encoder.vectors(texts + stand_ins)
        self.space_ = VectorSpace(encoder, vectors.mean(0))
        rows = self.space_.project(vectors)
        rows[len(texts) :] *= TEXT_LIKENESS
        self.problem_ = frozen.Problem(
            rows,
            training.labelled.targets[self.level],
            self.space_.directions(described),
            task.multi_label,
        )
        cache = FeatureCache(corpus)
        words = Words(
            ngrams=Ngrams(drop_stop_words=True).fit(corpus), max_columns=MAX_EVIDENCE_WORDS
        )
        self.words_ = words.fit(cache, self.level)
        self.word_matrix_ = cache.matrix(words, self.level)
        return self

    def word_weights(self, scores: np.ndarray) -> np.ndarray:
        """Weights on words that imitate the scores of the training text, classes by words."""
        matrix = self.word_matrix_
        scores = scores[: matrix.shape[0]] - scores.mean(0)
        weights = (matrix.T @ scores) / (matrix.power(2).sum(0) + 1)[:, None]
        imitated = matrix @ weights
        scale = (imitated * scores).sum() / (np.square(imitated).sum() + 1e-9)
        return np.ascontiguousarray(scale * weights.T, np.float32)


class FrozenMember(Member, tag="member/frozen"):
    """A hyperplane for each class in the encoder's space.

    Its evidence comes from weights on words that imitate its scores, at no cost in encoding.
    """

    def attach(
        self, inputs: EncodedInputs, solve: Callable[[frozen.Problem], frozen.Solution]
    ) -> Self:
        """Say what `learn` is to solve, and how."""
        self._inputs, self._solve = inputs, solve
        return self

    def learn(self, data: MemberData) -> np.ndarray:
        inputs, solve = vars(self).pop("_inputs"), vars(self).pop("_solve")
        solution = solve(inputs.problem_)
        self.space_, self.weights_ = inputs.space_, solution.weights.astype(np.float32)
        self._typical = inputs.problem_.vectors @ self.weights_
        self.words_, self.word_weights_ = inputs.words_, inputs.word_weights(self._typical)
        return solution.held_out.astype(np.float32)

    def typical_scores(self, held_out: np.ndarray) -> np.ndarray:
        # Unlabelled rows show the scale better than a few labelled ones, and also with none.
        return np.vstack([held_out, vars(self).pop("_typical")[len(held_out) :]])

    def raw_scores(self, cache: FeatureCache) -> np.ndarray:
        texts = cache.corpus.row_texts(self.level)
        return (
            cache.once((self.space_, self.level), lambda: self.space_.transform(texts))
            @ self.weights_
        )

    def credit(self, cache: FeatureCache, wanted: np.ndarray) -> Credit:
        return self.words_.credit(cache, self.level, self.word_weights_, wanted / self.scale_)


class TunedMember(Member, tag="member/tuned"):
    """The encoder, fine-tuned once without each inner fold.

    Those runs give the out-of-fold scores, and the mean of their weights stands in for a final
    run (Wortsman et al. 2022). It adds nothing to the evidence.
    """

    def attach(self, inputs: EncodedInputs, plan: Schedule, folds: np.ndarray, seed: int) -> Self:
        """Say what `learn` is to train on, and for how long."""
        self._job = inputs, plan, folds, seed
        return self

    def learn(self, data: MemberData) -> np.ndarray:
        from fewlabel.text.encoders.tuning import Tuner

        inputs, plan, folds, seed = vars(self).pop("_job")
        self.encoder_ = encoder = inputs.space_.encoder
        texts, gold = data.labelled.corpus.row_texts(self.level), data.gold
        tuner = Tuner(encoder, encoder.splitter.split(texts), gold, data.task.multi_label)
        width = encoder.widths[0]
        vectors, described = (
            encoder.vectors(texts)[:, :width],
            inputs.problem_.descriptions[:, :width],
        )
        self.middle_ = vectors.mean(0)
        scores, runs = np.zeros(gold.shape, np.float32), []
        for fold in np.unique(folds):
            rows, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            means = gold[rows].T @ unit_rows(vectors[rows] - self.middle_)
            start = unit_rows(means + START_DESCRIPTION_WEIGHT * described + 1e-6)
            runs.append(run := tuner.tune(rows, plan.tokens, self.middle_, start, seed))
            scores[held] = self._logits(tuner.vectors(held), run.head, run.offsets)
        self.head_ = unit_rows(np.mean([run.head for run in runs], 0))
        self.offsets_ = np.mean([run.offsets for run in runs], 0)
        # Side by side, the runs' factors multiply to the mean of their changes.
        self.factors_ = {
            layer: [
                np.hstack([run.factors[layer][0] for run in runs]) / len(runs),
                np.vstack([run.factors[layer][1] for run in runs]),
            ]
            for layer in runs[0].factors
        }
        return scores

    def _logits(self, vectors: np.ndarray, head: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        return SCALE * unit_rows(vectors - self.middle_) @ head.T + offsets

    @cached_property
    def _network(self) -> "Network":
        from fewlabel.text.encoders.network import Network

        encoder = self.encoder_
        changes = {layer: up @ down for layer, (up, down) in self.factors_.items()}
        return Network(encoder.model_, encoder.splitter, encoder.int8, encoder.device, changes)

    def raw_scores(self, cache: FeatureCache) -> np.ndarray:
        # Kept with the corpus, so that finding the evidence does not encode it again.
        name, layers = (
            f"tuned-{hashlib.sha256(self.head_.tobytes()).hexdigest()}",
            cache.corpus.layers,
        )
        if name not in layers:
            texts = cache.corpus.row_texts(self.level)
            order = np.argsort([len(text) for text in texts], kind="stable")
            scores = np.zeros((len(texts), len(self.head_)), np.float32)
            for first in range(0, len(order), CHUNK):
                rows = order[first : first + CHUNK]
                vectors = self._network.encode(
                    self.encoder_.splitter.split([texts[row] for row in rows])
                )
                scores[rows] = self._logits(
                    vectors[:, : len(self.middle_)], self.head_, self.offsets_
                )
            layers[name] = {self.level: scores}
        return layers[name][self.level]

    def credit(self, cache: FeatureCache, wanted: np.ndarray) -> Credit:
        return Credit(np.zeros(len(cache.corpus.tokens), np.float32))
