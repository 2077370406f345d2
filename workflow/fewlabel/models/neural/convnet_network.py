"""The network of Baker et al.'s ConvNet baseline."""

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from fewlabel.models.neural.batches import Texts
from fewlabel.models.neural.layers import Network, WindowConvolution, dropout, on_device


class MaxPoolNetwork(Network):
    """Convolution, max pooling, dropout and a dense layer (Baker et al. 2016, section 6)."""

    def __init__(
        self,
        embeddings: np.ndarray,
        classes: int,
        *,
        update: bool,
        dropout_rate: float,
        filters: int,
        window: int,
        dense: int,
    ) -> None:
        super().__init__(embeddings, update, 0)
        self.pooled_dropout = dropout_rate
        self.convolution = WindowConvolution(embeddings.shape[1], filters, window)
        self.dense = nn.Linear(filters, dense)
        self.output = nn.Linear(dense, classes)

    def classify(self, vectors: Tensor, batch: Texts) -> Tensor:
        features = self.convolution(vectors, batch)
        # Each token's place, padded with the row's last, which changes no maximum.
        longest = np.diff(batch.bounds).max()
        places = on_device(
            np.minimum(batch.bounds[:-1, None] + np.arange(longest), batch.bounds[1:, None] - 1),
            features,
        )
        best = functional.max_pool2d(
            features.detach()[places].unsqueeze(1).permute(0, 3, 1, 2),
            (1, longest),
            return_indices=True,
        )[1].flatten(1)
        pooled = features.gather(0, places.gather(1, best)).relu()
        return self.output(self.dense(dropout(pooled, self.pooled_dropout, self.training)).relu())
