"""A sentence-transformers model as data: weights, tokeniser, and what its config asks for."""

import hashlib
import json
import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel.core.errors import InputError
from fewlabel.core.stored import Stored
from fewlabel.text.encoders import hub
from fewlabel.text.encoders.architectures import known_architecture
from fewlabel.text.encoders.checkpoint import ADVICE, json_or, read_checkpoint, read_tensors

log = logging.getLogger("fewlabel")

# The pooling modes by their flags in older configs, in the order in which they are joined.
_POOLING_FLAGS = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean_tokens": "weightedmean",
    "lasttoken": "lasttoken",
}
ACTIVATIONS = ("Identity", "Tanh", "ReLU", "GELU", "Sigmoid")


@dataclass(eq=False)
class Pretrained(Stored, tag="encoder/pretrained"):
    """All that running the model takes, so that a model folder needs no hub."""

    # The transformer's config and its tokeniser, as JSON.
    config: str
    tokeniser: str
    # In half precision, which is finer than the 8 bits that they are run in.
    weights: dict[str, np.ndarray]
    max_length: int
    lower_case: bool
    prompt: str
    pooling: list[str]
    pool_prompt: bool
    # The layers after pooling: each has a `weight`, a `bias` and an `activation`.
    dense: list[dict[str, Any]]

    @property
    def needs_torch(self) -> bool:
        """Whether it has one of the rarer architectures, which only torch runs."""
        return known_architecture(json.loads(self.config)) is None

    @cached_property
    def _digest(self) -> str:
        fields = {name: value for name, value in vars(self).items() if name[0] != "_"}
        described = json.dumps(fields, default=lambda array: hashlib.sha256(array).hexdigest())
        return hashlib.sha256(described.encode()).hexdigest()

    def digest(self) -> str:
        """The same for models that give the same vectors, whatever they are called."""
        return self._digest


def read_pretrained(folder: Path, shown: str, prompt: str | None) -> Pretrained:
    """Read a model's folder, without running code from it. `shown` names it in errors."""
    try:
        return _read(folder, shown, prompt)
    except InputError:
        raise
    except Exception as error:  # transformers lets through whatever a damaged file causes
        reason = (str(error).strip().splitlines() or [""])[0]
        raise InputError(
            f"{shown}: cannot be read as an encoder ({type(error).__name__}: {reason}). Give a "
            "sentence-transformers model, or get it again."
        ) from error


def _read(folder: Path, shown: str, prompt: str | None) -> Pretrained:
    modules = [
        (module["type"], folder / module["path"]) for module in json_or(folder / "modules.json", [])
    ]
    places: dict[str, list[Path]] = {"Transformer": [], "Pooling": [], "Dense": [], "Normalize": []}
    for kind, place in modules:
        if not kind.startswith("sentence_transformers."):
            raise InputError(f"{shown}: would run its own code ({kind}). {ADVICE}")
        if (name := kind.rpartition(".")[2]) not in places:
            raise InputError(f"{shown}: has a {name} module, which fewlabel cannot run. {ADVICE}")
        places[name].append(place)
    main = next(iter(places["Transformer"]), folder)
    checkpoint = read_checkpoint(main, shown)
    _check_configs(main, places, shown)

    settings = json_or(main / "sentence_bert_config.json", {})
    pooling = json_or(places["Pooling"][0] / "config.json", {}) if places["Pooling"] else {}
    modes = pooling.get("pooling_mode") or [
        mode for flag, mode in _POOLING_FLAGS.items() if pooling.get(f"pooling_mode_{flag}")
    ]
    modes = [modes] if isinstance(modes, str) else modes or ["mean"]
    if unknown := set(modes) - set(_POOLING_FLAGS.values()):
        raise ValueError(f"its pooling mode {unknown.pop()!r} is unknown")
    if prompt is None:
        about = json_or(folder / "config_sentence_transformers.json", {})
        prompts = {name.lower(): text for name, text in (about.get("prompts") or {}).items()}
        prompt = prompts.get((about.get("default_prompt_name") or "classification").lower())
        prompt = prompt or hub.known_prompt(checkpoint.weights)
    return Pretrained(
        checkpoint.config,
        checkpoint.tokeniser,
        checkpoint.weights,
        min(settings.get("max_seq_length") or checkpoint.max_length, checkpoint.positions),
        bool(settings.get("do_lower_case")),
        prompt,
        modes,
        pooling.get("include_prompt", True),
        [_read_dense(place) for place in places["Dense"]],
    )


def _check_configs(main: Path, places: dict[str, list[Path]], shown: str) -> None:
    """A missing config changes the vectors, so it is not passed over in silence."""
    for place in (*places["Pooling"], *places["Dense"]):
        if not (place / "config.json").is_file():
            raise InputError(
                f"{shown}: lacks {place.name}/config.json, which its modules.json names. Copy the "
                "model's whole folder."
            )
    if not places["Pooling"]:
        lacking = "modules.json with a pooling module, so its tokens' states are averaged"
    elif not (main / "sentence_bert_config.json").is_file():
        lacking = "sentence_bert_config.json, so its tokeniser sets its length"
    else:
        return
    log.warning("%s: has no %s. If the model has one, get all of its files.", shown, lacking)


def _read_dense(folder: Path) -> dict[str, Any]:
    activation = json_or(folder / "config.json", {}).get("activation_function", "Tanh")
    if (name := activation.rpartition(".")[2]) not in ACTIVATIONS:
        raise ValueError(f"its activation {activation} is unknown")
    tensors = dict(read_tensors([folder / "model.safetensors"], np.float32))
    weight = tensors["linear.weight"]
    bias = tensors.get("linear.bias", np.zeros(len(weight), np.float32))
    return {"weight": weight, "bias": bias, "activation": name}
