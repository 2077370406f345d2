"""Vectors from a frozen sentence encoder. It needs the extra `encoder`."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Layer
from fewlabel.core.errors import InputError
from fewlabel.core.estimator import Count
from fewlabel.core.fitting import FitContext, LayerStage
from fewlabel.core.progress import progress
from fewlabel.vectors.words import unit_rows

_BATCH = 32


class SentenceEncoder(LayerStage, tag="encoder/sentence-mean"):
    """A transformer's mean token vector for each sentence, and their mean for each document.

    The weights and the tokeniser are copied in, so that a model folder needs no hub.
    """

    rule: ClassVar[str] = "knowledge"

    name: str = "sentence-transformers/all-MiniLM-L6-v2"
    """The model's name on the Hugging Face hub."""
    folder: str | None = None
    """A folder that holds the model, in place of `name`."""
    max_tokens: Count = 128
    """The encoder reads this many word pieces of each sentence."""

    def files(self) -> list[str]:
        return [self.folder] if self.folder else []

    def fit(self, context: FitContext) -> Self:
        transformers = _transformers()
        source: str | Path = context.paths[self.folder] if self.folder else self.name
        safely = {"trust_remote_code": False}
        try:
            network = transformers.AutoModel.from_pretrained(source, use_safetensors=True, **safely)
            tokeniser = transformers.AutoTokenizer.from_pretrained(source, **safely)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{source}: no encoder with safetensors weights can be loaded from there "
                f"({str(error).splitlines()[0]}). Check the encoder's `name:`, or give a `folder:`."
            ) from error
        self.config_ = network.config.to_json_string(use_diff=False)
        self.tokeniser_ = tokeniser.backend_tokenizer.to_str()
        self.weights_ = {
            name: tensor.float().numpy() for name, tensor in network.state_dict().items()
        }
        return self

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        transformers = _transformers()
        import tokenizers
        import torch

        config = transformers.AutoConfig.for_model(**json.loads(self.config_))
        network = transformers.AutoModel.from_config(config, trust_remote_code=False).float()
        network.load_state_dict(
            {name: torch.tensor(array) for name, array in self.weights_.items()}
        )
        tokeniser = tokenizers.Tokenizer.from_str(self.tokeniser_)
        tokeniser.no_padding()
        tokeniser.enable_truncation(self.max_tokens)
        return network.eval(), tokeniser

    def compute(self, corpus: Corpus) -> Layer:
        network, tokeniser = self._loaded
        import torch

        pieces = [tokeniser.encode(text).ids or [0] for text in corpus.row_texts("sentence")]
        lengths = np.array([len(ids) for ids in pieces], np.int64)
        vectors = np.zeros((len(pieces), network.config.hidden_size), np.float32)
        # Sentences of one length need no padding.
        batches = [
            same[first : first + _BATCH]
            for same in (np.flatnonzero(lengths == length) for length in np.unique(lengths))
            for first in range(0, len(same), _BATCH)
        ]
        with torch.inference_mode():
            for batch in progress(batches, "encoder, batches"):
                states = network(torch.tensor([pieces[index] for index in batch])).last_hidden_state
                vectors[batch] = states.mean(1).numpy()
        vectors = unit_rows(vectors)
        weighted = vectors * lengths[:, None].astype(np.float32)
        documents = ragged.reduce_runs(np.add, weighted, corpus.document_bounds)
        return {"sentence": vectors, "document": unit_rows(documents)}


def _transformers() -> Any:
    try:
        import transformers
    except ImportError as error:
        raise InputError(
            "This model has a sentence encoder, which needs the transformers library. Install it "
            'with `pip install ".[encoder]"` in the clone, or choose a model without an encoder.'
        ) from error
    return transformers
