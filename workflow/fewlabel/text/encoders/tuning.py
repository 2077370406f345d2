"""Fine-tune the upper half of an encoder, with low-rank changes to its weights (Hu et al. 2022).

The constants were chosen on the suite's training rows: see docs/results/few-labels.md.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor, nn
from torch.nn import functional

from fewlabel.core import ragged
from fewlabel.core.progress import progress
from fewlabel.text.encoders.effort import SCALE
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.encoders.pieces import Pieces
from fewlabel.text.encoders.pooling import embedding
from fewlabel.text.encoders.torch_transformer import build_transformer
from fewlabel.text.vectors.words import unit_rows

RANK, BATCH_TEXTS = 16, 8
# The rate for runs of up to `SHORT_RUN` steps. It falls with the square root of a longer run's.
LEARNING_RATE, SHORT_RUN = 4e-3, 100
HEAD_LEARNING_RATE, WARM_UP = 1e-3, 0.1
LABEL_SMOOTHING = 0.1
# Of a longer text, each step reads this many pieces, which bounds the memory.
MAX_PIECES = 4


@dataclass
class Tuned:
    """What one run learned. A layer's weight changes by the product of its two factors."""

    factors: dict[str, tuple[np.ndarray, np.ndarray]]
    # A unit vector and an offset for each class.
    head: np.ndarray
    offsets: np.ndarray


