"""The `live` family: a project's live model, fitted once, for any text."""

from collections.abc import Sequence
from dataclasses import field
from typing import Self

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.fitting import FitContext, Stage
from fewlabel.core.labels import label_lists
from fewlabel.core.metrics import Prediction
from fewlabel.models.classifier import Classifier, Credit
from fewlabel.models.live import relevance
from fewlabel.models.live.classifying import ClassFitter, HeldOut
from fewlabel.models.live.examples import Examples, Pool
from fewlabel.models.live.learner import FOLDS
from fewlabel.models.live.rows import Rows
from fewlabel.models.live.screening import SCREENED_CHARACTERS, Criteria, Screener
from fewlabel.text.encoders.descriptions import describe_classes
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.encoders.sample import encoded_sample
from fewlabel.text.encoders.space import VectorSpace
from fewlabel.text.features.statements import Statements


class TrainingPool(Stage):
    """A training set's texts as a pool: the labelled rows, then a sample of the unlabelled."""

    level: Level

    def uses_training_set(self) -> bool:
        return True

    def fit(self, context: FitContext) -> Self:
        training = context.training
        texts = training.labelled.corpus.row_texts(self.level)
        if self.level == "document":
            texts = texts + encoded_sample(training.unlabelled).texts
        # With no text at all, the classes' names stand in for it.
        self.pool_ = Pool(texts or training.tasks[self.level].classes)
        return self


class Live(Classifier, tag="family/live"):
    """The model that a project refits after every decision. It needs no label to start."""

    encoder: Encoder | None = field(default_factory=Encoder)
    """A pretrained encoder, which stays frozen. With `null`, it reads words alone."""
    descriptions: dict[str, str] = field(default_factory=dict)
    """What each class is about; the positive one's are the criteria. By default, the dataset's."""
    keywords: dict[str, list[str]] = field(default_factory=dict)
    """Words and phrases that speak for a class where affirmed. By default, the dataset's."""
    parents: dict[str, str] = field(default_factory=dict)
    """The parent of each class that has one. By default, the dataset's."""
    screening: bool = True
    """Whether a task with a positive class is ranked as in screening, and not classified."""

    def learn(self, context: FitContext) -> None:
        training, task, level = context.training, self.task_, self.level_
        labelled, pool = training.labelled, context.fitted(TrainingPool(level=level)).pool_
        self.ranks_ = self.screening and task.positive is not None
        gold = labelled.targets[level]
        examples = Examples(
            {name: self.descriptions.get(name, "") for name in task.classes},
            task.classes[task.positive or 0] if self.ranks_ else None,
            task.multi_label,
            training.seed,
            dict(enumerate(map(tuple, label_lists(gold, task.classes)))),
            self.keywords,
            self.parents,
        )
        self._encode(context, pool, examples)
        folds = labelled.folds(FOLDS, training.seed)[labelled.corpus.documents_of(level)]
        learn = self._learn_to_rank if self.ranks_ else self._learn_to_classify
        self._held_out = learn(pool, examples, folds)
        self._score(Prediction(self._held_out.probabilities, self._held_out.labels), gold)

    @property
    def held_out(self) -> HeldOut:
        """What fits on the other inner folds say of each labelled row. It is not saved."""
        return self._held_out

    def _encode(self, context: FitContext, pool: Pool, examples: Examples) -> None:
        encoder, self.space_ = self.encoder and context.fitted(self.encoder), None
        if encoder is not None and not encoder.missing_:
            vectors = encoder.vectors(self._encoded_part(pool.texts))
            self.space_ = VectorSpace(encoder, vectors.mean(0))
            described = describe_classes(self.task_.classes, self.descriptions)
            examples.vectors = self.space_.project(vectors)
            examples.directions = self.space_.directions(described)

    def _encoded_part(self, texts: Sequence[str]) -> Sequence[str]:
        return [text[:SCREENED_CHARACTERS] for text in texts] if self.ranks_ else texts

    def _learn_to_rank(self, pool: Pool, examples: Examples, folds: np.ndarray) -> HeldOut:
        screener = Screener(pool.words, pool.texts, examples.encoded(len(pool.texts))[0])
        ranking = relevance.rank(screener, examples)
        self.ranker_ = screener.ranker(ranking, Criteria.of(examples, screener.vectors))
        self.scale_ = relevance.RankScale.of(ranking, examples)
        held_out, self.calibrator_ = relevance.cross_fit(screener, examples, folds)
        return held_out

    def _learn_to_classify(self, pool: Pool, examples: Examples, folds: np.ndarray) -> HeldOut:
        fitter = ClassFitter(pool, examples)
        self.words_, self.model_ = pool.stated_words, fitter.fit(examples.records, examples.gold)
        self.calibrator_ = self.model_.calibrator_
        return fitter.cross_fit(examples.records, examples.gold, folds)

    def scores(self, corpus: Corpus) -> np.ndarray:
        texts = corpus.row_texts(self.level_)
        vectors = np.empty((len(texts), 0), np.float32)
        if self.space_ is not None:
            vectors = self.space_.transform(self._encoded_part(texts))
        if self.ranks_:
            return self.scale_.logits(self.ranker_.scores(texts, vectors))
        statements = Statements.of(corpus, self.level_)
        found = self.model_.unlabelled.mentions.terms.find(statements)
        return self.model_.logits(Rows(self.words_.transform(statements), vectors, found))

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        if not self.ranks_:
            return Credit(
                self.model_.credit(Statements.of(corpus, self.level_), self.words_, wanted)
            )
        sides = (wanted @ self.scale_.signs)[ragged.owners(corpus.bounds(self.level_))]
        return Credit((sides * self.ranker_.credit(corpus, self.level_)).astype(np.float32))
