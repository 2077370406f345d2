"""The networks of Liu et al. against worked examples and slow, obvious forms."""

import numpy as np
import pytest
import torch

from fewlabel.models.neural.batches import pack
from fewlabel.models.neural.convolution_networks import dynamic_k, fold, k_max_pool
from fewlabel.models.neural.nbow_network import (
    ConvolutionContext,
    DirectMapping,
    GatedMapping,
    NbowNetwork,
    RecurrentContext,
)
from fewlabel.models.neural.optimise import AdaGrad
from support.textbook import PaddedNbow


def batch_of(words, bounds, concepts=()):
    texts, _ = pack(np.array(words), [np.array(own) for own in concepts], np.array(bounds), None)
    return texts.take(np.arange(len(texts)))


def network(embeddings, **changes):
    options = {
        "update": True,
        "dropout_rate": 0,
        "mapping": "gated",
        "concepts": [],
        "concept_size": 3,
    }
    options |= {"context": "none", "attention": True, "hidden": []}
    return NbowNetwork(np.array(embeddings, np.float32), 2, **options | changes)


@torch.no_grad()
def fill(parameter, values):
    parameter.copy_(torch.tensor(values, dtype=torch.float32).reshape(parameter.shape))


def numbers(tensor):
    return tensor.detach().flatten().tolist()


def test_gated_mapping_uses_the_matrix_and_bias_of_each_tokens_concept():
    mapping = GatedMapping(concepts=2, inputs=2, outputs=1)
    fill(mapping.weight, [[1, 0], [0.5, -1]])
    fill(mapping.bias, [0, 0.25])
    mapped = mapping(torch.tensor([[1.0, 2], [1, 2], [0, 1]]), np.array([1, 0, 1]))
    assert numbers(mapped) == pytest.approx(np.tanh([0.5 - 2 + 0.25, 1, -1 + 0.25]))


def test_direct_mapping_ignores_the_word():
    mapping = DirectMapping(concepts=2, inputs=1, outputs=2)
    fill(mapping.vectors, [[1, 2], [3, 4]])
    assert numbers(mapping(torch.tensor([[5.0], [6], [7]]), np.array([1, 0, 1]))) == [
        3,
        4,
        1,
        2,
        3,
        4,
    ]


def test_attention_is_a_softmax_over_each_rows_tokens():
    model, batch = network([[0], [1], [2]]), batch_of([1, 2, 2, 1], [0, 3, 4])
    fill(model.attention.project.weight, [1])
    fill(model.attention.project.bias, [-1])
    fill(model.attention.query, [2])
    one, two = np.exp(2 * np.tanh([0, 1]))
    pooled = model.pool(model.represent(batch), batch.tokens, batch)
    assert numbers(pooled) == pytest.approx([(one * 1 + 2 * two * 2) / (one + 2 * two), 1])


def test_convolution_context_sees_both_neighbours_within_a_row():
    layer, batch = ConvolutionContext(1), batch_of([0, 1, 2, 0], [0, 3, 4])
    fill(layer.weight, [0.1, 0.2, 0.3])
    found = layer(torch.tensor([[1.0], [2], [3]]), batch)
    assert numbers(found) == pytest.approx(np.tanh([0.2 + 0.6, 0.1 + 0.4 + 0.9, 0.2 + 0.6, 0.2]))


def test_recurrent_context_starts_afresh_in_each_row():
    layer, batch = RecurrentContext(1), batch_of([1, 0, 1], [0, 1, 3])
    for parameter, value in zip(layer.rnn.parameters(), [0.5, -1, 0.1, 0], strict=True):
        fill(parameter, [value])
    first = np.tanh(0.5 * 1 + 0.1)
    expected = [np.tanh(0.5 * 2 + 0.1), first, np.tanh(0.5 * 2 - first + 0.1)]
    assert numbers(layer(torch.tensor([[1.0], [2]]), batch)) == pytest.approx(expected)


def test_dynamic_k_follows_kalchbrenners_example():
    assert [dynamic_k(layer, 3, np.array([18, 4]), 3).tolist() for layer in (1, 2, 3)] == [
        [12, 3],
        [6, 3],
        [3, 3],
    ]


def test_k_max_pooling_keeps_the_order_and_ignores_padding():
    values = torch.tensor([[[3.0, 1, 5, 2, 4]], [[-2, -1, 9, 9, 9]]])
    assert numbers(k_max_pool(values, np.array([5, 2]), np.array([3, 3]))) == [3, 5, 4, -2, -1, 0]


def test_folding_adds_neighbouring_rows_of_each_map():
    assert numbers(fold(torch.tensor([1.0, 10, 2, 20, 3, 30, 4, 40]).view(1, 8, 1), 2)) == [
        3,
        30,
        7,
        70,
    ]


def test_the_fast_network_and_its_optimiser_agree_with_the_padded_form():
    draw = np.random.default_rng(0)
    torch.manual_seed(0)
    concepts = [draw.integers(3, size=90), draw.integers(5, size=90)]
    batch = batch_of(draw.integers(12, size=90), [0, 1, 1, 30, 90], concepts)
    fast = network(draw.normal(size=(14, 4)), concepts=[3, 5])
    slow = PaddedNbow(fast)
    optimisers = [AdaGrad(fast.parameters(), 0.01), torch.optim.Adagrad(slow.parameters(), 0.01)]
    for _ in range(4):
        outputs = [fast(batch), slow(batch)]
        assert numbers(outputs[0]) == pytest.approx(numbers(outputs[1]), abs=1e-4)
        for model, output, optimiser in zip((fast, slow), outputs, optimisers, strict=True):
            output.square().sum().backward()
            optimiser.step()
            model.zero_grad()


def test_cut_texts_are_counted():
    texts, cut = pack(np.arange(1, 8), [], np.array([0, 5, 7]), 3)
    assert (cut, texts.types[texts.tokens, 0].tolist()) == (1, [1, 2, 3, 6, 7])
