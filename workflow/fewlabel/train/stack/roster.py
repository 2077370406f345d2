"""Which members a stack tries, and their out-of-fold scores on one training set."""

from collections.abc import Iterator
from dataclasses import field
from typing import Self

import numpy as np

from fewlabel.annotate.concepts import ConceptSource
from fewlabel.annotate.encoder import SentenceEncoder
from fewlabel.features.ngrams import Ngrams
from fewlabel.fitting import Bench, Part
from fewlabel.preprocess.corpus import Corpus, Level, concatenate
from fewlabel.progress import progress
from fewlabel.split.training import TrainingSet
from fewlabel.train.stack.members import Bayes, BayesSvm, Member, Ridge, SelfTrained, Svm
from fewlabel.train.stack.polarity import MEANING_KEPT, meaning_kept
from fewlabel.train.stack.views import Concepts, Encoded, Reading, Subwords, Topics, View, Words

# Small sets get more folds, so that a fold's fit resembles the final one.
SMALL_SET, SMALL_SET_FOLDS = 3000, 5
# Topics and self-training read a sample of this many documents.
MAX_DOCUMENTS = 15_000
TOPIC_COLUMNS = 40_000
# A member has at most this many weights.
MAX_WEIGHTS = 10_000_000


class Roster(Part):
    """All members, of all labelled levels. The stacks of both levels choose from one roster."""

    concepts: dict[str, ConceptSource] = field(default_factory=dict)
    encoder: SentenceEncoder | None = None

    def learns(self) -> bool:
        return True

    def fit(self, bench: Bench) -> Self:
        training, labelled = bench.training, bench.training.labelled
        count = SMALL_SET_FOLDS if len(labelled) < SMALL_SET else training.n_inner_folds
        self.folds_ = labelled.folds(count, training.seed)
        reading = Reading(labelled.corpus)
        pool = Reading(_sample(training.unlabelled, MAX_DOCUMENTS, training.seed))
        self.members_ = list(self._members(bench, reading, pool))
        self.scores_ = [
            member.cross_fit(
                reading,
                pool,
                labelled.targets[member.level],
                training.tasks[member.level],
                self.folds_[labelled.corpus.documents_of(member.level)],
            )
            for member in progress(self.members_, "members")
        ]
        return self

    def _members(self, bench: Bench, reading: Reading, pool: Reading) -> Iterator[Member]:
        training = bench.training
        ngrams = Ngrams(order=3).fit(reading.corpus)
        topics = _topics(training, pool.corpus)
        gold, task = training.labelled.targets["document"], training.tasks["document"]
        negation = meaning_kept(reading, ngrams, gold, task, self.folds_) < MEANING_KEPT
        self.negation_ = negation
        for level, task in training.tasks.items():
            most = MAX_WEIGHTS // len(task.classes)

            def words(level: Level = level, most: int = most, **options: object) -> View:
                view = Words(ngrams=ngrams, max_columns=most, negation=negation).clone(**options)
                return view.fit(reading, level)

            yield Svm(name="words", level=level, view=words(order=2))
            yield Svm(name="keywords", level=level, view=words(), penalty="l1")
            phrases = words(order=3, negation=True, weighting="binary")
            yield BayesSvm(name="phrases", level=level, view=phrases)
            yield Svm(
                name="subwords",
                level=level,
                view=Subwords(max_columns=most, negation=negation).fit(reading, level),
            )
            if not task.multi_label and len(task.classes) > 2:
                yield Bayes(
                    name="bayes", level=level, view=words(drop_stop_words=True, negation=False)
                )
            for view in topics:
                yield Ridge(name="topics", level=level, view=view)
            for source in self.concepts.values():
                fixed = bench.part(source).at(max(source.sweep(), default=None))
                concepts = Concepts(source=fixed).fit(reading, level)
                yield Svm(name="concepts", level=level, view=concepts)
            if self.encoder is not None:
                encoded = Encoded(encoder=bench.part(self.encoder))
                yield Ridge(name="encoder", level=level, view=encoded, penalty=1.0)
            if level == "document":
                for region in ("opening", "closing"):
                    yield Svm(name=region, level=level, view=words(order=2, region=region))
                if not task.multi_label and len(pool.corpus) > len(reading.corpus):
                    for view in topics:
                        yield SelfTrained(
                            name="self-training", level=level, view=view.bag, topics=view
                        )


def _topics(training: TrainingSet, pool: Corpus) -> list[Topics]:
    """The topics of words, and of words and pairs, in labelled and unlabelled text."""
    labelled = _sample(training.labelled.corpus, MAX_DOCUMENTS, training.seed)
    reading = Reading(concatenate([labelled, pool]))
    bag = Words(ngrams=Ngrams(order=2).fit(reading.corpus), min_count=3, max_columns=TOPIC_COLUMNS)
    bags = bag.clone(drop_stop_words=True), bag.clone(order=2)
    return [Topics(bag=own).fit(reading, "document") for own in bags]


def _sample(corpus: Corpus, most: int, seed: int) -> Corpus:
    if len(corpus) <= most:
        return corpus
    return corpus.take(np.sort(np.random.default_rng(seed).choice(len(corpus), most, False)))
