"""A frozen sentence encoder with a linear head: the transformer peer of the benchmarks."""

from dataclasses import field

import numpy as np

from fewlabel.annotate.encoder import SentenceEncoder
from fewlabel.fitting import Bench
from fewlabel.preprocess.corpus import Corpus
from fewlabel.train.classifier import Credit
from fewlabel.train.linear.svm import Design
from fewlabel.train.linear.tuned import TunedSvm
from fewlabel.train.search import Axes, Choice


class EncoderSvm(TunedSvm):
    """A linear SVM for each class over an encoder's vectors. Its evidence is a sentence alone."""

    encoder: SentenceEncoder = field(default_factory=SentenceEncoder)
    """The encoder's parameters."""

    def fit_features(self, bench: Bench) -> Axes:
        self.encoder_ = bench.part(self.encoder)
        return {}

    def extract(self, corpus: Corpus) -> np.ndarray:
        return self.encoder_.transform(corpus)[self.level_]

    def design(self, extracted: np.ndarray, choice: Choice) -> Design:
        return [extracted]

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        if self.level_ == "document":
            wanted = wanted[corpus.documents_of("sentence")]
        scores = self.encoder_.transform(corpus)["sentence"] @ self.weights_.T
        return Credit(np.zeros(len(corpus.tokens), np.float32), sentences=(scores * wanted).sum(1))
