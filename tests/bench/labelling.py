"""Simulations of a person who labels what fewlabel suggests, and stops when it says so."""

from dataclasses import replace

import numpy as np

from bench.data import first_fold
from fewlabel.core import metrics
from fewlabel.core.fitting import FitContext
from fewlabel.core.training import Labelled
from fewlabel.evaluate import recall_bound
from fewlabel.ingest.reviewed import Audit
from fewlabel.models.saved.thresholds import for_recall
from fewlabel.review import suggest
from support.stages import carve

STEP, BUDGET = 25, 300


def _fit(model, training, documents):
    """Fit on some labelled documents, with no unlabelled text, to keep the simulations quick."""
    nothing = training.labelled.corpus.take(np.arange(0))
    own = replace(
        training,
        labelled=training.labelled.take(np.sort(documents)),
        given_dev=None,
        load_unlabelled=lambda: nothing,
    )
    return model.clone().fit(FitContext(own), "document")


def _out_of_fold(model, training, documents):
    folds = training.labelled.take(documents).folds(4, 0)
    found = np.zeros((len(documents), len(training.tasks["document"].classes)))
    for fold in range(4):
        held = training.labelled.corpus.take(documents[folds == fold])
        found[folds == fold] = (
            _fit(model, training, documents[folds != fold]).predict(held).probabilities
        )
    return found


def label_next():
    """How many labels `stack` needs, from 50 random ones and then 25 suggestions at a time, to
    reach its score with 300 random ones. Means of four seeds, on a third of the training set."""
    for dataset in ("bannach-brown", "openi"):
        models, context = first_fold("benchmarks", dataset)
        (training, dev), sizes = carve(context.training, 3), range(2 * STEP, BUDGET, STEP)
        corpus, random, suggested = training.labelled.corpus, [], []

        def score(fitted, dev=dev):
            return metrics.score(fitted.task_, dev.targets["document"], fitted.predict(dev.corpus))

        for seed in range(4):
            order = np.random.default_rng(seed).permutation(len(corpus))
            random.append(score(_fit(models["stack"], training, order[:BUDGET])))
            known, curve = order[: sizes[0]], []
            for _ in sizes:
                fitted = _fit(models["stack"], training, known)
                curve.append(score(fitted))
                uncertain = suggest.uncertainty(
                    fitted.calibrator_, fitted.predict(corpus).probabilities
                )
                uncertain[known] = -1
                known = np.append(known, suggest.label_next(uncertain, corpus.take, STEP))
            suggested.append(curve)
        reached = np.flatnonzero(np.mean(suggested, 0) >= np.mean(random))
        needed = sizes[reached[0]] if len(reached) else BUDGET
        yield (
            f"labels saved, {dataset}",
            f"{1 - needed / BUDGET:.0%} (to reach {np.mean(random):.1f})",
        )


def doubtful_labels():
    """With 5% of a training set's labels flipped, the share of flipped ones among the 5% that
    `stack`'s out-of-fold probabilities doubt most."""
    for dataset in ("bannach-brown", "openi"):
        models, context = first_fold("benchmarks", dataset)
        labelled = context.training.labelled
        flipped = np.random.default_rng(0).permutation(len(labelled)) < len(labelled) // 20
        gold = labelled.targets["document"] ^ flipped[:, None]
        noisy = replace(
            context.training,
            labelled=Labelled(labelled.corpus, {"document": gold}, labelled.groups),
        )
        doubt = suggest.doubt(
            gold, _out_of_fold(models["stack"], noisy, np.arange(len(gold))), False
        )
        yield f"flipped, {dataset}", f"{flipped[np.argsort(-doubt)[: flipped.sum()]].mean():.0%}"


def stopping():
    """100 draws of 300 labelled records of Bannach-Brown, in which the two default models take
    turns: a threshold for 90% recall at 95% confidence, and then an audit of 200 of the records
    below the top 200."""
    models, context = first_fold("benchmarks", "bannach-brown")
    training, at = context.training, context.training.tasks["document"].positive
    wanted, promised, read, bounded = training.labelled.targets["document"][:, at], [], [], []
    for seed in range(100):
        draw, model = np.random.default_rng(seed), models[("stack", "tfidf-svm")[seed % 2]]
        known, rest = np.split(draw.permutation(len(wanted)), [300])
        held = _out_of_fold(model, training, known)[:, at]
        fitted = _fit(model, training, known)
        scores = fitted.predict(training.labelled.corpus.take(rest)).probabilities[:, at]
        if (threshold := for_recall(held, wanted[known], 0.9, 0.95).value) is not None:
            promised.append(np.mean(scores[wanted[rest]] >= threshold) >= 0.9)
            read.append(np.mean(scores >= threshold))
        left = rest[np.argsort(-scores)[200:]]
        found, hits = wanted.sum() - wanted[left].sum(), wanted[draw.choice(left, 200, False)].sum()
        least = recall_bound.least_recall(Audit(len(left), found, 200, hits), found + hits, 0.95)
        bounded.append(least <= (found + hits) / wanted.sum())
    yield "the threshold held", f"in {sum(promised)} of the {len(promised)} draws with a promise"
    yield "records above it, median", f"{np.median(read):.0%}"
    yield "the audit's bound held", f"in {sum(bounded)} of {len(bounded)}"


BENCHMARKS = [label_next, doubtful_labels, stopping]
