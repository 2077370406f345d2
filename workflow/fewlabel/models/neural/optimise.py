"""Train a network, and run it."""

import math
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fewlabel.core.errors import InputError
from fewlabel.core.metrics import Prediction, Task, score
from fewlabel.core.progress import progress
from fewlabel.models.calibration import best_cut, sigmoid, softmax
from fewlabel.models.neural.batches import Examples, Texts
from fewlabel.models.neural.layers import Network, on_device
from fewlabel.models.neural.nbow_network import NbowNetwork
from fewlabel.models.neural.parameters import NeuralParameters

if TYPE_CHECKING:
    from fewlabel.models.neural.nbow_compiled import CompiledEpochs

_PREDICTION_BATCH = 64
_AVERAGED_POINTS = 6


class AdaGrad:
    """AdaGrad (Duchi et al. 2011) that touches only the rows that a sparse gradient has.

    torch's own builds several sparse tensors a step, which takes longer than the rest of a step.
    A sparse gradient must not list a row twice.
    """

    def __init__(self, parameters: Iterable[nn.Parameter], rate: float, start: float) -> None:
        self.rate = rate
        self.squares = {parameter: torch.full_like(parameter, start) for parameter in parameters}

    @torch.no_grad()
    def step(self) -> None:
        """Apply the gradients."""
        for parameter, squares in self.squares.items():
            if (gradient := parameter.grad) is None:
                continue
            if gradient.is_sparse:
                rows, values = gradient._indices()[0], gradient._values()
                sums = squares.index_select(0, rows).addcmul_(values, values)
                squares.index_copy_(0, rows, sums)
                moved = parameter.index_select(0, rows).addcdiv_(
                    values, sums.sqrt_(), value=-self.rate
                )
                parameter.index_copy_(0, rows, moved)
            else:
                parameter.addcdiv_(
                    gradient, squares.addcmul_(gradient, gradient).sqrt(), value=-self.rate
                )


def loss_of(logits: Tensor, gold: np.ndarray, multi_label: bool) -> Tensor:
    """The mean cross-entropy of a row."""
    targets = on_device(gold.astype(np.float32), logits)
    if multi_label:
        return functional.binary_cross_entropy_with_logits(logits, targets) * gold.shape[1]
    return functional.cross_entropy(logits, targets)


def cross_entropy(task: Task, logits: np.ndarray, gold: np.ndarray) -> float:
    """The same for arrays, where no gradient is needed."""
    if task.multi_label:
        return float(-np.log(sigmoid(np.where(gold, logits, -logits)) + 1e-9).sum() / len(gold))
    return float(-np.log(softmax(logits)[gold] + 1e-9).sum() / len(gold))


def _dev_loss(task: Task, logits: np.ndarray, gold: np.ndarray) -> float:
    """What early stopping minimises: the negative score, steadied by some of the cross-entropy."""
    if task.multi_label:
        quality = best_cut(logits, gold)[0]
    else:
        labels = logits.argmax(1)[:, None] == np.arange(gold.shape[1])
        quality = score(task, gold, Prediction(softmax(logits), labels)) / 100
    return 0.05 * cross_entropy(task, logits, gold) - quality


class TorchEpochs:
    """Trains any network, by automatic differentiation."""

    def __init__(self, network: Network, optimisers: list, multi_label: bool) -> None:
        self.network, self.optimisers, self.multi_label = network, optimisers, multi_label

    def run(
        self, train: Examples, order: np.ndarray, size: int, random: np.random.Generator
    ) -> float:
        """One pass over the rows in `order`. Returns the mean training loss."""
        self.network.train()
        parameters, total = list(self.network.parameters()), 0.0
        for first in range(0, len(order), size):
            rows = order[first : first + size]
            loss = loss_of(self.network(train.texts.take(rows)), train.gold[rows], self.multi_label)
            loss.backward()
            for optimiser in self.optimisers:
                optimiser.step()
            for parameter in parameters:
                parameter.grad = None
            total += loss.item() * len(rows)
        return total / len(order)


def train_network(
    network: Network, settings: NeuralParameters, train: Examples, dev: Examples | None, seed: int
) -> list[float]:
    """Train the network, and leave it on the CPU. Returns the seconds that each epoch took."""
    if settings.device != "cpu" and not torch.cuda.is_available():
        raise InputError(
            "The config asks for `device: cuda`, and torch finds no GPU. Set `device: cpu`."
        )
    share = (train.gold.sum(0) + 0.5) / (len(train.gold) + 1)
    odds = share / (1 - share) if settings.task_.multi_label else share
    with torch.no_grad():
        network.output.weight[:, network.fixed_inputs :] *= settings.output_gain
        network.output.bias.copy_(torch.from_numpy(np.log(odds)))
    network.to(settings.device)
    steps = math.ceil(len(train.gold) / settings.batch_size)
    count, seconds = max(settings.epochs, math.ceil(settings.min_steps / steps)), list[float]()
    losses = _run_epochs(network, settings, train, count, seed, seconds)
    if settings.keep_epoch == "average":
        kept = _average(network, losses, count)
    elif settings.keep_epoch == "dev" and dev is not None:
        on_dev = (_dev_loss(settings.task_, logits(network, dev.texts), dev.gold) for _ in losses)
        kept = _best(network, on_dev, settings.patience)
    else:
        kept = _best(network, losses, count)
    network.load_state_dict(kept)
    network.cpu()
    return seconds


