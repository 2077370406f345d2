"""A step of AdaGrad for the bag of words without context or hidden layers, compiled.

torch makes some thirty passes over a batch's vectors, and copies a gate's matrix for every block of
words. Here each parameter is updated while its gradient is still in the processor's cache. Work is
cut into pieces that do not depend on the number of threads, so neither does the result. The pieces
differ in size, so each thread takes the next one when it is free: `prange` alone gives every thread
an equal number, and leaves the quicker ones waiting.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import intrinsic

# Types in a piece of work.
_CHUNK = 96
_ONE = np.float32(1)
# No approximate division: whether a loop got it would depend on where its arrays lie in memory.
# No reordering of sums: newly compiled code would then round differently from cached code.
_OPTIONS: Any = {"cache": True, "fastmath": {"contract", "nsz"}, "error_model": "numpy"}
_serial, _parallel = numba.njit(**_OPTIONS), numba.njit(parallel=True, **_OPTIONS)


class Weights(NamedTuple):
    """The network's parameters, or their sums of squared gradients. Unused ones are empty."""

    embeddings: np.ndarray
    # A matrix and a bias for each concept of all sources. Direct mapping has the bias alone.
    gates: np.ndarray
    concept_biases: np.ndarray
    project: np.ndarray
    project_bias: np.ndarray
    query: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray


class Batch(NamedTuple):
    """The rows of a step."""

    # A row for each distinct type, in order: its word, then its row in `gates` for each source.
    types: np.ndarray
    tokens: np.ndarray
    bounds: np.ndarray
    # Each type's dropout mask is the stretch of `noise` from its offset on.
    noise: np.ndarray
    offsets: np.ndarray
    # The types of each concept, as places in `types[:, 1:].ravel()`.
    members: np.ndarray
    member_bounds: np.ndarray
    # The concepts of each source.
    source_bounds: np.ndarray


@_serial
def _counter(start: int) -> np.ndarray:
    return np.full(1, start, np.int64)


