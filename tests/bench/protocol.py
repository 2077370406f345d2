"""What the choices that the papers leave open are worth, on a quarter of a training set."""

from dataclasses import replace
from unittest import mock

import numpy as np

from bench.data import first_fold, gated, rows_of_test_split
from fewlabel.core import metrics
from fewlabel.models.neural import optimise
from fewlabel.text.embed.multilevel import MultilevelEmbedding
from support.stages import carve


def _score(model, context, level):
    training, apart = carve(context.training)
    fitted = model.clone().fit(context.with_training(training), level)
    return metrics.score(fitted.task_, apart.targets[level], fitted.predict(apart.corpus))


def gap():
    """NBOW-GM-Attention with 120 clusters, with one thing changed at a time."""
    on_both = {
        "the study's reading": {},
        "the output layer's usual scale": {"output_gain": 1},
        "the epoch that is best on dev data": {"keep_epoch": "dev", "patience": 2},
        "AdaGrad's sum from 0": {"adagrad_start": 1e-20},
    }
    on_newsgroups = {
        "AdaGrad's sum from 0.001": {"adagrad_start": 1e-3},
        "dropout of whole tokens": {"dropout": 0, "word_dropout": 0.3},
        "words seen at least five times": {"min_count": 5},
    }
    for dataset, variants in (("newsgroups-stripped", on_both | on_newsgroups), ("imdb", on_both)):
        model, context = gated(dataset)
        for name, changes in variants.items():
            yield f"{dataset}: {name}", f"{_score(model.clone(**changes), context, 'document'):.1f}"
        svm = first_fold("liu2017", dataset)[0]["svm-unigram"]
        yield f"{dataset}: the tuned SVM instead", f"{_score(svm, context, 'document'):.1f}"


def dev_curve():
    """The best model on IMDB, with 120 clusters, after each epoch. Nothing is chosen by it."""
    models, context = first_fold("liu2017", "imdb")
    parts = {"dev": context.training.train_and_dev()[1], "test": rows_of_test_split("imdb")}
    run_epochs, figures = optimise._run_epochs, []

    def scored_epochs(network, model, *arguments):
        texts = {name: model._pack(rows.corpus)[0] for name, rows in parts.items()}
        for epoch, loss in enumerate(run_epochs(network, model, *arguments), 1):
            figures.append((f"training loss after epoch {epoch}", f"{loss:.3f}"))
            for name, rows in parts.items():
                predicted = optimise.logits(network, texts[name]).argmax(1)
                accuracy = 100 * np.mean(predicted == rows.targets["document"].argmax(1))
                figures.append((f"{name} accuracy after epoch {epoch}", f"{accuracy:.1f}"))
            yield loss

    with mock.patch.object(optimise, "_run_epochs", scored_epochs):
        models["nbow-gm-attention-glove120+wordnet"].clone().fit(context, "document")
    return figures


class DocumentLabels(MultilevelEmbedding):
    """Every sentence carries all classes of its document."""

    def sentence_classes(self, training):
        labelled = training.labelled
        return labelled.targets["document"][labelled.corpus.documents_of("sentence")]


def choices():
    """Baker et al.'s full model on Hallmarks sentences, at C = 1, with one change at a time."""
    models, context = first_fold("baker2016", "hallmarks")
    model = models["embed+class-sim+word-dist"].clone(c=(1,), norm=("l2",))
    training, apart = carve(context.training)
    training = replace(training, n_inner_folds=2, load_test_text=lambda: apart.corpus)
    context, embedding = context.with_training(training), model.embedding.clone
    alone = context.with_training(
        replace(training, load_unlabelled=lambda: apart.corpus.take(np.arange(0)))
    )
    for name, changes, own in (
        ("the study's reading", {}, context),
        ("200 words in a class's list", {"max_class_words": 200}, context),
        ("WORD-DIST alone", {"features": ("word-dist",)}, context),
        (
            "the scored text in the embedding, with no class",
            {"embedding": embedding(test_text=True)},
            context,
        ),
        ("no unlabelled text", {}, alone),
        ("200 dimensions", {"embedding": embedding(dimensions=200)}, context),
        ("5 epochs", {"embedding": embedding(epochs=5)}, context),
        ("a window of 10", {"embedding": embedding(window=10)}, context),
        ("a document's classes on all its sentences", {"embedding": DocumentLabels()}, context),
    ):
        fitted = model.clone(**changes).fit(own, "sentence")
        score = metrics.score(fitted.task_, apart.targets["sentence"], fitted.predict(apart.corpus))
        yield name, f"{score:.1f}"


BENCHMARKS = [gap, dev_curve, choices]
