"""Where an encoder's files come from: a folder, or the Hugging Face hub and its cache."""

import hashlib
import json
import os
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fewlabel.core.errors import InputError


@dataclass(frozen=True)
class Pinned:
    """A default encoder. docs/results/few-labels.md says how these were chosen."""

    revision: str
    licence: str
    # What its model card asks for before each text, since its config does not say.
    prompt: str | None = None
    # Tells a copy of it in a folder, by any name: see `fingerprint`.
    fingerprint: str | None = None


ENGLISH, MULTILINGUAL = (
    "intfloat/e5-small-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)
PINNED = {
    ENGLISH: Pinned(
        "ffb93f3bd4047442299a41ebb6fa998a38507c52", "mit", "query: ", "bb1eb6e47939955f"
    ),
    MULTILINGUAL: Pinned("e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "apache-2.0"),
}
# Weights as safetensors, configs and vocabularies. No code, no pickle, no other runtime's copy.
_FILES = ["*.json", "model*.safetensors", "*/model.safetensors", "*.txt", "*.model", "README.md"]
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
_OTHER_RUNTIMES = ["onnx/*", "openvino/*"]


class UnavailableError(InputError):
    """An encoder could not be downloaded."""


def encoder_settings(name_or_folder: str | os.PathLike[str]) -> dict[str, str]:
    """The config's keys for an encoder that a user named."""
    given, folder = os.fspath(name_or_folder), Path(name_or_folder).expanduser()
    if folder.exists():
        return {"folder": str(folder.absolute())}
    if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", given):
        raise InputError(f"{given}: there is no such folder. Check the encoder's path.")
    return {"name": given}


def download(name: str, revision: str | None) -> Path:
    """The folder of a model from the hub. One that is in the cache needs no network."""
    from huggingface_hub import errors, snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    def snapshot(cached_only: bool) -> Path:
        with disable_progress_bars():
            folder = snapshot_download(
                name,
                revision=revision,
                allow_patterns=_FILES,
                ignore_patterns=_OTHER_RUNTIMES,
                local_files_only=cached_only,
            )
        return Path(folder)

    try:
        try:
            if _is_whole(folder := snapshot(cached_only=True)):
                return folder
        except errors.LocalEntryNotFoundError:
            pass
        folder = snapshot(cached_only=False)
        # Without a network, the library may hand back the same part of a model.
        if not has_vocabulary(folder) or (name in PINNED and not _is_whole(folder)):
            raise FileNotFoundError("only some of its files could be had")
        return folder
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise UnavailableError(
            f"{name}: this is no folder, and the Hugging Face hub has no public model of that "
            "name. Check its spelling, which is OWNER/MODEL."
        ) from error
    except Exception as error:  # the HTTP client's errors have no base in common with the hub's
        reason = textwrap.shorten(str(error).split(". ")[0], 120, placeholder="…") or repr(error)
        raise UnavailableError(
            f"{name}: cannot be downloaded from the Hugging Face hub ({reason}). Check the name "
            "and the network, or copy the model's folder to this machine and name it with "
            "--encoder."
        ) from error


def has_vocabulary(folder: Path) -> bool:
    """Whether a tokeniser's files are there. Without them, transformers makes one of no words."""
    return any(any(folder.glob(pattern)) for pattern in _VOCABULARIES)


def _is_whole(folder: Path) -> bool:
    """Whether the cache has all of a model. Other programs download only what they need."""
    listing = folder / "modules.json"
    modules = json.loads(listing.read_bytes()) if listing.is_file() else []
    configs = [folder / "sentence_bert_config.json", listing] + [
        folder / module["path"] / "config.json"
        for module in modules
        if not module["type"].endswith("Normalize")
    ]
    has_weights = any(folder.glob("*.safetensors"))
    return has_weights and has_vocabulary(folder) and all(map(Path.is_file, configs))


def fingerprint(weights: Mapping[str, np.ndarray]) -> str:
    """A short hash of one small layer, which stays the same when a model is saved again."""
    layer = weights.get("embeddings.LayerNorm.weight", np.empty(0))
    return hashlib.sha256(layer.astype("<f2").tobytes()).hexdigest()[:16]


def known_prompt(weights: Mapping[str, np.ndarray]) -> str:
    """The prompt of the default encoder that has these weights, or an empty one."""
    own = fingerprint(weights)
    return next((each.prompt or "" for each in PINNED.values() if each.fingerprint == own), "")


def licence_of(folder: Path) -> str | None:
    """The licence that the model card's header names."""
    card = folder / "README.md"
    text = card.read_text("utf-8", "replace") if card.is_file() else ""
    return match[1] if (match := re.search(r"(?m)^license: *['\"]?([\w.+-]+)", text)) else None