@intrinsic
def _take(_: Any, counter: Any) -> Any:
    """The value of a counter, which goes up by one. No two threads get the same value."""

    def code(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address = context.make_array(counter)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", address, context.get_constant(numba.int64, 1), "monotonic")

    return numba.int64(counter), code


@numba.njit
def _pieces(counter: np.ndarray, end: int) -> Iterator[int]:
    """The numbers of the pieces before `end` that no other thread has begun."""
    while True:
        piece: int = _take(counter)  # type: ignore[call-arg]
        if piece >= end:
            return
        yield piece


@_serial
def gather(
    types: np.ndarray,
    tokens: np.ndarray,
    bounds: np.ndarray,
    rows: np.ndarray,
    source_bounds: np.ndarray,
    noise: np.ndarray,
    draws: np.ndarray,
) -> Batch:
    """The batch of some rows. `draws` are random places in `noise`, one for each token at least."""
    slots, kept = np.zeros(len(types), np.int32), np.zeros(len(rows) + 1, np.int64)
    for place, row in enumerate(rows):
        kept[place + 1] = kept[place] + bounds[row + 1] - bounds[row]
        for token in range(bounds[row], bounds[row + 1]):
            slots[tokens[token]] = 1
    used = np.flatnonzero(slots)
    sources, concepts = types.shape[1] - 1, source_bounds[-1]
    distinct, member_bounds = (
        np.empty((len(used), sources + 1), np.int64),
        np.zeros(concepts + 2, np.int64),
    )
    for slot, kind in enumerate(used):
        slots[kind], distinct[slot, 0] = slot, types[kind, 0]
        for source in range(1, sources + 1):
            distinct[slot, source] = types[kind, source]
            member_bounds[types[kind, source] + 2] += 1
    member_bounds, members = np.cumsum(member_bounds), np.empty(len(used) * sources, np.int64)
    for member in range(len(members)):
        after = distinct[member // sources, 1 + member % sources] + 1
        members[member_bounds[after]] = member
        member_bounds[after] += 1
    renumbered = np.empty(kept[-1], np.int64)
    for place, row in enumerate(rows):
        for step in range(kept[place + 1] - kept[place]):
            renumbered[kept[place] + step] = slots[tokens[bounds[row] + step]]
    return Batch(
        distinct, renumbered, kept, noise, draws, members, member_bounds[:-1], source_bounds
    )


@_parallel
def forward(weights: Weights, batch: Batch) -> tuple[np.ndarray, ...]:
    """For each type h and tanh(W_q h + b_q), for each token α, and for each row z."""
    count, rows, starts = len(batch.types), len(batch.bounds) - 1, batch.source_bounds
    chunks = -(-count // _CHUNK)
    vectors = np.empty((count, weights.output.shape[1]), np.float32)
    keys, scores = np.empty((count, len(weights.query)), np.float32), np.empty(count, np.float32)
    shares = np.empty(len(batch.tokens), np.float32)
    pooled = np.empty((rows, vectors.shape[1]), np.float32)
    embedded, attended, summed = _counter(0), _counter(0), _counter(0)
    for _ in numba.prange(chunks):
        for chunk in _pieces(embedded, chunks):
            _embed(weights, batch, vectors, chunk * _CHUNK)
    for source in range(len(starts) - 1):
        mapped, end = _counter(starts[source]), starts[source + 1]
        for _ in numba.prange(chunks):
            for concept in _pieces(mapped, end):
                _map(weights, batch, vectors, concept)
    for _ in numba.prange(chunks):
        for chunk in _pieces(attended, chunks):
            _attend(weights, vectors, keys, scores, chunk * _CHUNK)
    for _ in numba.prange(rows):
        for row in _pieces(summed, rows):
            _pool(batch, vectors, scores, shares, pooled, row)
    return vectors, keys, shares, pooled


@_parallel
def backward(
    weights: Weights,
    squares: Weights,
    batch: Batch,
    activations: tuple[np.ndarray, ...],
    errors: np.ndarray,
    rate: np.float32,
) -> None:
    """Update every parameter, given the loss's gradient with respect to the logits."""
    vectors, keys, shares, pooled = activations
    count, starts = len(vectors), batch.source_bounds
    chunks = -(-count // _CHUNK)
    by_pooled, mixing = _output_step(weights, squares, batch, shares, pooled, errors, rate)
    by_vector = np.empty_like(vectors)
    # For each chunk the gradients of W_q, with those of b_q and q as two more columns.
    parts = np.empty((chunks, len(weights.query), vectors.shape[1] + 2), np.float32)
    unpooled, words = _counter(0), _counter(0)
    for _ in numba.prange(chunks):
        for chunk in _pieces(unpooled, chunks):
            part, first = parts[chunk], chunk * _CHUNK
            _unpool(weights, vectors, keys, pooled, by_pooled, mixing, by_vector, part, first)
    # A type has one concept in a source, so a source's concepts write to different rows.
    for source in range(len(starts) - 1):
        stepped, end = _counter(starts[source]), starts[source + 1]
        for _ in numba.prange(chunks):
            for concept in _pieces(stepped, end):
                _concept_step(weights, squares, batch, vectors, by_vector, concept, rate)
    for _ in numba.prange(chunks if len(squares.embeddings) else 0):
        for chunk in _pieces(words, chunks):
            _word_step(weights, squares, batch, by_vector, chunk * _CHUNK, rate)
    for key in numba.prange(len(weights.query)):
        _attention_step(weights, squares, parts, np.int64(key), rate)


@_serial
def _embed(weights: Weights, batch: Batch, vectors: np.ndarray, first: int) -> None:
    for kind in range(first, min(first + _CHUNK, len(vectors))):
        word, vector = weights.embeddings[batch.types[kind, 0]], vectors[kind]
        mask = batch.noise[batch.offsets[kind] :]
        for j in range(len(word)):
            vector[j] = word[j] * mask[j]


@_serial
def _words_of(batch: Batch, vectors: np.ndarray, members: np.ndarray, width: int) -> np.ndarray:
    words = np.empty((len(members), width), np.float32)
    for place, member in enumerate(members):
        _copy(words[place], vectors[member // (batch.types.shape[1] - 1)])
    return words


@_serial
def _map(weights: Weights, batch: Batch, vectors: np.ndarray, concept: int) -> None:
    members = batch.members[batch.member_bounds[concept] : batch.member_bounds[concept + 1]]
    gate, bias = weights.gates[concept], weights.concept_biases[concept]
    mapped = np.zeros((len(members), len(bias)), np.float32)
    if gate.size and len(members):
        np.dot(_words_of(batch, vectors, members, gate.shape[1]), gate.T, mapped)
    for row in mapped:
        _add(row, _ONE, bias)
    if gate.size:
        _tanh(mapped.ravel())
    for place, member in enumerate(members):
        kind, source = divmod(member, batch.types.shape[1] - 1)
        start = weights.embeddings.shape[1] + source * len(bias)
        _copy(vectors[kind, start : start + len(bias)], mapped[place])


@_serial
def _attend(
    weights: Weights, vectors: np.ndarray, keys: np.ndarray, scores: np.ndarray, first: int
) -> None:
    chunk_keys = keys[first : first + _CHUNK]
    if len(weights.query):
        np.dot(vectors[first : first + _CHUNK], weights.project.T, chunk_keys)
        for row in chunk_keys:
            _add(row, _ONE, weights.project_bias)
        _tanh(chunk_keys.ravel())
    for place in range(len(chunk_keys)):
        scores[first + place] = np.dot(chunk_keys[place], weights.query)


@_serial
def _pool(
    batch: Batch,
    vectors: np.ndarray,
    scores: np.ndarray,
    shares: np.ndarray,
    pooled: np.ndarray,
    row: int,
) -> None:
    tokens = batch.tokens[batch.bounds[row] : batch.bounds[row + 1]]
    row_shares, highest, total = shares[batch.bounds[row] :], scores[tokens[0]], np.float32(0)
    for kind in tokens:
        highest = max(highest, scores[kind])
    for place, kind in enumerate(tokens):
        # The floor keeps float32 clear of slow subnormal numbers.
        row_shares[place] = np.exp(max(scores[kind] - highest, np.float32(-25)))
        total += row_shares[place]
    pooled[row] = 0
    for place, kind in enumerate(tokens):
        row_shares[place] /= total
        _add(pooled[row], row_shares[place], vectors[kind])


@_serial
def _output_step(
    weights: Weights,
    squares: Weights,
    batch: Batch,
    shares: np.ndarray,
    pooled: np.ndarray,
    errors: np.ndarray,
    rate: np.float32,
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the gradient of each z, and each type's share in each z."""
    by_pooled, by_bias = np.dot(errors, weights.output), np.zeros(errors.shape[1], np.float32)
    mixing = np.zeros((len(batch.types), len(pooled)), np.float32)
    for row in range(len(pooled)):
        _add(by_bias, _ONE, errors[row])
        for token in range(batch.bounds[row], batch.bounds[row + 1]):
            mixing[batch.tokens[token], row] += shares[token]
    _adagrad(weights.output.ravel(), squares.output.ravel(), np.dot(errors.T, pooled).ravel(), rate)
    _adagrad(weights.output_bias, squares.output_bias, by_bias, rate)
    return by_pooled, mixing


@_serial
def _unpool(
    weights: Weights,
    vectors: np.ndarray,
    keys: np.ndarray,
    pooled: np.ndarray,
    by_pooled: np.ndarray,
    mixing: np.ndarray,
    by_vector: np.ndarray,
    part: np.ndarray,
    first: int,
) -> None:
    """The gradient of each h, through z and through α."""
    chunk_vectors, by_chunk = vectors[first : first + _CHUNK], by_vector[first : first + _CHUNK]
    centres, query = np.empty(len(pooled), np.float32), weights.query
    for row in range(len(pooled)):
        centres[row] = np.dot(pooled[row], by_pooled[row])
    by_key = np.empty((len(chunk_vectors), len(query)), np.float32)
    by_bias, by_query = np.zeros(len(query), np.float32), np.zeros(len(query), np.float32)
    by_chunk[:] = 0
    for place in range(len(chunk_vectors)):
        centre, key = np.float32(0), keys[first + place]
        for row, share in enumerate(mixing[first + place]):
            if share:
                _add(by_chunk[place], share, by_pooled[row])
                centre += share * centres[row]
        by_score = np.dot(chunk_vectors[place], by_chunk[place]) - centre
        for j in range(len(query)):
            by_key[place, j] = by_score * query[j] * (_ONE - key[j] * key[j])
        _add(by_bias, _ONE, by_key[place])
        _add(by_query, by_score, key)
    if len(query):
        _add(by_chunk.ravel(), _ONE, np.dot(by_key, weights.project).ravel())
        for key_number, row in enumerate(np.dot(by_key.T.copy(), chunk_vectors)):
            _copy(part[key_number, :-2], row)
            part[key_number, -2], part[key_number, -1] = by_bias[key_number], by_query[key_number]


@_serial
def _concept_step(
    weights: Weights,
    squares: Weights,
    batch: Batch,
    vectors: np.ndarray,
    by_vector: np.ndarray,
    concept: int,
    rate: np.float32,
) -> None:
    members = batch.members[batch.member_bounds[concept] : batch.member_bounds[concept + 1]]
    if not len(members):
        return
    gate, bias = weights.gates[concept], weights.concept_biases[concept]
    sources = batch.types.shape[1] - 1
    by_mapped, by_bias = np.empty((len(members), len(bias)), np.float32), np.zeros_like(bias)
    gated = np.float32(gate.size > 0)
    for place, member in enumerate(members):
        start = weights.embeddings.shape[1] + member % sources * len(bias)
        mapped, by_chunk = vectors[member // sources, start:], by_vector[member // sources, start:]
        for j in range(len(bias)):
            by_mapped[place, j] = by_chunk[j] * (_ONE - gated * mapped[j] * mapped[j])
        _add(by_bias, _ONE, by_mapped[place])
    _adagrad(bias, squares.concept_biases[concept], by_bias, rate)
    if not gated:
        return
    if len(squares.embeddings):
        for place, row in enumerate(np.dot(by_mapped, gate)):
            _add(by_vector[members[place] // sources], _ONE, row)
    by_gate = np.dot(by_mapped.T.copy(), _words_of(batch, vectors, members, gate.shape[1]))
    _adagrad(gate.ravel(), squares.gates[concept].ravel(), by_gate.ravel(), rate)


@_serial
def _word_step(
    weights: Weights,
    squares: Weights,
    batch: Batch,
    by_vector: np.ndarray,
    first: int,
    rate: np.float32,
) -> None:
    """Update the words whose first type is in the chunk. A word's types are adjacent."""
    words, gradient = batch.types[:, 0], np.empty(weights.embeddings.shape[1], np.float32)
    for start in range(first, min(first + _CHUNK, len(words))):
        kind, word = start, words[start]
        if start and words[start - 1] == word:
            continue
        gradient[:] = 0
        while kind < len(words) and words[kind] == word:
            by_type, mask = by_vector[kind], batch.noise[batch.offsets[kind] :]
            for j in range(len(gradient)):
                gradient[j] += by_type[j] * mask[j]
            kind += 1
        _adagrad(weights.embeddings[word], squares.embeddings[word], gradient, rate)


@_serial
def _attention_step(
    weights: Weights, squares: Weights, parts: np.ndarray, key: int, rate: np.float32
) -> None:
    total = np.zeros(parts.shape[2], np.float32)
    for chunk in range(len(parts)):
        _add(total, _ONE, parts[chunk, key])
    _adagrad(weights.project[key], squares.project[key], total[:-2], rate)
    _adagrad(weights.project_bias[key:], squares.project_bias[key:], total[-2:-1], rate)
    _adagrad(weights.query[key:], squares.query[key:], total[-1:], rate)


@_serial
def _adagrad(
    values: np.ndarray, squares: np.ndarray, gradient: np.ndarray, rate: np.float32
) -> None:
    for j in range(len(gradient)):
        total = squares[j] + gradient[j] * gradient[j]
        squares[j] = total
        values[j] -= rate * gradient[j] / np.sqrt(total)


@_serial
def _tanh(values: np.ndarray) -> None:
    """Lambert's continued fraction, which is within 1e-5 and, unlike `np.tanh`, vectorised."""
    f = np.float32
    for j in range(len(values)):
        x = min(max(values[j], f(-6.29)), f(6.29))
        s = x * x
        above = f(34459425) + s * (f(4729725) + s * (f(135135) + s * (f(990) + s)))
        below = f(34459425) + s * (f(16216200) + s * (f(945945) + s * (f(13860) + s * f(45))))
        values[j] = x * above / below


@_serial
def _add(target: np.ndarray, scale: np.float32, source: np.ndarray) -> None:
    for j in range(len(source)):
        target[j] += scale * source[j]


@_serial
def _copy(target: np.ndarray, source: np.ndarray) -> None:
    for j in range(len(target)):
        target[j] = source[j]
