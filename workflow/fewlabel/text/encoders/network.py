"""Run a pretrained model on pieces of text, and pool its token states into vectors."""

import json
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from typing import Any, Protocol

import numpy as np

from fewlabel.core import ragged
from fewlabel.text.encoders.architectures import known_architecture
from fewlabel.text.encoders.pieces import Pieces, Splitter
from fewlabel.text.encoders.pooling import pools
from fewlabel.text.encoders.pretrained import Pretrained

# Shows which channels have outlying values. Those are the same for any text.
_CALIBRATION = (
    "The patient, a 64-year-old woman, had no fever (p < 0.05). Why did Apple's shares fall in "
    "New York? I loved this film, but the ending was awful! Die Regierung hat am Montag ein neues "
    "Gesetz beschlossen."
)


class Transformer(Protocol):
    """A transformer on some runtime."""

    batch_tokens: int

    def states(self, ids: np.ndarray) -> tuple[Any, Any]:
        """The states of the inner block and of the last, for rows of ids with no padding."""


def open_transformer(
    config: Mapping[str, Any],
    weights: Mapping[str, np.ndarray],
    changes: Mapping[str, np.ndarray],
    calibration: np.ndarray | None = None,
    device: str = "cpu",
) -> Transformer:
    """A transformer on ONNX Runtime or, for a GPU or an architecture that it lacks, on torch."""
    if (architecture := known_architecture(config)) and not (device == "cuda" and has_gpu()):
        from fewlabel.text.encoders.onnx_transformer import OnnxTransformer

        return OnnxTransformer(architecture, config, weights, changes, calibration)
    from fewlabel.text.encoders.torch_transformer import TorchTransformer, build_transformer

    return TorchTransformer(build_transformer(config, weights, changes), device)


def has_gpu() -> bool:
    """Whether torch is installed and finds a GPU."""
    if find_spec("torch") is None:
        return False
    import torch

    return torch.cuda.is_available()


class Network:
    """A pretrained model, ready to encode. `changes` are added to the named layers' weights."""

    def __init__(
        self,
        model: Pretrained,
        splitter: Splitter,
        int8: bool,
        device: str,
        changes: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        self.splitter = splitter
        calibration = splitter.split([_CALIBRATION]).ids[0] if int8 else None
        self.transformer = open_transformer(
            json.loads(model.config), model.weights, changes or {}, calibration, device
        )

    def encode(self, pieces: Pieces) -> np.ndarray:
        """Each text's pools side by side, as means over its pieces by their lengths.

        They are the model's own embedding; the mean and the maximum of the layer at two thirds of
        its depth; and the maximum of its last layer.
        """
        lengths, pooled = pieces.lengths, dict[int, np.ndarray]()
        for batch in same_length(lengths, self.transformer.batch_tokens):
            states = self.transformer.states(np.stack([pieces.ids[piece] for piece in batch]))
            pooled.update(zip(batch.tolist(), pools(self.splitter, *states), strict=True))
        shares = lengths / np.repeat(pieces.text_lengths, np.diff(pieces.bounds))
        vectors = np.stack([pooled[piece] for piece in range(len(lengths))])
        return ragged.reduce_runs(
            np.add, vectors * shares[:, None].astype(np.float32), pieces.bounds
        )


def same_length(lengths: np.ndarray, tokens: int) -> Iterator[np.ndarray]:
    """Batches of pieces that need no padding, each of about so many tokens."""
    for length in np.unique(lengths):
        same, size = np.flatnonzero(lengths == length), max(tokens // length, 1)
        yield from (same[first : first + size] for first in range(0, len(same), size))
