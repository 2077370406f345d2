"""The handcrafted model of Baker et al. 2016, with open tools in place of the paper's."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus
from fewlabel.core.fitting import FitContext, Stage
from fewlabel.models.classifier import Credit
from fewlabel.models.linear.svm import Design, margins, side_by_side
from fewlabel.models.linear.tuned import TunedSvm
from fewlabel.models.search import Axes, Choice
from fewlabel.text.annotate.concepts import ConceptSource
from fewlabel.text.annotate.syntax import Syntax
from fewlabel.text.annotate.wordnet import WordNetCategories
from fewlabel.text.features import handcrafted
from fewlabel.text.features.location import location
from fewlabel.text.features.occurrences import KeyIndex, binarise, count, credit, normalise


@dataclass
class HandcraftedFeatures:
    """The matrix of the rows, and the occurrences behind its first columns."""

    matrix: sparse.csr_array
    occurrences: list[np.ndarray]


class HandcraftedSvm(TunedSvm, tag="family/handcrafted"):
    """A linear SVM for each class over binary linguistic features. Needs spaCy."""

    concepts: dict[str, ConceptSource] = field(default_factory=dict)
    """The names of the concept sources whose types stand for named entities."""
    wordnet: WordNetCategories = field(default_factory=WordNetCategories)
    """The WordNet whose verb categories stand for verb classes."""
    roles: bool = False
    """Add the features for sentence roles: tags, voice, location and history."""

    def needs(self) -> list[Stage]:
        return [*super().needs(), Syntax()]

    def fit_features(self, context: FitContext) -> Axes:
        self.syntax_, self.wordnet_ = context.fitted(Syntax()), context.fitted(self.wordnet)
        self.sources_ = [context.fitted(source).with_k(None) for source in self.concepts.values()]
        corpus = context.training.labelled.corpus
        self.columns_ = {name: KeyIndex().fit(keys, 2) for name, keys in self._keys(corpus).items()}
        self.keywords_ = KeyIndex().fit(handcrafted.keyword_keys(corpus)[0], 2)
        self.first_pass_: tuple[np.ndarray, np.ndarray] | None = None
        return {}

    def learn(self, context: FitContext) -> None:
        super().learn(context)
        if not self._sentence_roles:
            return
        # History is the label that a first pass predicts for the previous sentence. Training
        # rows get theirs from inner folds, so that it is as often wrong as on new text.
        corpus, gold = (
            context.training.labelled.corpus,
            context.training.labelled.targets["sentence"],
        )
        extracted, folds = self.extract(corpus), context.training.inner_folds("sentence")
        first = np.zeros(gold.shape)
        for fold in np.unique(folds):
            first[folds == fold] = self._cross(
                [extracted.matrix], gold, folds == fold, self.choices_
            )
        self.first_pass_ = self.weights_, self.biases_
        extracted.matrix = _with_history(extracted.matrix, first, corpus)
        self.tune(extracted, gold, context.training.validation_folds(self.level_), {})
        self.fit_chosen(extracted, gold)

    def extract(self, corpus: Corpus) -> HandcraftedFeatures:
        occurrences, width = [], 0
        for name, keys in self._keys(corpus).items():
            columns = self.columns_[name].transform(keys)
            occurrences.append(np.where(columns >= 0, columns + width, columns))
            width += len(self.columns_[name])
        blocks = [count(occurrences, corpus.bounds(self.level_), width)]
        if self.level_ == "document":
            keys, bounds = handcrafted.keyword_keys(corpus)
            blocks.append(count([self.keywords_.transform(keys)], bounds, len(self.keywords_)))
        matrix = normalise(binarise(side_by_side(blocks)))
        if self._sentence_roles:
            matrix = side_by_side([matrix, location(corpus) / 2])
        if self.first_pass_ is not None:
            matrix = _with_history(matrix, margins([matrix], *self.first_pass_), corpus)
        return HandcraftedFeatures(matrix, occurrences)

    def design(self, extracted: HandcraftedFeatures, choice: Choice) -> Design:
        return [extracted.matrix]

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        extracted, rows = self.extract(corpus), ragged.owners(corpus.bounds(self.level_))
        credits = [
            credit(occurrence, rows, extracted.matrix, self.weights_, wanted)
            for occurrence in extracted.occurrences
        ]
        return Credit(np.sum(credits, 0))

    @property
    def _sentence_roles(self) -> bool:
        return self.roles and self.level_ == "sentence"

    def _keys(self, corpus: Corpus) -> dict[str, np.ndarray]:
        syntax = self.syntax_.transform(corpus)["token"]
        entities = [source.annotate(corpus) for source in self.sources_]
        keys = handcrafted.content_keys(corpus, syntax, self.wordnet_, entities)
        return keys | handcrafted.role_keys(syntax) if self._sentence_roles else keys


def _with_history(matrix: sparse.csr_array, scores: np.ndarray, corpus: Corpus) -> sparse.csr_array:
    previous = np.roll(np.eye(scores.shape[1], dtype=np.float32)[scores.argmax(1)], 1, 0)
    previous[corpus.document_bounds[:-1]] = 0
    return side_by_side([matrix, previous / 2])