class Frozen(nn.Module):
    """A linear layer that is not trained, and so can run in fewer bits than the rest."""

    def __init__(self, linear: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        # Some architectures look at a layer's `weight` for its type.
        self.linear, self.weight = linear.to(dtype), torch.empty(0)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.linear(inputs.to(self.linear.weight.dtype)).float()


class LowRank(nn.Module):
    """A frozen linear layer, plus a trained change of low rank that starts at zero."""

    def __init__(self, frozen: Frozen, random: torch.Generator) -> None:
        super().__init__()
        self.frozen, self.weight = frozen, torch.empty(0)
        size = frozen.linear.in_features
        self.down = nn.Parameter(torch.randn(RANK, size, generator=random) / size**0.5)
        self.up = nn.Parameter(torch.zeros(frozen.linear.out_features, RANK))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        outputs = self.frozen(rows)
        return torch.addmm(outputs, rows @ self.down.T, self.up.T).view(*inputs.shape[:-1], -1)


class Tuner:
    """Fine-tunes one encoder on subsets of the same texts."""

    def __init__(
        self, encoder: Encoder, pieces: Pieces, gold: np.ndarray, multi_label: bool
    ) -> None:
        self.pieces, self.gold, self.multi_label = pieces, gold, multi_label
        self.device, self.splitter = encoder.device, encoder.splitter
        self.network = build_transformer(
            json.loads(encoder.model_.config), encoder.model_.weights, {}
        )
        dtype = _frozen_type(encoder)
        layers = [
            (name, Frozen(layer, dtype))
            for name, layer in self.network.named_modules()
            if type(layer) is nn.Linear
        ]
        for name, frozen in layers:
            self.network.set_submodule(name, frozen)
        # The upper half starts where a block does.
        blocks = [_block_of(name) for name, _ in layers]
        self.upper = dict(layers[blocks.index(blocks[len(layers) // 2]) :])
        self.padding = getattr(self.network.config, "pad_token_id", None) or 0

    def tune(
        self, rows: np.ndarray, tokens: int, centre: np.ndarray, head: np.ndarray, seed: int
    ) -> Tuned:
        """Train on these rows until `tokens` tokens have been read, starting from `head`."""
        generator = torch.Generator().manual_seed(seed)
        adapters = {name: LowRank(layer, generator) for name, layer in self.upper.items()}
        for name, adapter in adapters.items():
            self.network.set_submodule(name, adapter)
        self.network.to(self.device)
        share = (self.gold[rows].sum(0) + 0.5) / (len(rows) + 1)
        start = np.log(share / (1 - share)) * self.multi_label
        classes, offsets = (nn.Parameter(self._tensor(values)) for values in (head, start))
        trained = [weights for weights in self.network.parameters() if weights.requires_grad]
        groups: list[dict[str, Any]] = [
            {"params": trained},
            {"params": [classes, offsets], "lr": HEAD_LEARNING_RATE},
        ]
        random = np.random.default_rng(seed)
        batches = list(self._batches(rows, tokens, random))
        steps, middle = max(len(batches), 1), self._tensor(centre)
        rate = LEARNING_RATE * min(SHORT_RUN / steps, 1) ** 0.5
        optimiser = torch.optim.AdamW(groups, rate, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser,
            lambda step: min((step + 1) / WARM_UP, (steps - step) / (1 - WARM_UP), steps) / steps,
        )
        for batch in progress(batches, "fine-tuning, steps"):
            vectors = functional.normalize(self._vectors(batch, random) - middle)
            logits = SCALE * vectors @ functional.normalize(classes).T + offsets
            self._loss(logits, self._tensor(self.gold[batch])).backward()
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        return Tuned(
            {name: (_array(layer.up), _array(layer.down)) for name, layer in adapters.items()},
            unit_rows(_array(classes)),
            _array(offsets),
        )

    @torch.no_grad()
    def vectors(self, rows: np.ndarray) -> np.ndarray:
        """These rows' vectors, from the network as the last `tune` left it."""
        order = np.argsort(self.pieces.text_lengths[rows], kind="stable")
        batches = np.array_split(rows[order], -(-len(rows) // BATCH_TEXTS))
        random = np.random.default_rng(0)
        return np.vstack([_array(self._vectors(batch, random)) for batch in batches])[
            order.argsort()
        ]

    def _loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        if self.multi_label:
            return functional.binary_cross_entropy_with_logits(logits, targets) * logits.shape[1]
        return functional.cross_entropy(logits, targets, label_smoothing=LABEL_SMOOTHING)

    def _batches(
        self, rows: np.ndarray, tokens: int, random: np.random.Generator
    ) -> Iterator[np.ndarray]:
        """Epochs of shuffled batches, each of texts of like length, until the tokens are spent."""
        lengths = self.pieces.text_lengths
        costs = lengths * np.minimum(MAX_PIECES / np.diff(self.pieces.bounds), 1)
        while True:
            jittered = lengths[rows] * np.exp(random.normal(0, 0.15, len(rows)))
            batches = np.array_split(rows[jittered.argsort()], -(-len(rows) // BATCH_TEXTS))
            for number in random.permutation(len(batches)):
                if tokens <= 0:
                    return
                tokens -= int(costs[batches[number]].sum())
                yield batches[number]

    def _vectors(self, rows: np.ndarray, random: np.random.Generator) -> Tensor:
        bounds = self.pieces.bounds
        chosen = [
            bounds[row] + random.permutation(bounds[row + 1] - bounds[row])[:MAX_PIECES]
            for row in rows
        ]
        ids = [torch.from_numpy(self.pieces.ids[piece]) for piece in np.concatenate(chosen)]
        padded = nn.utils.rnn.pad_sequence(ids, True, self.padding).to(self.device)
        lengths = np.array([len(piece) for piece in ids])
        mask = torch.tensor(np.arange(padded.shape[1]) < lengths[:, None], device=self.device)
        states = self.network(padded, attention_mask=mask).last_hidden_state
        owners = ragged.owners(ragged.bounds_of([len(some) for some in chosen]))
        weights = self._tensor((np.arange(len(rows))[:, None] == owners) * lengths)
        return functional.normalize(weights, 1) @ embedding(self.splitter, states, lengths)

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.device)


def _frozen_type(encoder: Encoder) -> torch.dtype:
    """16 bits, unless full precision is asked for or the CPU has no instructions for them."""
    may_round = encoder.precision == "int8" and encoder.device == "cpu"
    is_faster = may_round and get_host_cpu_features().get("avx512bf16")
    return torch.bfloat16 if is_faster else torch.float32


def _block_of(layer: str) -> str | None:
    """The number in a name such as `encoder.layer.7.output.dense`."""
    return next((step for step in layer.split(".") if step.isdigit()), None)


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy()
