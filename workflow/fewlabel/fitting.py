"""Parts, which are the fitted stages that models share, and the bench that hands them out."""

import hashlib
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from fewlabel.estimator import Estimator
from fewlabel.preprocess.corpus import Corpus, Layer
from fewlabel.split.training import TrainingSet


class Fittable(Estimator):
    """An estimator that may be built on parts and files."""

    def needs(self) -> list["Part"]:
        """The parts that `fit` asks the bench for. By default, those among the parameters."""
        return list(_parts_in(self.parameters().values()))

    def files(self) -> list[str]:
        """The files that `fit` reads, as the config names them."""
        return []

    def all_needs(self) -> list["Part"]:
        """The parts that this needs, and those that they need in turn."""
        found = {part.key: part for need in self.needs() for part in (*need.all_needs(), need)}
        return list(found.values())


class Part(Fittable):
    """A stage that is fitted once for all the models that ask for it."""

    # The rule that fits it.
    stage: ClassVar[str]

    def learns(self) -> bool:
        """Whether it depends on the training set. If not, all folds and datasets share it."""
        return any(part.learns() for part in self.needs())

    def fit(self, bench: "Bench") -> Self:
        """Learn from the bench's training set, parts and files."""
        raise NotImplementedError


class LayerPart(Part):
    """A part whose output is costly, so that it is computed once and travels with the corpus."""

    def compute(self, corpus: Corpus) -> Layer:
        """Arrays with a row for each token, sentence or document."""
        raise NotImplementedError

    def transform(self, corpus: Corpus) -> Layer:
        """What `compute` gives, from the corpus if it is there."""
        name = self.identity_  # type: ignore[attr-defined]
        if name not in corpus.layers:
            corpus.layers[name] = self.compute(corpus)
        return corpus.layers[name]


P = TypeVar("P", bound=Part)


@dataclass
class Bench:
    """What a fit works with. A part that no job has provided is fitted on the spot."""

    # None for the parts that learn nothing from a training set.
    training_set: TrainingSet | None
    paths: Mapping[str, Path] = field(default_factory=dict)
    parts: dict[str, Part] = field(default_factory=dict)
    # What each part took to fit and to apply, in seconds, by key.
    seconds: dict[str, float] = field(default_factory=dict)
    # What other models chose on this training set, by model and level.
    choices: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    # The keys of the parts that have been asked for.
    asked: set[str] = field(default_factory=set)

    @property
    def training(self) -> TrainingSet:
        """The training set."""
        if self.training_set is None:
            raise RuntimeError("a part that learns nothing asked for the training set")
        return self.training_set

    def part(self, wanted: P) -> P:
        """The fitted form of `wanted`."""
        key = wanted.key
        self.asked.add(key)
        if key not in self.parts:
            for need in wanted.needs():
                self.part(need)
            start = time.process_time()
            fitted = wanted.clone().fit(self)
            vars(fitted)["identity_"] = f"{key}-{self._digest()}" if wanted.learns() else key
            self.parts[key], self.seconds[key] = fitted, time.process_time() - start
        return self.parts[key]  # type: ignore[return-value]

    def with_training(self, training: TrainingSet) -> "Bench":
        """A bench for another training set, which keeps the parts that do not depend on it."""
        kept = {key: part for key, part in self.parts.items() if not part.learns()}
        return Bench(training, self.paths, kept)

    def _digest(self) -> str:
        """Tells apart the layers of parts that were fitted on different training sets."""
        labelled = self.training.labelled
        digest = hashlib.sha256(labelled.corpus.spans.tobytes())
        for flags in labelled.targets.values():
            digest.update(flags.tobytes())
        return f"{digest.hexdigest()[:12]}-{self.training.seed}"


def _parts_in(values: Iterable[Any]) -> Iterator[Part]:
    for value in values:
        if isinstance(value, Part):
            yield value
        elif isinstance(value, dict):
            yield from _parts_in(value.values())
