"""The encoder that models of format 1 hold. It is only ever loaded, never fitted."""

import json
from functools import cached_property
from typing import Any

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Layer, Level
from fewlabel.core.fitting import LayerStage
from fewlabel.core.progress import progress
from fewlabel.text.encoders.architectures import width_of
from fewlabel.text.encoders.network import Transformer, open_transformer, same_length
from fewlabel.text.vectors.words import unit_rows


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
    def _loaded(self) -> tuple[Transformer, Any]:
        import tokenizers

        tokeniser = tokenizers.Tokenizer.from_str(self.tokeniser_)
        tokeniser.no_padding()
        tokeniser.enable_truncation(self.max_tokens)
        return open_transformer(json.loads(self.config_), self.weights_, {}), tokeniser

    def compute(self, corpus: Corpus) -> Layer:
        transformer, tokeniser = self._loaded
        pieces = [tokeniser.encode(text).ids or [0] for text in corpus.row_texts("sentence")]
        lengths = np.array([len(ids) for ids in pieces], np.int64)
        vectors = np.zeros((len(pieces), width_of(json.loads(self.config_))), np.float32)
        batches = list(same_length(lengths, transformer.batch_tokens))
        for batch in progress(batches, "encoder, batches"):
            _, states = transformer.states(np.array([pieces[index] for index in batch], np.int64))
            vectors[batch] = states.mean(1)
        vectors = unit_rows(vectors)
        weighted = vectors * lengths[:, None].astype(np.float32)
        documents = ragged.reduce_runs(np.add, weighted, corpus.document_bounds)
        return {"sentence": vectors, "document": unit_rows(documents)}
