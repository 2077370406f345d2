"""A frozen sentence encoder with a linear head: the transformer peer of the benchmarks."""

from dataclasses import field

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.core.fitting import FitContext
from fewlabel.models.classifier import Credit
from fewlabel.models.linear.svm import Design
from fewlabel.models.linear.tuned import TunedSvm
from fewlabel.models.search import Axes, Choice
from fewlabel.text.encoders.encoder import Encoder


class EncoderSvm(TunedSvm, tag="family/encoder"):
    """A linear SVM for each class over an encoder's vectors. Its evidence is a sentence alone."""

    encoder: Encoder = field(default_factory=Encoder)
    """The encoder's parameters."""

    def fit_features(self, context: FitContext) -> Axes:
        self.encoder_ = context.fitted(self.encoder)
        return {}

    def extract(self, corpus: Corpus) -> np.ndarray:
        return self.encoder_.embed(corpus, self.level_)

    def design(self, extracted: np.ndarray, choice: Choice) -> Design:
        return [extracted]

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        if self.level_ == "document":
            wanted = wanted[corpus.documents_of("sentence")]
        scores = self.encoder_.embed(corpus, "sentence") @ self.weights_.T
        return Credit(np.zeros(len(corpus.tokens), np.float32), sentences=(scores * wanted).sum(1))
