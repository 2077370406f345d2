"""The encoder that models of format 1 hold. It is only ever loaded, never fitted."""

import json
from functools import cached_property
from typing import Any

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Layer, Level
from fewlabel.core.fitting import LayerStage
from fewlabel.core.progress import progress
from fewlabel.text.vectors.words import unit_rows

_BATCH = 32


class SentenceEncoder(LayerStage, tag="encoder/sentence-mean"):
    """A transformer's mean token vector for each sentence, and their mean for each document."""

    max_tokens: int
    config_: str
    tokeniser_: str
    weights_: dict[str, np.ndarray]

    def embed(self, corpus: Corpus, level: Level) -> np.ndarray:
        """Each row's vector, at unit length."""
        return self.transform(corpus)[level]

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import tokenizers
        import torch
        import transformers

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
