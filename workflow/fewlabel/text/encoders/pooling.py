"""Pool token states into vectors. States are NumPy's arrays, or torch's tensors on any device."""

import sys
from typing import Any

import numpy as np

from fewlabel.text.encoders.pieces import Splitter


def pools(splitter: Splitter, inner: Any, last: Any) -> np.ndarray:
    """Side by side: the model's own embedding, the mean and maximum of `inner`, that of `last`."""
    arrays = _library_of(last)
    parts = [embedding(splitter, last), inner.mean(1), arrays.amax(inner, 1), arrays.amax(last, 1)]
    return np.asarray(arrays.asarray(arrays.hstack(parts), device="cpu"))


def embedding(splitter: Splitter, states: Any, lengths: Any = None) -> Any:
    """Pool the last layer's states as the model's config says. Rows may be padded to `lengths`."""
    model, arrays = splitter.model, _library_of(states)

    def converted(values: np.ndarray) -> Any:
        return arrays.asarray(values.astype(np.float32), device=states.device)

    places = np.arange(1, states.shape[1] + 1)[:, None]
    ends = np.reshape(states.shape[1] if lengths is None else lengths, (-1, 1, 1))
    skipped = 0 if model.pool_prompt or not model.prompt else len(splitter.head)
    kept = (places <= ends) & (places > np.minimum(ends - 1, skipped))
    count = kept.sum(1, keepdims=True)
    token_weights = {
        "cls": places == 1,
        "mean": kept / count,
        "mean_sqrt_len_tokens": kept / np.sqrt(count),
        "weightedmean": kept * places / (kept * places).sum(1, keepdims=True),
        "lasttoken": places == ends,
    }
    pooled = [
        arrays.amax(states + converted(np.where(kept, 0, -np.inf)), 1)
        if mode == "max"
        else (states * converted(token_weights[mode])).sum(1)
        for mode in model.pooling
    ]
    vectors = arrays.hstack(pooled)
    for layer in model.dense:
        sums = vectors @ converted(layer["weight"]).T + converted(layer["bias"])
        vectors = _activated(sums, layer["activation"])
    return vectors


def _activated(values: Any, activation: str) -> Any:
    from scipy import special

    arrays = _library_of(values)
    functions = special if arrays is np else arrays.special
    return {
        "Identity": lambda: values,
        "Tanh": lambda: arrays.tanh(values),
        "ReLU": lambda: values.clip(min=0),
        "GELU": lambda: values * functions.ndtr(values),
        "Sigmoid": lambda: functions.expit(values),
    }[activation]()


def _library_of(values: Any) -> Any:
    return np if isinstance(values, np.ndarray) else sys.modules["torch"]
