"""The ConvNet baseline of Baker et al. 2016, as one network with an output for each class."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from fewlabel.core.estimator import Count, Counts, Positive, Share
from fewlabel.core.fitting import FitContext
from fewlabel.models.neural.family import NeuralClassifier
from fewlabel.models.search import Axes

if TYPE_CHECKING:
    from fewlabel.models.neural.layers import Network


class ConvNet(NeuralClassifier, tag="family/convnet"):
    """Convolution, max pooling, dropout and a dense layer."""

    filters: Counts = (128, 256)
    """The numbers of filters to try."""
    window: Counts = (2, 4)
    """The windows to try."""
    dense: Count = 128
    """The size of the dense layer."""
    embeddings: Literal["updated", "fixed"] = "fixed"
    dropout: Share = 0.5
    optimiser: Literal["adagrad", "adam"] = "adam"
    learning_rate: Positive = 0.003
    patience: Count = 3

    def axes(self, context: FitContext) -> Axes:
        return {"window": self.window, "filters": self.filters}

    def build(self, embeddings: np.ndarray) -> "Network":
        from fewlabel.models.neural.convnet_network import MaxPoolNetwork

        return MaxPoolNetwork(
            embeddings,
            len(self.task_.classes),
            update=self.embeddings == "updated",
            dropout_rate=self.dropout,
            dense=self.dense,
            **self.choices_,
        )
