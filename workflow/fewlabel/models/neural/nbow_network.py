"""The neural bag of words with concepts (Liu et al. 2017, sections 3.1, 3.2 and 5.4)."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from fewlabel.core import ragged
from fewlabel.models.neural.batches import Texts
from fewlabel.models.neural.layers import Network, WindowConvolution, on_device

_BLOCK = 16


class DirectMapping(nn.Module):
    """e(c): a vector of its own for each concept."""

    def __init__(self, concepts: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.empty(concepts, outputs).uniform_(-0.1, 0.1))

    def forward(self, words: Tensor, concepts: np.ndarray) -> Tensor:
        return self.vectors.index_select(0, on_device(np.ascontiguousarray(concepts), words))


class GatedMapping(nn.Module):
    """g(x) = tanh(W_c · e(x) + b_c), with a matrix and a bias for each concept c."""

    def __init__(self, concepts: int, inputs: int, outputs: int) -> None:
        super().__init__()
        bound = inputs**-0.5
        self.weight = nn.Parameter(torch.empty(concepts, inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(concepts, 1, outputs))

    def forward(self, words: Tensor, concepts: np.ndarray) -> Tensor:
        # Lay the words out in blocks of one concept each, for one batched product.
        sizes = np.bincount(concepts)
        blocks = -(-sizes // _BLOCK)
        starts = np.repeat(
            ragged.bounds_of(blocks)[:-1] * _BLOCK - ragged.bounds_of(sizes)[:-1], sizes
        )
        places = np.empty(len(concepts), np.int64)
        places[concepts.astype(np.int16 if len(sizes) < 2**15 else int).argsort(kind="stable")] = (
            starts + np.arange(len(concepts))
        )
        slots, owners = (
            on_device(places, words),
            on_device(np.repeat(np.arange(len(sizes)), blocks), words),
        )
        laid_out = words.new_zeros(len(owners) * _BLOCK, words.shape[1]).index_add_(0, slots, words)
        mapped = torch.baddbmm(
            self.bias.index_select(0, owners),
            laid_out.view(len(owners), _BLOCK, -1),
            self.weight.index_select(0, owners),
        )
        return mapped.flatten(0, 1).index_select(0, slots).tanh_()


class Attention(nn.Module):
    """The score tanh(W_q · h + b_q)ᵀ q, whose softmax over a row weighs its tokens."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.project = nn.Linear(inputs, size)
        self.query = nn.Parameter(torch.empty(size).uniform_(-(size**-0.5), size**-0.5))

    def forward(self, vectors: Tensor) -> Tensor:
        return self.project(vectors).tanh_() @ self.query


class ConvolutionContext(WindowConvolution):
    """ĥ_i = tanh(W_c · (h_(i-1) ⊕ h_i ⊕ h_(i+1)) + b)."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__(inputs, size, 3)

    def forward(self, vectors: Tensor, batch: Texts) -> Tensor:
        return super().forward(vectors, batch).tanh_()


class RecurrentContext(nn.Module):
    """ĥ_i = tanh(W_h · h_i + W_r · ĥ_(i-1) + b)."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        # Only its weights are used: its backward pass would take quadratic time.
        self.rnn = nn.RNN(inputs, size)

    def forward(self, vectors: Tensor, batch: Texts) -> Tensor:
        steps, lengths = ragged.positions(batch.bounds), np.diff(batch.bounds)
        rows = ragged.owners(batch.bounds)
        # Step by step, and within a step the longest rows first.
        order = np.lexsort((rows, -lengths[rows], steps))
        weights = dict(self.rnn.named_parameters())
        mapped = vectors @ weights["weight_ih_l0"].T + weights["bias_ih_l0"] + weights["bias_hh_l0"]
        inputs = mapped.index_select(0, on_device(batch.tokens[order], vectors))
        first, *later = inputs.split(np.bincount(steps).tolist())
        states, recurrent = [first.tanh()], weights["weight_hh_l0"].T
        for step in later:
            before = states[-1] if len(step) == len(states[-1]) else states[-1][: len(step)]
            states.append(torch.addmm(step, before, recurrent).tanh_())
        return torch.cat(states).index_select(0, on_device(order.argsort(), vectors))


MAPPINGS = {"direct": DirectMapping, "gated": GatedMapping}
CONTEXTS = {"convolution": ConvolutionContext, "recurrence": RecurrentContext}


class NbowNetwork(Network):
    """h = e(x) ⊕ a vector for each concept; z = a weighted mean of h; then hidden layers."""

    def __init__(
        self,
        embeddings: np.ndarray,
        classes: int,
        *,
        update: bool,
        dropout_rate: float,
        mapping: str,
        concepts: Sequence[int],
        concept_size: int,
        context: str,
        context_size: int | None = None,
        attention: bool,
        attention_size: int | None = None,
        hidden: Sequence[int],
    ) -> None:
        super().__init__(embeddings, update, dropout_rate)
        self.mappings = nn.ModuleList(
            MAPPINGS[mapping](n, embeddings.shape[1], concept_size) for n in concepts
        )
        sizes = [embeddings.shape[1] + concept_size * len(concepts), *hidden]
        self.context = None
        if context in CONTEXTS:
            inputs, sizes[0] = sizes[0], context_size or sizes[0]
            self.context = CONTEXTS[context](inputs, sizes[0])
        self.attention = Attention(sizes[0], attention_size or sizes[0]) if attention else None
        self.hidden = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.output = nn.Linear(sizes[-1], classes)
        if not (update or hidden or self.context):
            self.fixed_inputs = embeddings.shape[1]

    def represent(self, batch: Texts) -> Tensor:
        words = self.embed(batch)
        concepts = [
            mapping(words, batch.types[:, index]) for index, mapping in enumerate(self.mappings, 1)
        ]
        return torch.cat([words, *concepts], 1) if concepts else words

    def classify(self, vectors: Tensor, batch: Texts) -> Tensor:
        items = batch.tokens
        if self.context is not None:
            vectors, items = self.context(vectors, batch), np.arange(len(items))
        pooled = self.pool(vectors, items, batch)
        for layer in self.hidden:
            pooled = layer(pooled).relu()
        return self.output(pooled)

    def pool(self, vectors: Tensor, items: np.ndarray, batch: Texts) -> Tensor:
        """z = Σ α_i h_i for each row, where token i has the vector `items[i]`."""
        rows = ragged.owners(batch.bounds).astype(np.int64)
        if self.attention is None:
            weights = on_device((1 / np.diff(batch.bounds)).astype(np.float32)[rows], vectors)
        else:
            # An explanation credits what is attended to, so no gradient passes through α then.
            scores = self.attention(vectors if self.training else vectors.detach())
            scores, owners = (
                scores.index_select(0, on_device(items, vectors)),
                on_device(rows, vectors),
            )
            highest = np.maximum.reduceat(scores.detach().cpu().numpy(), batch.bounds[:-1])
            weights = (scores - on_device(highest[rows], scores)).exp()
            weights = weights / weights.new_zeros(len(batch)).index_add_(
                0, owners, weights
            ).index_select(0, owners)
        cells = on_device(rows * len(vectors) + items, vectors)
        mixing = weights.new_zeros(len(batch) * len(vectors)).index_add_(0, cells, weights)
        return mixing.view(len(batch), -1) @ vectors
