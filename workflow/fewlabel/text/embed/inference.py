"""Stochastic gradient descent on equation 3 of Baker et al., for new texts.

gensim's `infer_vector` cannot serve: it fits one vector, and its result depends on call order.
"""

import numba
import numpy as np


@numba.njit(cache=True, fastmath=True)
def infer_vectors(
    codes: np.ndarray,
    sentence_bounds: np.ndarray,
    document_bounds: np.ndarray,
    seeds: np.ndarray,
    words: np.ndarray,
    outputs: np.ndarray,
    noise: np.ndarray,
    rates: np.ndarray,
    window: int,
    negative: int,
    with_sentence: bool,
    with_document: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Sentence and document vectors, from zero, after an epoch at each of `rates`."""
    size = words.shape[1]
    sentences = np.zeros((len(sentence_bounds) - 1, size), np.float32)
    documents = np.zeros((len(document_bounds) - 1, size), np.float32)
    mean, step = np.empty(size, np.float32), np.empty(size, np.float32)
    for d in range(len(documents)):
        state = seeds[d]
        for rate in rates:
            for s in range(document_bounds[d], document_bounds[d + 1]):
                first, end = sentence_bounds[s], sentence_bounds[s + 1]
                for t in range(first, end):
                    state = _advance(state)
                    reach = 1 + np.int64(state >> np.uint64(33)) % window
                    low, high = max(first, t - reach), min(end, t + reach + 1)
                    for j in range(size):
                        mean[j] = sentences[s, j] + documents[d, j]
                        step[j] = 0
                    for other in range(low, high):
                        if other != t:
                            _add(mean, np.float32(1), words[codes[other]])
                    share = np.float32(1 / (high - low - 1 + with_sentence + with_document))
                    for draw in range(negative + 1):
                        state = _advance(state)
                        word = (
                            noise[np.int64(state >> np.uint64(33)) % len(noise)]
                            if draw
                            else codes[t]
                        )
                        if draw and word == codes[t]:
                            continue
                        logit = min(max(float(share * _dot(mean, outputs[word])), -20.0), 20.0)
                        error = (draw == 0) - 1 / (1 + np.exp(-logit))
                        _add(step, np.float32(rate * error), outputs[word])
                    if with_sentence:
                        _add(sentences[s], np.float32(1), step)
                    if with_document:
                        _add(documents[d], np.float32(1), step)
    return sentences, documents


@numba.njit(inline="always")
def _advance(state: np.uint64) -> np.uint64:
    """Knuth's 64-bit linear congruential generator."""
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@numba.njit(inline="always")
def _dot(left: np.ndarray, right: np.ndarray) -> np.float32:
    total = np.float32(0)
    for j in range(len(left)):
        total += left[j] * right[j]
    return total


@numba.njit(inline="always")
def _add(target: np.ndarray, scale: np.float32, source: np.ndarray) -> None:
    for j in range(len(target)):
        target[j] += scale * source[j]
