"""The kinds of member that a stack tries. A new kind is a function and an entry in `KINDS`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from fewlabel.annotate.concepts import ConceptSource
from fewlabel.core.corpus import Level
from fewlabel.core.fitting import FitContext, Stage
from fewlabel.core.training import MAX_SAMPLE
from fewlabel.encoders.sentences import SentenceEncoder
from fewlabel.features.ngrams import Ngrams
from fewlabel.models.stack.features import Concepts, Encoded, FeatureCache, Subwords, Words
from fewlabel.models.stack.members import (
    Bayes,
    BayesSvm,
    Member,
    MemberData,
    Ridge,
    SelfTrained,
    Svm,
)
from fewlabel.models.stack.polarity import MEANING_KEPT, meaning_kept
from fewlabel.models.stack.topics import TopicSpace, fit_topics

# Sets of fewer documents get more folds, so that a fold's fit resembles the final one.
SMALL_SET, SMALL_SET_FOLDS = 3000, 5
# A member has at most this many weights, which is 40 MB.
MAX_WEIGHTS = 10_000_000


class StackInputs(Stage):
    """What all members of a training set share: inner folds, n-grams, topics and matrices."""

    def uses_training_set(self) -> bool:
        return True

    def fit(self, context: FitContext) -> Self:
        self.training_ = training = context.training
        labelled = training.labelled
        count = SMALL_SET_FOLDS if len(labelled) < SMALL_SET else training.n_inner_folds
        self.folds_ = labelled.folds(count, training.seed)
        self.labelled_ = FeatureCache(labelled.corpus)
        self.unlabelled_ = FeatureCache(training.unlabelled.sample(MAX_SAMPLE, training.seed))
        self.ngrams_ = Ngrams(order=3).fit(labelled.corpus)
        gold, task = labelled.targets["document"], training.tasks["document"]
        kept = meaning_kept(self.labelled_, self.ngrams_, gold, task, self.folds_)
        self.negation_ = kept < MEANING_KEPT
        return self

    @cached_property
    def topic_space(self) -> TopicSpace:
        """LSA, which is fitted only if a member asks for it."""
        space = fit_topics(self.training_.text_sample)
        self.unlabelled_.parent = space.text
        return space

    def data(self, level: Level) -> MemberData:
        """What the members of a level learn from."""
        labelled = self.training_.labelled
        return MemberData(
            self.labelled_,
            self.unlabelled_,
            labelled.targets[level],
            self.training_.tasks[level],
            self.folds_[labelled.corpus.documents_of(level)],
        )


class MemberGroup(Stage):
    """The members of one kind and level, with their out-of-fold scores.

    As a stage, it is fitted once for the stacks of both levels, and for stacks that differ only in
    what they leave out.
    """

    kind: str
    level: Level
    inputs: StackInputs = field(default_factory=StackInputs)
    concepts: dict[str, ConceptSource] = field(default_factory=dict)
    encoder: SentenceEncoder | None = None

    def fit(self, context: FitContext) -> Self:
        inputs = context.fitted(self.inputs)
        builder = _Builder(self, context, inputs, inputs.data(self.level))
        self.scores_: dict[Member, np.ndarray] = {
            member: member.cross_fit(builder.data) for member in KINDS[self.kind].build(builder)
        }
        return self


@dataclass
class _Builder:
    """Makes the unfitted members of a group, on fitted features."""

    group: MemberGroup
    context: FitContext
    inputs: StackInputs
    data: MemberData

    def _member(self, kind: type[Member], **parameters: Any) -> Member:
        return kind(name=self.group.kind, level=self.group.level, **parameters)

    @property
    def _limits(self) -> dict[str, Any]:
        columns = MAX_WEIGHTS // len(self.data.task.classes)
        return {"max_columns": columns, "negation": self.inputs.negation_}

    def _ngrams(self, **options: Any) -> Words:
        features = Words(ngrams=self.inputs.ngrams_, **self._limits | options)
        return features.fit(self.data.labelled, self.group.level)

    def words(self) -> Iterator[Member]:
        yield self._member(Svm, features=self._ngrams(order=2))

    def keywords(self) -> Iterator[Member]:
        yield self._member(Svm, features=self._ngrams(), penalty="l1")

    def phrases(self) -> Iterator[Member]:
        features = self._ngrams(order=3, negation=True, weighting="binary")
        yield self._member(BayesSvm, features=features)

    def subwords(self) -> Iterator[Member]:
        features = Subwords(**self._limits).fit(self.data.labelled, self.group.level)
        yield self._member(Svm, features=features)

    def bayes(self) -> Iterator[Member]:
        if not self.data.task.multi_label and len(self.data.task.classes) > 2:
            yield self._member(Bayes, features=self._ngrams(drop_stop_words=True, negation=False))

    def topics(self) -> Iterator[Member]:
        for topics in self.inputs.topic_space.topics:
            yield self._member(Ridge, features=topics)

    def concepts(self) -> Iterator[Member]:
        for source in self.group.concepts.values():
            fixed = self.context.fitted(source).with_k(max(source.sweep(), default=None))
            features = Concepts(source=fixed).fit(self.data.labelled, self.group.level)
            yield self._member(Svm, features=features)

    def encoder(self) -> Iterator[Member]:
        if self.group.encoder is not None:
            features = Encoded(encoder=self.context.fitted(self.group.encoder))
            yield self._member(Ridge, features=features, penalty=1.0)

    def region(self) -> Iterator[Member]:
        if self.group.level == "document":
            yield self._member(Svm, features=self._ngrams(order=2, region=self.group.kind))

    def self_training(self) -> Iterator[Member]:
        outnumbered = len(self.data.unlabelled.corpus) > len(self.data.labelled.corpus)
        if self.group.level == "document" and outnumbered and not self.data.task.multi_label:
            for topics in self.inputs.topic_space.topics:
                yield self._member(SelfTrained, features=topics.bag, topics=topics)


@dataclass(frozen=True)
class Kind:
    """A kind of member. `build` gives none where it does not suit the task."""

    build: Callable[[_Builder], Iterator[Member]]
    # Its relative weight in the blend before any inner fold is scored. These were tuned on
    # held-out training rows of the benchmarks' datasets.
    prior_weight: float = 1.0


KINDS = {
    "words": Kind(_Builder.words),
    "keywords": Kind(_Builder.keywords, 0.5),
    "phrases": Kind(_Builder.phrases),
    "subwords": Kind(_Builder.subwords),
    "bayes": Kind(_Builder.bayes),
    "topics": Kind(_Builder.topics, 0.5),
    "concepts": Kind(_Builder.concepts, 0.2),
    "encoder": Kind(_Builder.encoder, 2.0),
    "opening": Kind(_Builder.region, 0.2),
    "closing": Kind(_Builder.region, 0.2),
    "self-training": Kind(_Builder.self_training, 2.0),
}
