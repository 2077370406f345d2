"""The DCNN baseline of Liu et al. 2017."""

from typing import TYPE_CHECKING

import numpy as np

from fewlabel.core.estimator import Count, Counts
from fewlabel.models.neural.family import NeuralClassifier

if TYPE_CHECKING:
    from fewlabel.models.neural.layers import Network


class Dcnn(NeuralClassifier, tag="family/dcnn"):
    """A convolutional network with dynamic k-max pooling."""

    maps: Counts = (3, 6)
    """The feature maps of each layer."""
    widths: Counts = (5, 3)
    """The width of each layer's filters."""
    top_k: Count = 4
    """What the last layer's pooling keeps."""
    max_tokens: Count | None = 200

    def __post_init__(self) -> None:
        if len(self.maps) != len(self.widths):
            raise ValueError("`maps` and `widths` need an entry each for every layer")

    def build(self, embeddings: np.ndarray) -> "Network":
        from fewlabel.models.neural.dcnn_network import DynamicNetwork

        return DynamicNetwork(
            embeddings,
            len(self.task_.classes),
            update=self.embeddings == "updated",
            dropout_rate=self.dropout,
            maps=self.maps,
            widths=self.widths,
            top=self.top_k,
        )
