"""What parts of Liu et al.'s protocol cost, on a quarter of a training set that is kept apart."""

from functools import partialmethod
from unittest.mock import patch

import numpy as np

from bench.data import gated
from fewlabel.core import metrics
from fewlabel.models.neural.batches import Texts
from fewlabel.vectors.words import WordVectors
from support.stages import carve


def _accuracy(model, context, seed=0):
    training, apart = carve(context.training)
    training.seed = seed
    fitted = model.clone().fit(context.with_training(training), "document")
    return metrics.score(fitted.task_, apart.targets["document"], fitted.predict(apart.corpus))


def dropout():
    """NBOW-GM-Attention on stripped 20 Newsgroups with a dropout mask for each type, and for each
    token, as the mean of two seeds."""
    model, context = gated("newsgroups-stripped")
    for unit, merge in (("type", True), ("token", False)):
        with patch.object(Texts, "take", partialmethod(Texts.take, merge=merge)):
            scores = [_accuracy(model, context, seed) for seed in range(2)]
        yield f"a mask for each {unit}", f"{np.mean(scores):.1f}"


class Widened(WordVectors):
    """The same vectors, turned into 300 dimensions: as wide as the paper's, but no wiser."""

    narrow: WordVectors

    def fit(self, context):
        narrow = context.fitted(self.narrow)
        axes, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(300, narrow.matrix_.shape[1])))
        self.keep(narrow.index_.words, narrow.matrix_ @ axes.T.astype(np.float32))
        return self


def gap():
    """NBOW-GM-Attention with 120 clusters, with one part of the protocol changed at a time."""
    for dataset in ("newsgroups-stripped", "imdb"):
        model, context = gated(dataset)
        variants = {
            "the protocol": {},
            "the best epoch on dev data": {"keep_epoch": "dev", "patience": 2},
            "that, and a rate of 0.1": {"keep_epoch": "dev", "patience": 2, "learning_rate": 0.1},
        }
        if dataset != "imdb":
            variants["GloVe 50d widened to 300"] = {"vectors": Widened(narrow=model.vectors)}
        for name, changes in variants.items():
            yield f"{dataset}: {name}", f"{_accuracy(model.clone(**changes), context):.1f}"


BENCHMARKS = [dropout, gap]
