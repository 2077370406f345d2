"""The `student` family: the members on words, trained on an encoder stack's predictions."""

from dataclasses import field, replace

import numpy as np

from fewlabel.core.corpus import Corpus, Level, concatenate
from fewlabel.core.fitting import FitContext
from fewlabel.core.training import Labelled
from fewlabel.models.classifier import Classifier, Credit
from fewlabel.models.stack.model import Stack
from fewlabel.text.annotate.concepts import ConceptSource
from fewlabel.text.encoders.effort import Effort
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.encoders.sample import MAX_TAUGHT, encoded_sample


class Student(Classifier, tag="family/student"):
    """A `stack` that also learns from a `stack-encoder`'s labels for the unlabelled text.

    It holds no encoder, and predicts as fast as `stack`. The parameters are the teacher's.
    """

    concepts: dict[str, ConceptSource]
    """The names of concept sources; by default, the dataset's."""
    encoder: Encoder = field(default_factory=Encoder)
    """The teacher's encoder."""
    effort: Effort = "normal"
    """How much that is fine-tuned. By default, the config's `effort`."""
    descriptions: dict[str, str] = field(default_factory=dict)
    """What each class is about. By default, the dataset's."""
    keywords: dict[str, list[str]] = field(default_factory=dict)
    """Words and phrases that speak for a class where affirmed. By default, the dataset's."""
    parents: dict[str, str] = field(default_factory=dict)
    """The parent of each class that has one. By default, the dataset's."""

    def __post_init__(self) -> None:
        self.concepts = Stack(concepts=self.concepts).concepts

    def learn(self, context: FitContext) -> None:
        training, teacher = context.training, Stack(**self.parameters())
        known, pool = training.labelled, encoded_sample(training.unlabelled, MAX_TAUGHT)
        targets: dict[Level, np.ndarray] = dict(known.targets)
        for level in training.tasks if len(pool) else ():
            taught = teacher.clone().fit(context, level).predict(pool).labels
            targets[level] = np.vstack([known.targets[level], taught])
        groups = np.append(known.groups, known.groups.max(initial=0) + 1 + np.arange(len(pool)))
        enlarged = replace(
            training,
            labelled=Labelled(concatenate([known.corpus, pool]), targets, groups),
            load_unlabelled=lambda: pool.take(np.arange(0)),
            load_shared_text=lambda: training.text_sample,
            given_dev=None,
        )
        # The teacher's labels are easier to predict than true ones, so only those calibrate.
        self.stack_ = Stack(concepts=self.concepts, without=("live",)).fit_calibrated_on(
            context.with_training(enlarged), self.level_, known.corpus.size(self.level_)
        )
        self.calibrator_ = self.stack_.calibrator_
        self._score(*self.stack_.inner)
        self.choices_ = self.stack_.choices_ | {"taught": len(pool)}

    def scores(self, corpus: Corpus) -> np.ndarray:
        return self.stack_.scores(corpus)

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        return self.stack_.explain(corpus, wanted)
