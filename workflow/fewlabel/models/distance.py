"""The semi-supervised classifiers of Baker et al. 2016, section 3.4.1."""

from typing import Literal

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.core.fitting import FitContext, Stage
from fewlabel.models.calibration import Calibrator, best_cut
from fewlabel.models.classifier import Credit
from fewlabel.models.linear.multilevel import EmbeddingClassifier
from fewlabel.text.features.occurrences import binarise
from fewlabel.text.vectors.words import unit_rows


class DistanceClassifier(EmbeddingClassifier, tag="family/distance"):
    """A threshold for each class on one measure of nearness, with no SVM.

    The thresholds come from a tenth of the documents, whose labels the embedding does not see.
    """

    measure: Literal["emb-dist", "word-dist", "class-sim"] = "class-sim"
    """The row's cosine with the class, the mean of its words' cosines, or CLASS-SIM."""

    def needs(self) -> list[Stage]:
        return [self.features_of(hidden="tenth")]

    def learn(self, context: FitContext) -> None:
        self.features_ = context.fitted(self.features_of(hidden="tenth"))
        labelled = context.training.labelled
        nearness = self._nearness(labelled.corpus)
        self.centre_, self.spread_ = nearness.mean(0), np.maximum(nearness.std(0), 1e-9)
        held = context.training.held_out("tenth")[labelled.corpus.documents_of(self.level_)]
        scores, gold = (
            ((nearness - self.centre_) / self.spread_)[held],
            labelled.targets[self.level_][held],
        )
        self.calibrate(Calibrator(), scores, gold)
        if self.task_.multi_label:
            probabilities = self.calibrator_.probabilities(scores)
            cuts = [
                best_cut(column, wanted)[1]
                for column, wanted in zip(probabilities.T, gold.T, strict=True)
            ]
            self.calibrator_.thresholds_ = np.array(cuts)
            self._score(self.calibrator_.predict(scores), gold)

    def scores(self, corpus: Corpus) -> np.ndarray:
        return (self._nearness(corpus) - self.centre_) / self.spread_

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        return self.cosine_credit(self.features_, corpus, wanted)

    def _nearness(self, corpus: Corpus) -> np.ndarray:
        if self.measure == "class-sim":
            return self.features_.class_similarity(corpus, self.level_)
        embedding = self.features_.embedding_
        classes = unit_rows(embedding.classes_).T
        if self.measure == "emb-dist":
            return unit_rows(self.features_.embed(corpus, self.level_)) @ classes
        words = binarise(self.features_.word_counts(corpus, self.level_))
        return (
            words @ (unit_rows(embedding.words_) @ classes) / np.maximum(words.sum(1), 1)[:, None]
        )
