"""The encoder stage: texts in, vectors out, each distinct text encoded once."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import ClassVar, Literal, Self

import numpy as np

from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.errors import InputError
from fewlabel.core.estimator import Count
from fewlabel.core.fitting import FitContext, Stage
from fewlabel.core.progress import progress
from fewlabel.text.encoders import cache as vector_cache
from fewlabel.text.encoders import hub
from fewlabel.text.encoders.architectures import width_of
from fewlabel.text.encoders.network import Network, has_gpu
from fewlabel.text.encoders.pieces import Splitter
from fewlabel.text.encoders.pretrained import Pretrained, read_pretrained
from fewlabel.text.vectors.words import unit_rows

# Raise this when a change to the code changes the vectors, so that cached ones are not used.
VECTORS_VERSION = 2
# Texts that are encoded, and then cached, at a time.
CHUNK = 500


class Encoder(Stage, tag="encoder"):
    """A sentence-transformers model, frozen. Its weights are copied into the saved model."""

    rule: ClassVar[str] = "encoder"
    per_dataset: ClassVar[bool] = True

    name: str | None = None
    """A model on the Hugging Face hub. By default, one for English or one for other languages."""
    folder: str | None = None
    """A folder that holds the model, in place of `name`."""
    revision: str | None = None
    """The model's commit on the hub. The default models have theirs pinned."""
    prompt: str | None = None
    """What to put before each text. By default, what the model's config says."""
    max_tokens: Count = 128
    """Longer texts are read in equal pieces of at most this length, or of the model's maximum."""
    precision: Literal["int8", "float32"] = "int8"
    """`int8` is faster. A GPU, and an architecture that needs torch, use `float32` anyway."""
    device: Literal["cpu", "cuda"] = "cpu"
    """Where to encode and fine-tune. By default, the config's `device`."""

    def files(self) -> list[str]:
        return [self.folder] if self.folder else []

    def fit(self, context: FitContext) -> Self:
        self.require_device()
        return self.load(context.training.labelled.corpus.words.english, context.paths)

    def require_device(self) -> None:
        """Refuse to train or encode without the GPU that was asked for. Predicting does without."""
        if self.device == "cuda" and not has_gpu():
            raise InputError(
                "The config asks for `device: cuda`, and torch finds no GPU. Set `device: cpu`."
            )

    def revision_of(self, name: str) -> str | None:
        """The commit to download of a model on the hub."""
        return self.revision or (hub.PINNED[name].revision if name in hub.PINNED else None)

    def load(self, english: bool, paths: Mapping[str, Path]) -> Self:
        """Get the model. If it is the default and cannot be had, `missing_` says why."""
        self.missing_: str | None = None
        name = self.name or (hub.ENGLISH if english else hub.MULTILINGUAL)
        pinned = None if self.folder else hub.PINNED.get(name)
        revision = None if self.folder else self.revision_of(name)
        self.card_: dict[str, str | None] = {"name": name, "revision": revision}
        try:
            folder = paths[self.folder] if self.folder else hub.download(name, revision)
        except hub.UnavailableError as error:
            if self.name:
                raise
            self.missing_ = str(error)
            return self
        prompt = pinned.prompt if pinned and self.prompt is None else self.prompt
        changed = max((file.stat().st_mtime_ns for file in folder.rglob("*.*")), default=0)
        self.model_ = _read_once(folder.absolute(), changed, self.folder or name, prompt)
        self.card_ = {
            "name": folder.resolve().name if self.folder else name,
            "revision": f"sha256:{self.model_.digest()}" if self.folder else folder.name,
            "licence": pinned.licence if pinned else hub.licence_of(folder),
        }
        return self

    @property
    def int8(self) -> bool:
        """Whether the linear layers run in 8 bits here."""
        return self.precision == "int8" and self.device == "cpu" and not self.model_.needs_torch

    @property
    def splitter(self) -> Splitter:
        """What cuts texts into the pieces that the model reads."""
        return _splitter(self.model_, self.max_tokens)

    @property
    def network(self) -> Network:
        """The model on its runtime, which is imported only when a text is in no cache."""
        return _network(self.model_, self.max_tokens, self.int8, self.device)

    def keys(self, texts: Sequence[str]) -> list[bytes]:
        """What each text's vector is cached under."""
        encoder = f"{VECTORS_VERSION} {self.model_.digest()} {self.max_tokens} {self.int8}"
        return [vector_cache.vector_key(encoder, text) for text in texts]

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text, with the pools of `Network.encode`."""
        keys = self.keys(texts)
        found = vector_cache.look_up(keys)
        new = list(
            {key: text for key, text in zip(keys, texts, strict=True) if key not in found}.items()
        )
        # Texts of like length share a chunk, and so a batch.
        new.sort(key=lambda item: len(item[1]))
        for first in progress(range(0, len(new), CHUNK), f"encoding, {CHUNK} texts at a time"):
            chunk = dict(new[first : first + CHUNK])
            encoded = self.network.encode(self.splitter.split(list(chunk.values())))
            vector_cache.store(fresh := dict(zip(chunk, encoded, strict=True)))
            found |= fresh
        return np.array([found[key] for key in keys], np.float32).reshape(-1, sum(self.widths))

    @property
    def widths(self) -> list[int]:
        """The length of each pool in a vector."""
        hidden, dense = width_of(json.loads(self.model_.config)), self.model_.dense
        return [
            len(dense[-1]["bias"]) if dense else hidden * len(self.model_.pooling),
            *[hidden] * 3,
        ]

    def embed(self, corpus: Corpus, level: Level) -> np.ndarray:
        """The model's own embedding of each row, at unit length."""
        if self.missing_:
            raise InputError(self.missing_)
        return unit_rows(self.vectors(corpus.row_texts(level))[:, : self.widths[0]])


# Refits and cross-validation in one process read and build a model once.
@lru_cache(2)
def _read_once(folder: Path, changed: int, shown: str, prompt: str | None) -> Pretrained:
    return read_pretrained(folder, shown, prompt)


_splitter = lru_cache(2)(Splitter)


@lru_cache(2)
def _network(model: Pretrained, max_tokens: int, int8: bool, device: str) -> Network:
    return Network(model, _splitter(model, max_tokens), int8, device)
