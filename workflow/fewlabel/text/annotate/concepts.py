"""The base classes of concept sources, which give each token a concept."""

from typing import ClassVar

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.core.fitting import LayerStage, Stage

# The concept of a token that has none.
NONE = 0


class ConceptSource(Stage):
    """Maps each token to one concept."""

    def names(self) -> list[str]:
        """The concepts' names, that of NONE first."""
        raise NotImplementedError

    def annotate(self, corpus: Corpus) -> np.ndarray:
        """Each token's concept, as a place in `names`."""
        raise NotImplementedError

    def sweep(self) -> list[int]:
        """The values of K to choose among, if the source has such a choice."""
        return []

    def with_k(self, k: int | None) -> "ConceptSource":
        """The source with K fixed."""
        return self


class KnowledgeSource(ConceptSource, LayerStage):
    """Concepts from a knowledge base. `fit` sets `names_`, and `compute` gives a token layer."""

    rule: ClassVar[str] = "knowledge"

    def names(self) -> list[str]:
        names: list[str] = vars(self)["names_"]
        return names

    def annotate(self, corpus: Corpus) -> np.ndarray:
        return self.transform(corpus)["token"]


def sweep_of(sources: dict[str, ConceptSource]) -> list[int | None]:
    """The values of K that a model with these sources tries; `[None]` if there is no choice."""
    return [*sorted({k for source in sources.values() for k in source.sweep()})] or [None]
