"""Stages, which are fitted once for all models, and the context that provides them."""

import hashlib
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from fewlabel.core.corpus import Corpus, Layer
from fewlabel.core.estimator import Estimator
from fewlabel.core.training import TrainingSet


class Fittable(Estimator):
    """An estimator that may be built on stages and files."""

    def needs(self) -> list["Stage"]:
        """The stages that `fit` asks the context for. By default, those among the parameters."""
        return list(_stages_in(self.parameters().values()))

    def files(self) -> list[str]:
        """The files that `fit` reads, as the config names them."""
        return []

    def all_needs(self) -> list["Stage"]:
        """The stages that this needs, and those that they need in turn."""
        by_key = {stage.key: stage for need in self.needs() for stage in (*need.all_needs(), need)}
        return list(by_key.values())


class Stage(Fittable):
    """A step before the classifier, such as word vectors or clusters, that models share."""

    # The Snakemake rule that fits it.
    rule: ClassVar[str]
    # Whether it is fitted for each dataset, although no training set is used.
    per_dataset: ClassVar[bool] = False

    def uses_training_set(self) -> bool:
        """Whether it depends on the training set. If not, all folds and datasets share it."""
        return any(stage.uses_training_set() for stage in self.needs())

    def fit(self, context: "FitContext") -> Self:
        """Learn from the context's training set, stages and files."""
        raise NotImplementedError


class LayerStage(Stage):
    """A stage whose output is costly, so that it is computed once and kept with the corpus."""

    def compute(self, corpus: Corpus) -> Layer:
        """Arrays with a row for each token, sentence or document."""
        raise NotImplementedError

    @property
    def layer_name(self) -> str:
        """The key in `Corpus.layers`, which differs between fits on different training sets."""
        name: str = vars(self)["identity_"]
        return name

    def transform(self, corpus: Corpus) -> Layer:
        """The result of `compute`, which is cached in the corpus."""
        if self.layer_name not in corpus.layers:
            corpus.layers[self.layer_name] = self.compute(corpus)
        return corpus.layers[self.layer_name]


S = TypeVar("S", bound=Stage)


@dataclass
class FitContext:
    """A fit's training set, files and fitted stages. A missing stage is fitted on demand."""

    # None for the stages that learn nothing from a training set.
    training_set: TrainingSet | None
    paths: Mapping[str, Path] = field(default_factory=dict)
    stages: dict[str, Stage] = field(default_factory=dict)
    # What each stage took to fit and to apply, in CPU seconds, by key.
    seconds: dict[str, float] = field(default_factory=dict)
    # The hyperparameters that other models chose on this training set, by model and level.
    choices: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    # The keys of the stages that have been asked for.
    asked: set[str] = field(default_factory=set)

    @property
    def training(self) -> TrainingSet:
        """The training set."""
        if self.training_set is None:
            raise RuntimeError("a stage that learns nothing asked for the training set")
        return self.training_set

    def fitted(self, stage: S) -> S:
        """The fitted form of `stage`."""
        key = stage.key
        self.asked.add(key)
        if key not in self.stages:
            for need in stage.needs():
                self.fitted(need)
            start = time.process_time()
            fitted = stage.clone().fit(self)
            if isinstance(fitted, LayerStage):
                suffix = f"-{self._digest()}" if stage.uses_training_set() else ""
                vars(fitted)["identity_"] = key + suffix
            self.stages[key], self.seconds[key] = fitted, time.process_time() - start
        return self.stages[key]  # type: ignore[return-value]

    def with_training(self, training: TrainingSet) -> "FitContext":
        """A context for another training set, which keeps the stages that do not depend on it."""
        kept = {key: stage for key, stage in self.stages.items() if not stage.uses_training_set()}
        return FitContext(training, self.paths, kept)

    def _digest(self) -> str:
        labelled = self.training.labelled
        digest = hashlib.sha256(labelled.corpus.spans.tobytes())
        for flags in labelled.targets.values():
            digest.update(flags.tobytes())
        return f"{digest.hexdigest()[:12]}-{self.training.seed}"


def _stages_in(values: Iterable[Any]) -> Iterator[Stage]:
    for value in values:
        if isinstance(value, Stage):
            yield value
        elif isinstance(value, dict):
            yield from _stages_in(value.values())
