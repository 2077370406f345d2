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
_ADVICE = "Choose an encoder with a standard architecture and safetensors weights."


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
        (module["type"], folder / module["path"]) for module in _json(folder / "modules.json", [])
    ]
    places: dict[str, list[Path]] = {"Transformer": [], "Pooling": [], "Dense": [], "Normalize": []}
    for kind, place in modules:
        if not kind.startswith("sentence_transformers."):
            raise InputError(f"{shown}: would run its own code ({kind}). {_ADVICE}")
        if (name := kind.rpartition(".")[2]) not in places:
            raise InputError(f"{shown}: has a {name} module, which fewlabel cannot run. {_ADVICE}")
        places[name].append(place)
    main = next(iter(places["Transformer"]), folder)
    network, tokeniser = _load_transformer(main, shown)

    _check_configs(main, places, shown)
    weights = {name: tensor.half().numpy() for name, tensor in network.state_dict().items()}
    settings = _json(main / "sentence_bert_config.json", {})
    pooling = _json(places["Pooling"][0] / "config.json", {}) if places["Pooling"] else {}
    modes = pooling.get("pooling_mode") or [
        mode for flag, mode in _POOLING_FLAGS.items() if pooling.get(f"pooling_mode_{flag}")
    ]
    modes = [modes] if isinstance(modes, str) else modes or ["mean"]
    if unknown := set(modes) - set(_POOLING_FLAGS.values()):
        raise ValueError(f"its pooling mode {unknown.pop()!r} is unknown")
    if prompt is None:
        about = _json(folder / "config_sentence_transformers.json", {})
        prompts = {name.lower(): text for name, text in (about.get("prompts") or {}).items()}
        prompt = prompts.get((about.get("default_prompt_name") or "classification").lower())
        prompt = prompt or hub.known_prompt(weights)
    # RoBERTa's positions start at 2.
    positions = getattr(network.config, "max_position_embeddings", 514)
    positions -= 2 * hasattr(getattr(network, "embeddings", None), "padding_idx")
    network.config._name_or_path = ""
    return Pretrained(
        network.config.to_json_string(use_diff=False),
        tokeniser.backend_tokenizer.to_str(),
        weights,
        min(settings.get("max_seq_length") or tokeniser.model_max_length, positions),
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


def _load_transformer(folder: Path, shown: str) -> tuple[Any, Any]:
    if not (folder / "config.json").is_file():
        raise InputError(f"{shown}: has no config.json. Name the folder that holds the model.")
    if any(
        "auto_map" in _json(folder / name, {}) for name in ("config.json", "tokenizer_config.json")
    ):
        raise InputError(f"{shown}: would run its own code (`auto_map`). {_ADVICE}")
    if not any(folder.glob("*.safetensors")):
        raise InputError(
            f"{shown}: has no safetensors weights, and other kinds can run code. {_ADVICE}"
        )
    if not hub.has_vocabulary(folder):
        raise InputError(
            f"{shown}: has no tokenizer.json or other vocabulary, so no word could be read. Get "
            "all of the model's files, as `fewlabel fetch --encoder NAME` does."
        )
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
    config = transformers.AutoConfig.from_pretrained(folder, **safely)
    network, found = auto_class(config).from_pretrained(
        folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **safely
    )
    network.pooler = None
    if missing := [name for name in found["missing_keys"] if not name.startswith("pooler.")]:
        raise ValueError(f"its weights lack {missing[0]}")
    return network, transformers.AutoTokenizer.from_pretrained(folder, **safely)


def auto_class(config: Any) -> Any:
    """The class of transformers that builds this config's encoder, without any decoder."""
    import transformers

    has_decoder = hasattr(config, "num_decoder_layers")
    return transformers.AutoModelForTextEncoding if has_decoder else transformers.AutoModel


def _read_dense(folder: Path) -> dict[str, Any]:
    from safetensors.torch import load_file

    activation = _json(folder / "config.json", {}).get("activation_function", "Tanh")
    if (name := activation.rpartition(".")[2]) not in ACTIVATIONS:
        raise ValueError(f"its activation {activation} is unknown")
    tensors = {
        key: value.float().numpy() for key, value in load_file(folder / "model.safetensors").items()
    }
    weight = tensors["linear.weight"]
    bias = tensors.get("linear.bias", np.zeros(len(weight), np.float32))
    return {"weight": weight, "bias": bias, "activation": name}


def _json(path: Path, default: Any) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else default