def _run_epochs(
    network: Network,
    settings: NeuralParameters,
    train: Examples,
    count: int,
    seed: int,
    seconds: list[float],
) -> Iterator[float]:
    """Train, and yield the training loss after each epoch."""
    epochs, random = _epochs(network, settings), np.random.default_rng(seed)
    clock = time.process_time if settings.device == "cpu" else time.perf_counter
    for _ in progress(range(count), "epochs"):
        start, order, rows = clock(), random.permutation(len(train.texts)), train
        if settings.word_dropout:
            rows = Examples(train.texts.thinned(settings.word_dropout, random), train.gold)
        loss = epochs.run(rows, order, settings.batch_size, random)
        seconds.append(clock() - start)
        yield loss


def _best(network: Network, losses: Iterable[float], patience: int) -> dict[str, Tensor]:
    """The weights at the lowest loss. Training ends after `patience` epochs without a gain."""
    best, best_epoch = np.inf, 0
    kept: dict[str, Tensor] = {}
    for epoch, loss in enumerate(losses):
        if loss < best or not kept:
            best, best_epoch = loss, epoch
            kept = {name: values.clone() for name, values in network.state_dict().items()}
        elif epoch - best_epoch >= patience:
            break
    return kept


def _average(network: Network, losses: Iterable[float], count: int) -> dict[str, Tensor]:
    """The mean of the weights at a few points in the later half of training."""
    points = set(np.linspace(count // 2, count - 1, _AVERAGED_POINTS).round().tolist())
    mean = {name: torch.zeros_like(values) for name, values in network.state_dict().items()}
    for epoch, _ in enumerate(losses):
        if epoch in points:
            for name, values in network.state_dict().items():
                mean[name].add_(values, alpha=1 / len(points))
    return mean


def _epochs(network: Network, settings: NeuralParameters) -> "TorchEpochs | CompiledEpochs":
    multi_label = settings.task_.multi_label
    plain = isinstance(network, NbowNetwork) and network.context is None and not network.hidden
    if plain and settings.optimiser == "adagrad" and settings.device == "cpu":
        from fewlabel.models.neural.nbow_compiled import CompiledEpochs

        assert isinstance(network, NbowNetwork)
        return CompiledEpochs(network, settings.learning_rate, settings.adagrad_start, multi_label)
    return TorchEpochs(network, _optimisers(network, settings), multi_label)


def _optimisers(network: Network, settings: NeuralParameters) -> list:
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    if settings.optimiser == "adagrad":
        return [AdaGrad(trained, settings.learning_rate, settings.adagrad_start)]
    dense = [parameter for parameter in trained if parameter is not network.embeddings]
    optimisers: list = [torch.optim.Adam(dense, settings.learning_rate, fused=True)]
    if network.embeddings.requires_grad:
        optimisers.append(torch.optim.SparseAdam([network.embeddings], settings.learning_rate))
    return optimisers


def _batches(texts: Texts) -> Iterator[np.ndarray]:
    for first in range(0, len(texts), _PREDICTION_BATCH):
        yield np.arange(first, min(first + _PREDICTION_BATCH, len(texts)))


@torch.no_grad()
def logits(network: Network, texts: Texts) -> np.ndarray:
    """The logits of every row."""
    network.eval()
    return np.vstack([network(texts.take(rows)).cpu().numpy() for rows in _batches(texts)])


def credits(network: Network, texts: Texts, wanted: np.ndarray, starts: list[int]) -> np.ndarray:
    """Gradient times input for each token, summed over the stretches of its vector at `starts`."""
    network.eval()
    per_batch = []
    for rows in _batches(texts):
        batch = texts.take(rows, merge=False)
        with torch.no_grad():
            vectors = network.represent(batch)
        target = network.classify(vectors.requires_grad_(), batch) * torch.from_numpy(wanted[rows])
        (gradient,) = torch.autograd.grad(target.sum(), vectors)
        per_batch.append(np.add.reduceat((gradient * vectors.detach()).numpy(), starts, 1))
    return np.vstack(per_batch)
