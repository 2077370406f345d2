"""Read a transformer and its tokeniser from the files that Hugging Face's libraries save."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from fewlabel.core.errors import InputError
from fewlabel.text.encoders.architectures import known_architecture
from fewlabel.text.encoders.hub import has_vocabulary

ADVICE = "Choose an encoder with a standard architecture and safetensors weights."


@dataclass
class Checkpoint:
    """The config and the tokeniser as JSON, and the weights in half precision."""

    config: str
    tokeniser: str
    weights: dict[str, np.ndarray]
    # The most tokens that the tokeniser's config allows, and that the transformer has places for.
    max_length: int
    positions: int


def read_checkpoint(folder: Path, shown: str) -> Checkpoint:
    """Read a folder, without running code from it. `shown` names it in errors."""
    if not (folder / "config.json").is_file():
        raise InputError(f"{shown}: has no config.json. Name the folder that holds the model.")
    configs = [json_or(folder / name, {}) for name in ("config.json", "tokenizer_config.json")]
    if any("auto_map" in config for config in configs):
        raise InputError(f"{shown}: would run its own code (`auto_map`). {ADVICE}")
    if not any(folder.glob("*.safetensors")):
        raise InputError(
            f"{shown}: has no safetensors weights, and other kinds can run code. {ADVICE}"
        )
    if not has_vocabulary(folder):
        raise InputError(
            f"{shown}: has no tokenizer.json or other vocabulary, so no word could be read. Get "
            "all of the model's files, as `fewlabel fetch --encoder NAME` does."
        )
    return _read_plainly(folder, *configs) or _read_with_transformers(folder)


def _read_plainly(
    folder: Path, config: dict[str, Any], tokeniser_config: dict[str, Any]
) -> Checkpoint | None:
    """The usual case, which needs no torch: a known architecture, under its usual names."""
    from tokenizers import Tokenizer

    architecture = known_architecture(config)
    if architecture is None or not (folder / "tokenizer.json").is_file():
        return None
    found = dict(read_tensors(sorted(folder.glob("model*.safetensors")), np.float16))
    names = list(architecture.weight_names(config))
    if not found.keys() >= set(names):
        return None
    positions = config["max_position_embeddings"] - 2 * architecture.counts_from_padding
    return Checkpoint(
        json.dumps(config | {"_name_or_path": ""}, sort_keys=True),
        Tokenizer.from_file(str(folder / "tokenizer.json")).to_str(),
        {name: found[name] for name in names},
        int(tokeniser_config.get("model_max_length") or positions),
        positions,
    )


def _read_with_transformers(folder: Path) -> Checkpoint:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
    config = transformers.AutoConfig.from_pretrained(folder, **safely)
    network, found = auto_class(config).from_pretrained(
        folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **safely
    )
    network.pooler, network.config._name_or_path = None, ""
    if missing := [name for name in found["missing_keys"] if not name.startswith("pooler.")]:
        raise ValueError(f"its weights lack {missing[0]}")
    tokeniser = transformers.AutoTokenizer.from_pretrained(folder, **safely)
    # RoBERTa's positions start at 2.
    unused = 2 * hasattr(getattr(network, "embeddings", None), "padding_idx")
    return Checkpoint(
        network.config.to_json_string(use_diff=False),
        tokeniser.backend_tokenizer.to_str(),
        {name: tensor.half().numpy() for name, tensor in network.state_dict().items()},
        tokeniser.model_max_length,
        getattr(network.config, "max_position_embeddings", 514) - unused,
    )


def auto_class(config: Any) -> Any:
    """The class of transformers that builds this config's encoder, without any decoder."""
    import transformers

    has_decoder = hasattr(config, "num_decoder_layers")
    return transformers.AutoModelForTextEncoding if has_decoder else transformers.AutoModel


def read_tensors(files: Iterable[Path], dtype: type) -> Iterator[tuple[str, np.ndarray]]:
    """The tensors of safetensors files, each with its name."""
    for path in files:
        with safe_open(path, "numpy") as file:
            kinds = {file.get_slice(name).get_dtype() for name in file.keys()}  # noqa: SIM118
        needs_torch = "BF16" in kinds  # NumPy has no such type
        with safe_open(path, "pt" if needs_torch else "numpy") as file:
            for name in file.keys():  # noqa: SIM118
                tensor = file.get_tensor(name)
                yield name, (tensor.float().numpy() if needs_torch else tensor).astype(dtype)


def json_or(path: Path, default: Any) -> Any:
    """A JSON file's content, or the default if there is no such file."""
    return json.loads(path.read_bytes()) if path.is_file() else default
