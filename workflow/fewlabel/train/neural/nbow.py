"""NBOW, NBOW-DM, NBOW-GM, CNN-GM and RNN-GM of Liu et al. 2017, as one model built from parts."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from fewlabel.annotate.concepts import ConceptSource, sweep_of
from fewlabel.estimator import Count
from fewlabel.fitting import Bench, Part
from fewlabel.train.neural.family import NeuralClassifier
from fewlabel.train.search import Axes, Choice

if TYPE_CHECKING:
    from fewlabel.train.neural.layers import Network


class Nbow(NeuralClassifier):
    """A neural bag of words and their concepts."""

    concepts: dict[str, ConceptSource]
    """The names of the concept sources. By default, the dataset's."""
    mapping: Literal["gated", "direct", "none"] = "gated"
    """How a concept gets its vector: from the word's, by itself, or not at all."""
    concept_size: Count = 20
    """The length of that vector."""
    pooling: Literal["attention", "mean"] = "attention"
    """How a text's vectors become one."""
    context: Literal["none", "convolution", "recurrence"] = "none"
    """Let each token see its two neighbours, or all that came before it."""
    hidden: tuple[Count, ...] = ()
    """The sizes of hidden layers after pooling."""

    @property
    def _mapped(self) -> dict[str, ConceptSource]:
        return {} if self.mapping == "none" else self.concepts

    def needs(self) -> list[Part]:
        return [self.vectors, *self._mapped.values()]

    def axes(self, bench: Bench) -> Axes:
        return {"k": self.values_of_k(bench, sweep_of(self._mapped))}

    def sources(self, bench: Bench, choice: Choice) -> list[ConceptSource]:
        return [bench.part(source).at(choice["k"]) for source in self._mapped.values()]

    def build(self, embeddings: np.ndarray) -> "Network":
        from fewlabel.train.neural.nbow_network import NbowNetwork

        return NbowNetwork(
            embeddings,
            len(self.task_.classes),
            update=self.embeddings == "updated",
            dropout_rate=self.dropout,
            mapping=self.mapping,
            concepts=[len(source.names()) for source in self.sources_],
            concept_size=self.concept_size,
            context=self.context,
            attention=self.pooling == "attention",
            hidden=self.hidden,
        )
