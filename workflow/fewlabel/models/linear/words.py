"""SVMs on words, n-grams and concepts: `bow-svm`, `tfidf-svm`, and the SVMs of Liu et al."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy import sparse

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus
from fewlabel.core.estimator import Counts
from fewlabel.core.fitting import FitContext
from fewlabel.models.classifier import ConceptCredit, Credit
from fewlabel.models.linear.svm import Design, side_by_side
from fewlabel.models.linear.tuned import TunedSvm
from fewlabel.models.search import Axes, Choice
from fewlabel.text.annotate.concepts import NONE, ConceptSource, sweep_of
from fewlabel.text.features.ngrams import Ngrams, Tfidf, spread
from fewlabel.text.features.occurrences import ABSENT, binarise, count, credit, normalise


@dataclass
class NgramCounts:
    """A corpus with its n-grams' occurrences and counts."""

    corpus: Corpus
    occurrences: list[np.ndarray]
    counts: sparse.csr_array


class WordSvm(TunedSvm, tag="family/svm"):
    """A linear SVM for each class over a bag of n-grams, and of concepts if sources are named."""

    weighting: Literal["tfidf", "binary"] = "tfidf"
    """TF-IDF, or a word's presence. Either way a row has unit length."""
    ngrams: Counts = (1, 2)
    """The longest n-grams to try."""
    drop_stop_words: bool = False
    """Leave out stop words and punctuation. Negations always stay."""
    concepts: dict[str, ConceptSource] = field(default_factory=dict)
    """The names of concept sources whose concepts count as further words."""

    def fit_features(self, context: FitContext) -> Axes:
        ngrams = Ngrams(order=max(self.ngrams), drop_stop_words=self.drop_stop_words)
        self.ngrams_ = ngrams.fit(context.training.labelled.corpus)
        self.sources_ = [context.fitted(source) for source in self.concepts.values()]
        self.tfidf_: Tfidf | None = None
        return {"ngrams": self.ngrams, "k": self.values_of_k(context, sweep_of(self.concepts))}

    def fit_chosen(self, extracted: NgramCounts, gold: np.ndarray) -> None:
        self.sources_ = [source.with_k(self.choices_["k"]) for source in self.sources_]
        del self.ngrams_.longer_[self.choices_["ngrams"] - 1 :]
        if self.weighting == "tfidf":
            self.tfidf_ = Tfidf().fit(self._counts(extracted, self.choices_))
        super().fit_chosen(extracted, gold)

    def extract(self, corpus: Corpus) -> NgramCounts:
        order = len(self.ngrams_.longer_) + 1
        occurrences = self.ngrams_.occurrences(corpus, order)
        return NgramCounts(
            corpus,
            occurrences,
            count(occurrences, corpus.bounds(self.level_), self.ngrams_.width(order)),
        )

    def design(self, extracted: NgramCounts, choice: Choice) -> Design:
        counts = self._counts(extracted, choice)
        if self.weighting == "binary":
            return [normalise(binarise(counts))]
        # Until the choice is made, the rows are the training rows, and give their own frequencies.
        return [(self.tfidf_ or Tfidf().fit(counts)).transform(counts)]

    def _counts(self, extracted: NgramCounts, choice: Choice) -> sparse.csr_array:
        blocks = [extracted.counts[:, : self.ngrams_.width(choice["ngrams"])]]
        bounds = extracted.corpus.bounds(self.level_)
        for source in self.sources_:
            fixed = source.with_k(choice["k"])
            blocks.append(count([_concepts(fixed, extracted)], bounds, len(fixed.names())))
        return side_by_side(blocks)

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        extracted = self.extract(corpus)
        rows = ragged.owners(corpus.bounds(self.level_))
        (values,) = self.design(extracted, self.choices_)
        result = Credit(
            spread(
                [
                    credit(found, rows, values, self.weights_, wanted)
                    for found in extracted.occurrences
                ]
            )
        )
        first = extracted.counts.shape[1]
        for source in self.sources_:
            concepts = _concepts(source, extracted)
            columns = np.where(concepts >= 0, concepts + first, ABSENT)
            by_token = credit(columns, rows, values, self.weights_, wanted)
            result.concepts.append(
                ConceptCredit(source.names(), np.maximum(concepts, NONE), by_token)
            )
            first += len(source.names())
        return result


def _concepts(source: ConceptSource, extracted: NgramCounts) -> np.ndarray:
    """The occurrences of a source's concepts, on tokens that are no stop words."""
    corpus = extracted.corpus
    concepts = source.annotate(corpus).astype(np.int32)
    return np.where((concepts == NONE) | corpus.words.stop[corpus.forms], ABSENT, concepts)
