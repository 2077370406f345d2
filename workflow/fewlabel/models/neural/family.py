"""The base of the neural families: networks whose shape is chosen on dev data."""

import copy
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from fewlabel.annotate.concepts import ConceptSource
from fewlabel.core import metrics
from fewlabel.core.corpus import Corpus
from fewlabel.core.estimator import Count, Positive, Share
from fewlabel.core.fitting import FitContext
from fewlabel.core.metrics import Prediction
from fewlabel.core.training import Labelled
from fewlabel.models.calibration import Calibrator, best_cut, sigmoid, softmax
from fewlabel.models.classifier import Classifier, ConceptCredit, Credit
from fewlabel.models.neural.batches import Examples, Texts, pack
from fewlabel.models.search import Axes, Choice, search
from fewlabel.preprocess.vocabulary import Vocabulary
from fewlabel.vectors.words import WordVectors

if TYPE_CHECKING:
    from fewlabel.models.neural.layers import Network


class NeuralClassifier(Classifier):
    """A family gives `axes`, the shapes to choose among, and `build`."""

    vectors: WordVectors
    """The word vectors that the embeddings start from, by name. By default, the dataset's."""
    embeddings: Literal["updated", "fixed"] = "updated"
    """Whether training changes the word vectors."""
    min_count: Count = 2
    """Rarer words become UNK."""
    max_tokens: Count | None = None
    """Cut texts after this many words, stop words aside. The fit counts the texts that it cuts."""
    dropout: Share = 0.3
    """The rate of dropout."""
    batch_size: Count = 32
    """Rows in a step."""
    optimiser: Literal["adagrad", "adam"] = "adagrad"
    """The update rule."""
    learning_rate: Positive = 0.1
    """Its learning rate."""
    adagrad_start: Positive = 1e-20
    """AdaGrad's sum of squared gradients before the first step. A larger one spares rare words."""
    output_gain: Positive = 1.0
    """Scales the output layer's initial weights on inputs that are trained, which speeds those up."""
    epochs: Count = 40
    """The most passes over the training rows."""
    keep_epoch: Literal["dev", "training-loss"] = "dev"
    """Keep the epoch that is best on dev data, or that of least training loss."""
    patience: Count = 5
    """With `keep_epoch: dev`, stop after this many epochs without gain."""
    device: Literal["cpu", "cuda"] = "cpu"
    """Where to train. By default, the config's `device`."""

    def axes(self, context: FitContext) -> Axes:
        """The shapes to choose among, one axis after another."""
        return {}

    def sources(self, context: FitContext, choice: Choice) -> list[ConceptSource]:
        """The concept sources of a shape."""
        return []

    def build(self, embeddings: np.ndarray) -> "Network":
        """An untrained network of the shape in `choices_`."""
        raise NotImplementedError

    def learn(self, context: FitContext) -> None:
        training = context.training
        self.sources_: list[ConceptSource] = []
        self.vocabulary_ = Vocabulary(min_count=self.min_count).fit(training.all_text)
        embeddings = context.fitted(self.vectors).initial_embeddings(
            self.vocabulary_.index_.words, training.seed
        )
        train, dev = training.train_and_dev()
        tried: list[NeuralClassifier] = []

        def try_out(choice: Choice) -> float:
            trial = copy.copy(self)
            trial.choices_, trial.sources_ = choice, self.sources(context, choice)
            tried.append(trial)
            return trial._train(embeddings, train, dev, training.seed)

        axes = self.axes(context)
        best = search([{name: values} for name, values in axes.items()] or [{}], try_out)
        vars(self).update(vars(next(trial for trial in tried if trial.choices_ == best)))
        self._by_k = (
            {trial.choices_["k"]: trial for trial in tried} if len(axes.get("k", ())) > 1 else {}
        )

    def _train(self, embeddings: np.ndarray, train: Labelled, dev: Labelled, seed: int) -> float:
        import torch

        from fewlabel.models.neural import optimise

        (texts, cut), (dev_texts, dev_cut) = self._pack(train.corpus), self._pack(dev.corpus)
        dev_gold = dev.targets[self.level_]
        torch.manual_seed(seed)
        network = self.build(embeddings)
        examples = (
            Examples(texts, train.targets[self.level_]),
            Examples(dev_texts, dev_gold),
        )
        seconds = optimise.train_network(network, self, *examples, seed)
        self.weights_ = {
            name: values.contiguous().numpy() for name, values in network.state_dict().items()
        }
        self.facts_ = {
            "parameters": sum(
                parameter.numel() for parameter in network.parameters() if parameter.requires_grad
            ),
            "epoch_seconds": seconds,
            "texts_cut": cut + dev_cut,
        }
        logits = optimise.logits(network, dev_texts)
        self.calibrate(Calibrator(offsets=self.task_.multi_label), logits, dev_gold)
        return self.dev_score_ - 1e-3 * self._cross_entropy(logits, dev_gold)

    def dev_loss(self, logits: np.ndarray, gold: np.ndarray) -> float:
        """What the kept epoch has least of: the loss, less the score, which alone is jumpy."""
        if self.task_.multi_label:
            quality = best_cut(logits, gold)[0]
        else:
            labels = logits.argmax(1)[:, None] == np.arange(gold.shape[1])
            quality = metrics.score(self.task_, gold, Prediction(softmax(logits), labels)) / 100
        return 0.05 * self._cross_entropy(logits, gold) - quality

    def _cross_entropy(self, logits: np.ndarray, gold: np.ndarray) -> float:
        if self.task_.multi_label:
            return float(-np.log(sigmoid(np.where(gold, logits, -logits)) + 1e-9).sum() / len(gold))
        return float(-np.log(softmax(logits)[gold] + 1e-9).sum() / len(gold))

    def candidates(self) -> dict[int, Classifier]:
        return dict(getattr(self, "_by_k", {}))

    def scores(self, corpus: Corpus) -> np.ndarray:
        from fewlabel.models.neural import optimise

        return optimise.logits(self._network, self._pack(corpus)[0])

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        from fewlabel.models.neural import optimise

        texts, _ = self._pack(corpus)
        size = self.weights_["embeddings"].shape[1]
        starts = [
            0,
            *(
                size + index * getattr(self, "concept_size", 0)
                for index in range(len(self.sources_))
            ),
        ]
        # The last row takes the credit of the UNKs that stand in for empty texts.
        credit = np.zeros((len(corpus.tokens) + 1, len(starts)), np.float32)
        credit[texts.origins] = optimise.credits(self._network, texts, wanted, starts)
        concepts = [
            ConceptCredit(source.names(), source.annotate(corpus), credit[:-1, index])
            for index, source in enumerate(self.sources_, 1)
        ]
        return Credit(credit[:-1].sum(1), concepts)

    @cached_property
    def _network(self) -> "Network":
        import torch

        with torch.random.fork_rng([]):
            network = self.build(self.weights_["embeddings"])
        network.load_state_dict(
            {name: torch.tensor(values) for name, values in self.weights_.items()}
        )
        return network

    def _pack(self, corpus: Corpus) -> tuple[Texts, int]:
        concepts = [source.annotate(corpus) for source in self.sources_]
        return pack(
            self.vocabulary_.transform(corpus),
            concepts,
            corpus.bounds(self.level_),
            self.max_tokens,
        )
