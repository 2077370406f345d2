"""Run a pretrained model on pieces of text, and pool its token states into vectors."""

import json
from collections.abc import Iterator, Mapping

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from fewlabel.core import ragged
from fewlabel.text.encoders.int8 import Int8Linear
from fewlabel.text.encoders.pieces import Pieces, Splitter
from fewlabel.text.encoders.pretrained import Pretrained, auto_class

# On a CPU, the states of this many tokens stay in the cache.
_BATCH_TOKENS = {"cpu": 512, "cuda": 16_384}
# Shows which channels have outlying values. Those are the same for any text.
_CALIBRATION = (
    "The patient, a 64-year-old woman, had no fever (p < 0.05). Why did Apple's shares fall in "
    "New York? I loved this film, but the ending was awful! Die Regierung hat am Montag ein neues "
    "Gesetz beschlossen."
)


def build_transformer(model: Pretrained, changes: Mapping[str, np.ndarray]) -> nn.Module:
    """The frozen transformer in float32, with `changes` added to the named layers' weights."""
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    config = transformers.AutoConfig.for_model(**json.loads(model.config))
    weights = {
        name: torch.from_numpy(array.astype(np.float32)) for name, array in model.weights.items()
    }
    for name, change in changes.items():
        weights[f"{name}.weight"] += torch.from_numpy(change)
    with torch.random.fork_rng([]):
        kind = auto_class(config)._model_mapping[type(config)]
        network = kind.from_pretrained(None, config=config, state_dict=weights, dtype=torch.float32)
    network.pooler = None
    return network.eval().requires_grad_(False)


def linear_layers(network: nn.Module) -> dict[str, nn.Linear]:
    """The linear layers by name, from the bottom up."""
    return {name: layer for name, layer in network.named_modules() if type(layer) is nn.Linear}


def quantise(network: nn.Module, splitter: Splitter, names: list[str]) -> None:
    """Replace the named linear layers by 8-bit ones."""
    layers, ranges = linear_layers(network), dict[nn.Module, Tensor]()

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        ranges[layer] = inputs[0].abs().flatten(0, -2).amax(0)

    hooks = [layers[name].register_forward_pre_hook(note) for name in names]
    with torch.no_grad():
        network(torch.from_numpy(splitter.split([_CALIBRATION]).ids[0])[None])
    for name, hook in zip(names, hooks, strict=True):
        hook.remove()
        if layers[name] in ranges:
            network.set_submodule(name, Int8Linear(layers[name], ranges[layers[name]]))


class Network:
    """A pretrained model, ready to encode."""

    def __init__(
        self,
        model: Pretrained,
        splitter: Splitter,
        int8: bool,
        device: str,
        changes: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        self.splitter = splitter
        self.device = device if torch.cuda.is_available() else "cpu"
        self.transformer = build_transformer(model, changes or {})
        if int8:
            quantise(self.transformer, splitter, list(linear_layers(self.transformer)))
        self.transformer.to(self.device)

    @torch.inference_mode()
    def encode(self, pieces: Pieces) -> np.ndarray:
        """Each text's pools side by side, as means over its pieces by their lengths.

        They are the model's own embedding; the mean and the maximum of the layer at two thirds of
        its depth; and the maximum of its last layer.
        """
        lengths, pooled = pieces.lengths, dict[int, np.ndarray]()
        for batch in _same_length(lengths, _BATCH_TOKENS[self.device]):
            ids = torch.from_numpy(np.stack([pieces.ids[piece] for piece in batch]))
            states = self.transformer(ids.to(self.device), output_hidden_states=True).hidden_states
            inner, last = states[max(2 * (len(states) - 1) // 3, 1)], states[-1]
            pools = [embedding(self.splitter, last), inner.mean(1), inner.amax(1), last.amax(1)]
            pooled.update(zip(batch.tolist(), torch.cat(pools, 1).cpu().numpy(), strict=True))
        shares = lengths / np.repeat(pieces.text_lengths, np.diff(pieces.bounds))
        vectors = np.stack([pooled[piece] for piece in range(len(lengths))])
        return ragged.reduce_runs(
            np.add, vectors * shares[:, None].astype(np.float32), pieces.bounds
        )


def embedding(splitter: Splitter, states: Tensor, lengths: Tensor | None = None) -> Tensor:
    """Pool the last layer's states as the model's config says. Rows may be padded to `lengths`."""
    model, device = splitter.model, states.device
    places = torch.arange(1, states.shape[1] + 1, device=device)[:, None]
    ends = (places[-1].expand(len(states)) if lengths is None else lengths)[:, None, None]
    skipped = 0 if model.pool_prompt or not model.prompt else len(splitter.head)
    kept = (places <= ends) & (places > (ends - 1).clamp(max=skipped))
    modes = {
        "cls": lambda: states[:, 0],
        "max": lambda: states.masked_fill(~kept, -torch.inf).amax(1),
        "mean": lambda: (states * kept).sum(1) / kept.sum(1),
        "mean_sqrt_len_tokens": lambda: (states * kept).sum(1) / kept.sum(1).sqrt(),
        "weightedmean": lambda: (states * kept * places).sum(1) / (kept * places).sum(1),
        "lasttoken": lambda: (states * (places == ends)).sum(1),
    }
    vectors = torch.cat([modes[mode]() for mode in model.pooling], 1)
    for layer in model.dense:
        weight, bias = (torch.tensor(layer[name], device=device) for name in ("weight", "bias"))
        vectors = getattr(nn, layer["activation"])()(vectors @ weight.T + bias)
    return vectors


def _same_length(lengths: np.ndarray, tokens: int) -> Iterator[np.ndarray]:
    """Batches of pieces that need no padding."""
    for length in np.unique(lengths):
        same, size = np.flatnonzero(lengths == length), max(tokens // length, 1)
        yield from (same[first : first + size] for first in range(0, len(same), size))
