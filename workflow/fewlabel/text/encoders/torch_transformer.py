"""A transformer on torch, in float32: for a GPU, for fine-tuning, and for rarer architectures."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from fewlabel.text.encoders.architectures import inner_block
from fewlabel.text.encoders.checkpoint import auto_class

# On a CPU, the states of this many tokens stay in the cache.
_BATCH_TOKENS = {"cpu": 512, "cuda": 16_384}


def build_transformer(
    config: Mapping[str, Any], weights: Mapping[str, np.ndarray], changes: Mapping[str, np.ndarray]
) -> nn.Module:
    """The frozen transformer, with `changes` added to the named layers' weights."""
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    settings = transformers.AutoConfig.for_model(**config)
    tensors = {name: torch.from_numpy(array.astype(np.float32)) for name, array in weights.items()}
    for name, change in changes.items():
        tensors[f"{name}.weight"] += torch.from_numpy(change)
    with torch.random.fork_rng([]):
        network = (
            auto_class(settings)
            ._model_mapping[type(settings)]
            .from_pretrained(None, config=settings, state_dict=tensors, dtype=torch.float32)
        )
    network.pooler = None
    return network.eval().requires_grad_(False)


class TorchTransformer:
    """Gives the token states of batches of ids."""

    def __init__(self, network: nn.Module, device: str) -> None:
        self.device = device if torch.cuda.is_available() else "cpu"
        self.network, self.batch_tokens = network.to(self.device), _BATCH_TOKENS[self.device]

    @torch.inference_mode()
    def states(self, ids: np.ndarray) -> tuple[Tensor, Tensor]:
        """The states of the inner block and of the last, for rows of ids with no padding."""
        given = torch.from_numpy(ids).to(self.device)
        states = self.network(given, output_hidden_states=True).hidden_states
        return states[inner_block(len(states) - 1)], states[-1]
