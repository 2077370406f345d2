"""An encoder's vectors as the rows of a matrix: centred, of unit length, and weighted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewlabel.core.stored import Stored
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.vectors.words import unit_rows

# Each pool's share of the kernel, in the order of `Network.encode`. Chosen on the suite's
# training rows, where the inner pools add a point to the embedding alone.
POOL_SHARES = (0.4, 0.2, 0.2, 0.2)


@dataclass(eq=False)
class VectorSpace(Stored, tag="encoder/space"):
    """`centre` is the mean vector of the training text."""

    encoder: Encoder
    centre: np.ndarray

    def project(self, vectors: np.ndarray) -> np.ndarray:
        """Each pool centred and scaled, so that a row has length 1."""
        pools = np.hsplit(vectors - self.centre, np.cumsum(self.encoder.widths)[:-1])
        scaled = zip(pools, POOL_SHARES, strict=True)
        return np.hstack([unit_rows(pool) * share**0.5 for pool, share in scaled])

    def transform(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text."""
        return self.project(self.encoder.vectors(texts))

    def directions(self, descriptions: Sequence[str]) -> np.ndarray:
        """A unit vector for each description, in the embedding's columns. An empty one gets zeros.

        Descriptions resemble each other more than any text, so they are centred on their own mean.
        """
        rows = np.zeros((len(descriptions), len(self.centre)), np.float32)
        given, width = np.flatnonzero([bool(text) for text in descriptions]), self.encoder.widths[0]
        vectors = self.encoder.vectors([descriptions[number] for number in given.tolist()])
        centre = vectors.mean(0) if len(given) > 1 else self.centre
        rows[given, :width] = unit_rows((vectors - centre)[:, :width])
        return rows
