"""The base of the neural families: networks whose shape is chosen on dev data."""

import copy
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.core.fitting import FitContext
from fewlabel.core.training import TrainingSet
from fewlabel.models.calibration import Calibrator
from fewlabel.models.classifier import Classifier, ConceptCredit, Credit
from fewlabel.models.neural.batches import Examples, Texts, pack
from fewlabel.models.neural.parameters import NeuralParameters
from fewlabel.models.search import Axes, Choice, search
from fewlabel.text.annotate.concepts import ConceptSource
from fewlabel.text.preprocess.vocabulary import Vocabulary

if TYPE_CHECKING:
    from fewlabel.models.neural.layers import Network


class NeuralClassifier(NeuralParameters):
    """A family implements `build`, and `axes` if it has several shapes to choose among."""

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
        """Fit and calibrate the shape in `choices_`, and return its score on dev data."""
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
        if averaged:  # there is no dev set, so networks trained on inner folds are scored
            folds = training.validation_folds(self.level_)
            dev = [train.take(held) for held in folds]
            scored = (trained(train.take(~held))[0] for held in folds)
        else:
            scored = (network for _ in dev)
        logits = np.vstack(list(map(optimise.logits, scored, (part.texts for part in dev))))
        gold = np.vstack([part.gold for part in dev])
        self.weights_ = {
            name: values.contiguous().numpy() for name, values in network.state_dict().items()
        }
        self.facts_ = {
            "parameters": sum(part.numel() for part in network.parameters() if part.requires_grad),
            "epoch_seconds": seconds,
            "texts_cut": sum(cut for _, cut in packed),
        }
        self.calibrate(Calibrator(offsets=self.task_.multi_label), logits, gold)
        return self.dev_score_ - 1e-3 * optimise.cross_entropy(self.task_, logits, gold)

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
