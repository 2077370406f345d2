"""SVMs on the features of the multi-level embedding (Baker et al. 2016, section 3.4)."""

from dataclasses import field
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from scipy import sparse

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.estimator import Count, Positive, Positives
from fewlabel.core.fitting import FitContext, Stage
from fewlabel.core.training import Holdout
from fewlabel.models.classifier import Classifier, Credit
from fewlabel.models.linear.svm import Design, Mixed, side_by_side
from fewlabel.models.linear.tuned import Norms, TunedSvm
from fewlabel.models.search import Axes, Choice
from fewlabel.text.embed.multilevel import MultilevelEmbedding
from fewlabel.text.features.class_similarity import ITERATIONS
from fewlabel.text.features.location import location
from fewlabel.text.features.multilevel import MultilevelFeatures
from fewlabel.text.features.ngrams import Ngrams, Tfidf
from fewlabel.text.features.occurrences import count, credit, normalise

Block = Literal["embed", "class-sim", "word-dist", "location", "mean", "words"]
_HOLDOUT: Holdout = "fifth"
# On fewer held-out documents a search picks by luck, so the first value of each setting is used.
MIN_TO_SEARCH = 100
_SPARSE = ("word-dist", "words")


class EmbeddingClassifier(Classifier):
    """The parameters of the families that build on the multi-level embedding."""

    embedding: MultilevelEmbedding = field(default_factory=MultilevelEmbedding)
    """The embedding's parameters."""
    exact: bool = False
    """Solve CLASS-SIM's transport problem exactly, with POT. It is far slower."""
    iterations: Annotated[int, Field(ge=4)] = ITERATIONS
    """The steps of Sinkhorn's method, which otherwise approximates it."""
    max_class_words: Count = 1000
    """The longest word list of a class in CLASS-SIM."""

    def features_of(self, **embedding: Any) -> MultilevelFeatures:
        """The features of the embedding, with some of its parameters changed."""
        return MultilevelFeatures(
            embedding=self.embedding.clone(**embedding),
            exact=self.exact,
            iterations=self.iterations,
            max_class_words=self.max_class_words,
        )

    def cosine_credit(
        self, features: MultilevelFeatures, corpus: Corpus, wanted: np.ndarray
    ) -> Credit:
        """Credit words by how near they are to the wanted classes in the embedding."""
        words = features.word_occurrences(corpus)
        rows = ragged.owners(corpus.bounds(self.level_))
        nearness = np.einsum("ij,ji->i", wanted[rows], features.word_cosines()[:, words])
        return Credit(np.where(words >= 0, nearness, 0))


class MultilevelSvm(TunedSvm, EmbeddingClassifier, tag="family/multilevel"):
    """A linear SVM for each class over blocks of features, each normalised on its own."""

    features: Annotated[tuple[Block, ...], Field(min_length=1)] = (
        "embed",
        "class-sim",
        "word-dist",
    )
    """The blocks. `location` applies to sentences.

    Two are not the paper's: `mean`, a weighted mean of the word vectors, and `words`, the TF-IDF of
    words and pairs. They carry the model when labels are few.
    """
    block_weights: dict[Block, Positive] = field(default_factory=dict)
    """Fixed weights of some blocks, in place of 1."""
    norm: Norms = ("l2",)
    """The norms to try."""
    joint: bool = True
    """Learn the levels and classes jointly. If not, `embed` is the only block that makes sense."""
    dense_weights: Positives | None = (0.3, 0.1, 1.0)
    """The weights to try for the dense blocks, or null for the paper's equal ones.

    The embedding has seen the training labels, so training rows have better features than new
    rows, and inner folds that share the embedding cannot tell. With weights to try, all choices
    are made on a fifth of the documents, through a second embedding that never saw their labels.
    """

    def needs(self) -> list[Stage]:
        levels: list[Level] = ["document", "sentence"]
        if not self.joint:
            return [self.features_of(levels=level) for level in levels]
        return [
            self.features_of(),
            *([self.features_of(hidden=_HOLDOUT)] if self.dense_weights else []),
        ]

    def fit_features(self, context: FitContext) -> Axes:
        self.features_ = context.fitted(
            self.features_of(levels="joint" if self.joint else self.level_)
        )
        if "words" in self.features:
            corpus = context.training.labelled.corpus
            self.ngrams_ = Ngrams(order=2).fit(corpus)
            self.tfidf_ = Tfidf().fit(self._ngram_counts(corpus))
        return {"norm": self.norm, "dense_weight": self.dense_weights or (1.0,)}

    def learn(self, context: FitContext) -> None:
        if not (self.dense_weights and self.joint):
            super().learn(context)
            return
        axes = self.fit_features(context)
        labelled = context.training.labelled
        gold = labelled.targets[self.level_]
        held = context.training.held_out(_HOLDOUT)[labelled.corpus.documents_of(self.level_)]
        blind = context.fitted(self.features_of(hidden=_HOLDOUT))
        searched = context.training.held_out(_HOLDOUT).sum() >= MIN_TO_SEARCH
        self.tune(self._blocks(blind, labelled.corpus), gold, [held], axes, searched)
        self.fit_chosen(self.extract(labelled.corpus), gold)

    def extract(self, corpus: Corpus) -> dict[Block, Any]:
        return self._blocks(self.features_, corpus)

    def _blocks(self, features: MultilevelFeatures, corpus: Corpus) -> dict[Block, Any]:
        makers = {
            "word-dist": features.word_distances,
            "embed": features.embed,
            "class-sim": features.class_similarity,
            "mean": features.mean_vectors,
            "words": lambda corpus, level: self.tfidf_.transform(self._ngram_counts(corpus)),
            "location": lambda corpus, level: (
                location(corpus) if level == "sentence" else np.zeros((len(corpus), 1))
            ),
        }
        return {name: makers[name](corpus, self.level_) for name in self.features}

    def _ngram_counts(self, corpus: Corpus) -> sparse.csr_array:
        occurrences = self.ngrams_.occurrences(corpus, 2)
        return count(occurrences, corpus.bounds(self.level_), self.ngrams_.width(2))

    def design(self, extracted: dict[Block, Any], choice: Choice) -> Design:
        order = 1 if choice["norm"] == "l1" else 2
        weight = {name: self.block_weights.get(name, 1.0) for name in extracted}
        dense = [
            choice["dense_weight"]
            * weight[name]
            * block
            / np.maximum(np.linalg.norm(block, order, 1, True), 1e-12)
            for name, block in extracted.items()
            if name not in _SPARSE
        ]
        words = [extracted["words"] * weight["words"]] if "words" in extracted else []
        blocks = [
            side_by_side([normalise(block, order) * weight["word-dist"], *words])
            for block in extracted.get("word-dist", ())
        ] or words
        if not (blocks and dense):
            return blocks or [side_by_side(dense)]
        shared = side_by_side(dense).astype(np.float32, copy=False)
        return [Mixed(block, shared) for block in blocks]

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        if "word-dist" not in self.features:
            return self.cosine_credit(self.features_, corpus, wanted)
        cosines = self.features_.word_cosines()
        counts = self.features_.word_counts(corpus, self.level_)
        rows = ragged.owners(corpus.bounds(self.level_))
        weights = cosines * self.weights_[:, : cosines.shape[1]]
        return Credit(
            credit(self.features_.word_occurrences(corpus), rows, counts.sign(), weights, wanted)
        )
