"""The kinds of member that a stack tries. A new kind is a function and an entry in `KINDS`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from fewlabel.core.corpus import Level
from fewlabel.core.fitting import FitContext, Stage
from fewlabel.core.training import MAX_SAMPLE
from fewlabel.models.linear import frozen
from fewlabel.models.stack.encoded import EncodedInputs, FrozenMember, TunedMember
from fewlabel.models.stack.features import Concepts, FeatureCache, Subwords, Words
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
from fewlabel.text.annotate.concepts import ConceptSource
from fewlabel.text.encoders.effort import Effort, schedule
from fewlabel.text.features.ngrams import Ngrams

# Sets of fewer documents get more folds, so that a fold's fit resembles the final one.
SMALL_SET, SMALL_SET_FOLDS = 3000, 5
# A member has at most this many weights, which is 40 MB.
MAX_WEIGHTS = 10_000_000
# Fewer unlabelled texts show too little of the classes' shapes to spread labels over.
MIN_UNLABELLED = 100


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
        return self

    @cached_property
    def ngrams(self) -> Ngrams:
        """The n-grams of the labelled text."""
        return Ngrams(order=3).fit(self.labelled_.corpus)

    @cached_property
    def negation(self) -> bool:
        """Whether negated words are features of their own."""
        data = self.data("document")
        kept = meaning_kept(data.labelled, self.ngrams, data.gold, data.task, data.folds)
        return kept < MEANING_KEPT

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
    # Set for the kinds that build on an encoder.
    encoded: EncodedInputs | None = None
    effort: Effort = "quick"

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
        return {"max_columns": columns, "negation": self.inputs.negation}

    def _ngrams(self, **options: Any) -> Words:
        features = Words(ngrams=self.inputs.ngrams, **self._limits | options)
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

    @property
    def _encoded(self) -> EncodedInputs:
        assert self.group.encoded is not None
        return self.context.fitted(self.group.encoded)

    def _frozen(self, solve: Callable[[frozen.Problem], frozen.Solution]) -> Member:
        member = FrozenMember(name=self.group.kind, level=self.group.level)
        return member.attach(self._encoded, solve)

    def kernel_ridge(self) -> Iterator[Member]:
        if frozen.suits_ridge(self.data.gold):
            yield self._frozen(frozen.kernel_ridge)

    def prototypes(self) -> Iterator[Member]:
        yield self._frozen(frozen.prototypes)

    def spreading(self) -> Iterator[Member]:
        unlabelled = len(self._encoded.problem_.vectors) - len(self.data.gold)
        if unlabelled >= max(MIN_UNLABELLED, len(self.data.gold) / 2):
            yield self._frozen(partial(frozen.spread_labels, folds=self.data.folds))

    def fine_tuned(self) -> Iterator[Member]:
        training, level = self.context.training, self.group.level
        # Where sentences have labels, they teach more for each token than their documents do.
        if level == "document" and "sentence" in training.tasks:
            return
        pieces = self._encoded.space_.encoder.splitter.split(
            self.data.labelled.corpus.row_texts(level)
        )
        if plan := schedule(self.group.effort, pieces.text_lengths):
            labelled = training.labelled
            folds = labelled.folds(plan.folds, training.seed)[labelled.corpus.documents_of(level)]
            member = TunedMember(name=self.group.kind, level=level)
            yield member.attach(self._encoded, plan, folds, training.seed)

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
    # Whether it builds on an encoder. The weights of those were chosen on the suite.
    encoded: bool = False


KINDS = {
    "words": Kind(_Builder.words),
    "keywords": Kind(_Builder.keywords, 0.5),
    "phrases": Kind(_Builder.phrases),
    "subwords": Kind(_Builder.subwords),
    "bayes": Kind(_Builder.bayes),
    "topics": Kind(_Builder.topics, 0.5),
    "concepts": Kind(_Builder.concepts, 0.2),
    "opening": Kind(_Builder.region, 0.2),
    "closing": Kind(_Builder.region, 0.2),
    "self-training": Kind(_Builder.self_training, 2.0),
    "encoder": Kind(_Builder.kernel_ridge, 7.0, encoded=True),
    "prototypes": Kind(_Builder.prototypes, 5.0, encoded=True),
    "spreading": Kind(_Builder.spreading, 18.0, encoded=True),
    "fine-tuned": Kind(_Builder.fine_tuned, 12.0, encoded=True),
}
