"""The networks of Liu et al. against worked examples and slow, obvious forms."""

import copy

import numpy as np
import pytest
import torch

from fewlabel.models.neural import dcnn_kernel
from fewlabel.models.neural.batches import Examples, pack
from fewlabel.models.neural.dcnn_network import DynamicNetwork, dynamic_k
from fewlabel.models.neural.nbow_compiled import CompiledEpochs
from fewlabel.models.neural.nbow_network import (
    ConvolutionContext,
    DirectMapping,
    GatedMapping,
    NbowNetwork,
    RecurrentContext,
)
from fewlabel.models.neural.optimise import AdaGrad, TorchEpochs
from support.textbook import PaddedNbow, dcnn_logits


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
    layer, batch = ConvolutionContext(1, 1), batch_of([0, 1, 2, 0], [0, 3, 4])
    fill(layer.weight, [0.1, 0.2, 0.3])
    found = layer(torch.tensor([[1.0], [2], [3]]), batch)
    assert numbers(found) == pytest.approx(np.tanh([0.2 + 0.6, 0.1 + 0.4 + 0.9, 0.2 + 0.6, 0.2]))


def test_recurrent_context_starts_afresh_in_each_row():
    layer, batch = RecurrentContext(1, 1), batch_of([1, 0, 1], [0, 1, 3])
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


def test_k_max_pooling_keeps_the_order():
    rows = np.array([[3, 1, 5, 2, 4], [-2, -1, -2, -3, -2]], np.float32)
    pooled, places = np.empty((3, 2), np.float32), np.empty((3, 2), np.int32)
    dcnn_kernel._k_max(rows.T.copy(), pooled, places)
    assert pooled.T.tolist() == [[3, 5, 4], [-2, -1, -2]]
    assert places.T.tolist() == [[0, 2, 4], [0, 1, 2]]


@pytest.mark.parametrize(
    ("size", "maps", "widths"),
    [(8, (2, 3), (3, 2)), (5, (2, 1, 2), (2, 3, 1)), (46, (3,), (2,))],
)
def test_dcnn_agrees_with_a_transcription_of_its_paper(size, maps, widths):
    draw = np.random.default_rng(0)
    torch.manual_seed(0)
    words, bounds = draw.integers(1, 30, size=24), [0, 1, 3, 10, 24]
    embeddings = draw.normal(size=(30, size)).astype(np.float32)
    model = DynamicNetwork(
        embeddings, 2, update=True, dropout_rate=0, maps=maps, widths=widths, top=3
    )
    fast = model(batch_of(words, bounds))
    slow = torch.stack([dcnn_logits(model, text) for text in np.split(words, bounds[1:-1])])
    assert numbers(fast) == pytest.approx(numbers(slow), abs=1e-5)
    gradients = [
        torch.autograd.grad(side.square().sum(), [*model.parameters()]) for side in (fast, slow)
    ]
    for ours, theirs in zip(*gradients, strict=True):
        assert numbers(ours.to_dense()) == pytest.approx(numbers(theirs), abs=1e-4)


def test_dcnn_can_learn_random_labels_by_heart():
    train, embeddings = random_examples([])
    torch.manual_seed(0)
    model = DynamicNetwork(
        embeddings.astype(np.float32),
        2,
        update=True,
        dropout_rate=0,
        maps=(3, 6),
        widths=(5, 3),
        top=4,
    )
    epochs = TorchEpochs(model, [AdaGrad(model.parameters(), 0.1, 1e-20)], False)
    order, draw = np.arange(len(train.texts)), np.random.default_rng(0)
    losses = [epochs.run(train, order, 8, draw) for _ in range(20)]
    assert losses[0] > 0.5
    assert losses[-1] < 0.02


def test_the_fast_network_and_its_optimiser_agree_with_the_padded_form():
    draw = np.random.default_rng(0)
    torch.manual_seed(0)
    concepts = [draw.integers(3, size=90), draw.integers(5, size=90)]
    batch = batch_of(draw.integers(12, size=90), [0, 1, 1, 30, 90], concepts)
    fast = network(draw.normal(size=(14, 4)), concepts=[3, 5])
    slow = PaddedNbow(fast)
    optimisers = [
        AdaGrad(fast.parameters(), 0.01, 1e-20),
        torch.optim.Adagrad(slow.parameters(), 0.01),
    ]
    for _ in range(4):
        outputs = [fast(batch), slow(batch)]
        assert numbers(outputs[0]) == pytest.approx(numbers(outputs[1]), abs=1e-4)
        for model, output, optimiser in zip((fast, slow), outputs, optimisers, strict=True):
            output.square().sum().backward()
            optimiser.step()
            model.zero_grad()


def random_examples(sources, multi_label=False):
    draw = np.random.default_rng(0)
    concepts = [draw.integers(size, size=900) for size in sources]
    bounds = np.array([0, 1, 1, *range(30, 901, 30)])
    texts, _ = pack(draw.integers(150, size=900), concepts, bounds, None)
    first = draw.random(len(texts)) < 0.5
    gold = np.column_stack([first, draw.random(len(texts)) < 0.5 if multi_label else ~first])
    return Examples(texts, gold), draw.normal(size=(150, 6))


@pytest.mark.parametrize(
    ("shape", "multi_label"),
    [
        ({"concepts": [3, 5], "attention_size": 4}, False),
        ({"concepts": [3, 5], "mapping": "direct"}, True),
        ({"concepts": [4], "attention": False, "update": False}, False),
        ({"concepts": [], "attention": False}, True),
    ],
)
def test_the_compiled_step_agrees_with_automatic_differentiation(shape, multi_label):
    train, embeddings = random_examples(shape["concepts"], multi_label)
    torch.manual_seed(0)
    fast = network(embeddings, **shape)
    slow, order = copy.deepcopy(fast), np.arange(len(train.texts))
    trained = [own for own in slow.parameters() if own.requires_grad]
    losses = [
        [epochs.run(train, order, 12, np.random.default_rng(0)) for _ in range(3)]
        for epochs in (
            CompiledEpochs(fast, 0.1, 1e-3, multi_label),
            TorchEpochs(slow, [AdaGrad(trained, 0.1, 1e-3)], multi_label),
        )
    ]
    assert losses[0] == pytest.approx(losses[1], abs=1e-4)
    for ours, theirs in zip(fast.parameters(), slow.parameters(), strict=True):
        assert numbers(ours) == pytest.approx(numbers(theirs), abs=1e-4)


def test_the_number_of_threads_changes_no_bit_of_a_compiled_fit():
    train, embeddings = random_examples([3, 5])
    found, before = [], torch.get_num_threads()
    for threads in (1, 2):
        torch.set_num_threads(threads)
        torch.manual_seed(0)
        model = network(embeddings, concepts=[3, 5], dropout_rate=0.3)
        epochs = CompiledEpochs(model, 0.1, 1e-3, False)
        epochs.run(train, np.arange(len(train.texts)), 16, np.random.default_rng(0))
        found.append([numbers(own) for own in model.parameters()])
    torch.set_num_threads(before)
    assert found[0] == found[1]


def test_cut_texts_are_counted():
    texts, cut = pack(np.arange(1, 8), [], np.array([0, 5, 7]), 3)
    assert (cut, texts.types[texts.tokens, 0].tolist()) == (1, [1, 2, 3, 6, 7])
