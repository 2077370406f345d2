"""The base of the neural families: networks whose shape is chosen on dev data."""

import copy
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from fewlabel.core import metrics
from fewlabel.core.corpus import Corpus
from fewlabel.core.estimator import Count, Positive, Share
from fewlabel.core.fitting import FitContext
from fewlabel.core.metrics import Prediction
from fewlabel.core.training import TrainingSet
from fewlabel.models.calibration import Calibrator, best_cut, sigmoid, softmax
from fewlabel.models.classifier import Classifier, ConceptCredit, Credit
from fewlabel.models.neural.batches import Examples, Texts, pack
from fewlabel.models.search import Axes, Choice, search
from fewlabel.text.annotate.concepts import ConceptSource
from fewlabel.text.preprocess.vocabulary import Vocabulary
from fewlabel.text.vectors.words import WordVectors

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
    drop_stop_words: bool = True
    """Leave out stop words and punctuation. Negations always stay."""
    dropout: Share = 0.3
    """The rate of dropout."""
    word_dropout: Share = 0.0
    """The share of the tokens that each epoch leaves out."""
    batch_size: Count = 32
    """Rows in a step."""
    optimiser: Literal["adagrad", "adam"] = "adagrad"
    """The update rule."""
    learning_rate: Positive = 0.1
    """Its learning rate."""
    adagrad_start: Positive = 1e-20
    """AdaGrad's sum of squared gradients before the first step. A larger one spares rare words."""
    output_gain: Positive = 1.0
    """Scales the output layer's initial weights on trained inputs, which then learn faster."""
    epochs: Count = 40
    """The most passes over the training rows."""
    min_steps: Count = 1
    """Few rows get more passes than that, to make up this many steps."""
    keep_epoch: Literal["dev", "training-loss", "average"] = "dev"
    """Keep the epoch that is best on dev data, that of least training loss, or the later mean.

    The mean needs no dev data. It is trained on all rows, and calibrated on inner folds.
    """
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
        self.vocabulary_ = Vocabulary(
            min_count=self.min_count, drop_stop_words=self.drop_stop_words
        )
        self.vocabulary_.fit(training.all_text)
        embeddings = context.fitted(self.vectors).initial_embeddings(
            self.vocabulary_.index_.words, training.seed
        )
        tried: list[NeuralClassifier] = []

        def try_out(choice: Choice) -> float:
            trial = copy.copy(self)
            trial.choices_, trial.sources_ = choice, self.sources(context, choice)
            tried.append(trial)
            return trial._train(embeddings, training)

        axes = self.axes(context)
        best = search([{name: values} for name, values in axes.items()] or [{}], try_out)
        vars(self).update(vars(next(trial for trial in tried if trial.choices_ == best)))
        self._by_k = (
            {trial.choices_["k"]: trial for trial in tried} if len(axes.get("k", ())) > 1 else {}
        )

    def _train(self, embeddings: np.ndarray, training: TrainingSet) -> float:
        """Fit and calibrate the shape in `choices_`, and say how good it is."""
        import torch

        from fewlabel.models.neural import optimise

        def trained(rows: Examples, dev: Examples | None = None) -> tuple["Network", list[float]]:
            torch.manual_seed(training.seed)
            network = self.build(embeddings)
            return network, optimise.train_network(network, self, rows, dev, training.seed)

        averaged = self.keep_epoch == "average"
        parts = [training.labelled] if averaged else training.train_and_dev()
        packed = [self._pack(part.corpus) for part in parts]
        train, *dev = (
            Examples(texts, part.targets[self.level_])
            for (texts, _), part in zip(packed, parts, strict=True)
        )
        network, seconds = trained(train, *dev)
        if averaged:
            folds = training.validation_folds(self.level_)
            dev = [train.take(held) for held in folds]
            judges = (trained(train.take(~held))[0] for held in folds)
        else:
            judges = (network for _ in dev)
        logits = np.vstack(list(map(optimise.logits, judges, (own.texts for own in dev))))
        gold = np.vstack([own.gold for own in dev])
        self.weights_ = {
            name: values.contiguous().numpy() for name, values in network.state_dict().items()
        }
        self.facts_ = {
            "parameters": sum(own.numel() for own in network.parameters() if own.requires_grad),
            "epoch_seconds": seconds,
            "texts_cut": sum(cut for _, cut in packed),
        }
        self.calibrate(Calibrator(offsets=self.task_.multi_label), logits, gold)
        return self.dev_score_ - 1e-3 * self._cross_entropy(logits, gold)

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
