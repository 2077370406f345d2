"""NBOW, NBOW-DM, NBOW-GM, CNN-GM and RNN-GM of Liu et al. 2017, as one model built from parts."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from fewlabel.core.estimator import Count
from fewlabel.core.fitting import FitContext, Stage
from fewlabel.models.neural.family import NeuralClassifier
from fewlabel.models.search import Axes, Choice
from fewlabel.text.annotate.concepts import ConceptSource, sweep_of

if TYPE_CHECKING:
    from fewlabel.models.neural.layers import Network


class Nbow(NeuralClassifier, tag="family/nbow"):
    """A neural bag of words and their concepts."""

    concepts: dict[str, ConceptSource]
    """The names of the concept sources. By default, the dataset's."""
    mapping: Literal["gated", "direct", "none"] = "gated"
    """How a concept gets its vector: from the word's, by itself, or not at all."""
    concept_size: Count = 20
    """The length of that vector."""
    pooling: Literal["attention", "mean"] = "attention"
    """How a text's vectors become one."""
    attention_size: Count | None = None
    """The length of attention's query vector. By default, that of a token's vector."""
    context: Literal["none", "convolution", "recurrence"] = "none"
    """Let each token see its two neighbours, or all that came before it."""
    context_size: Count | None = None
    """The length of a token's vector after that. By default, as before it."""
    hidden: tuple[Count, ...] = ()
    """The sizes of hidden layers after pooling."""

    @property
    def _mapped(self) -> dict[str, ConceptSource]:
        return {} if self.mapping == "none" else self.concepts

    def needs(self) -> list[Stage]:
        return [self.vectors, *self._mapped.values()]

    def axes(self, context: FitContext) -> Axes:
        return {"k": self.values_of_k(context, sweep_of(self._mapped))}

    def sources(self, context: FitContext, choice: Choice) -> list[ConceptSource]:
        return [context.fitted(source).with_k(choice["k"]) for source in self._mapped.values()]

    def build(self, embeddings: np.ndarray) -> "Network":
        from fewlabel.models.neural.nbow_network import NbowNetwork

        return NbowNetwork(
            embeddings,
            len(self.task_.classes),
            update=self.embeddings == "updated",
            dropout_rate=self.dropout,
            mapping=self.mapping,
            concepts=[len(source.names()) for source in self.sources_],
            concept_size=self.concept_size,
            context=self.context,
            context_size=self.context_size,
            attention=self.pooling == "attention",
            attention_size=self.attention_size,
            hidden=self.hidden,
        )
