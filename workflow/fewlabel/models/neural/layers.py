"""The base of the networks, and the layers that they share."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fewlabel.models.neural.batches import Texts


def on_device(array: np.ndarray, like: Tensor) -> Tensor:
    """An array as a tensor beside `like`."""
    return torch.from_numpy(array).to(like.device)


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """Inverted dropout. Drawing a byte for each value is several times faster than torch's own."""
    if not (training and rate):
        return values
    draws = torch.empty(values.numel() // 8 + 1, dtype=torch.int64, device=values.device)
    octets = draws.random_(-(2**63), None).view(torch.uint8)[: values.numel()].view(values.shape)
    dropped = round(256 * rate)
    return values * (octets >= dropped).to(values.dtype).mul_(256 / (256 - dropped))


def with_zero_row(values: Tensor) -> Tensor:
    """`values` and, after them, the row that padding points to."""
    return functional.pad(values, (0, 0, 0, 1))


class Network(nn.Module):
    """Gives each type a vector, and then each row its logits."""

    output: nn.Linear
    # How many of the output layer's first inputs training cannot change.
    fixed_inputs = 0

    def __init__(self, embeddings: np.ndarray, update: bool, dropout_rate: float) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.from_numpy(embeddings.copy()), requires_grad=update)
        self.dropout_rate = dropout_rate

    def embed(self, batch: Texts) -> Tensor:
        """Each type's word vector, after dropout. The gradient has one row for each word."""
        words, word_of = np.unique(batch.types[:, 0], return_inverse=True)
        vectors = functional.embedding(
            on_device(words, self.embeddings), self.embeddings, sparse=True
        )
        if len(words) < len(word_of) or (words != batch.types[:, 0]).any():
            vectors = vectors.index_select(0, on_device(word_of, vectors))
        return dropout(vectors, self.dropout_rate, self.training)

    def represent(self, batch: Texts) -> Tensor:
        """A vector for each type: its word's, followed by one for each concept source."""
        return self.embed(batch)

    def classify(self, vectors: Tensor, batch: Texts) -> Tensor:
        """The logits of each row."""
        raise NotImplementedError

    def forward(self, batch: Texts) -> Tensor:
        return self.classify(self.represent(batch), batch)


class WindowConvolution(nn.Module):
    """An affine map of the vectors in a window around each token, with zeros past a row's ends."""

    def __init__(self, inputs: int, outputs: int, window: int) -> None:
        super().__init__()
        self.window = window
        bound = (inputs * window) ** -0.5
        self.weight = nn.Parameter(torch.empty(inputs, window, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, vectors: Tensor, batch: Texts) -> Tensor:
        # Map each type once for each place in the window; a token then only adds up.
        mapped = (with_zero_row(vectors) @ self.weight.flatten(1)).view(-1, len(self.bias))
        windows = batch.windows((self.window - 1) // 2, self.window // 2) * self.window + np.arange(
            self.window
        )
        return functional.embedding_bag(on_device(windows, mapped), mapped, mode="sum") + self.bias
