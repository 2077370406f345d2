"""Simulations of a person who labels what fewlabel suggests, and stops when it says so."""

import tempfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from bench import suite_data
from bench.data import first_fold
from fewlabel import Project
from fewlabel.core.fitting import FitContext
from fewlabel.core.training import Labelled
from fewlabel.evaluate.recall_bound import Audit, least_recall
from fewlabel.evaluate.selected import doubt
from fewlabel.models.saved.thresholds import Targets
from fewlabel.project.threshold import cross_fitted_threshold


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
        doubts = doubt(gold, _out_of_fold(models["stack"], noisy, np.arange(len(gold))), False)
        yield f"flipped, {dataset}", f"{flipped[np.argsort(-doubts)[: flipped.sum()]].mean():.0%}"


def stopping():
    """100 draws of 300 labelled records of Bannach-Brown, ranked by their words: the threshold of
    `ranked.xlsx` for 90% recall at 95% confidence, and then an audit of 200 of the records below
    the top 200."""
    rows, targets = suite_data.review("Bannach-Brown_2019"), Targets(0.9, None, None, 0.95)
    wanted, promised, read, bounded = rows.included.to_numpy(bool), [], [], []
    with blank_project(rows[["title", "abstract"]], criteria="", encoder=False) as project:
        with project.model(None) as (question, learner, examples):
            at = list(question.classes).index("include")
        for seed in range(100):
            draw = np.random.default_rng(seed)
            known, rest = np.split(draw.permutation(len(wanted)), [300])
            labels = {int(n): ("include" if wanted[n] else "exclude",) for n in known}
            examples = replace(examples, labelled=labels, seed=seed)
            scores = learner.probabilities(examples, rest)[:, at]
            threshold = cross_fitted_threshold(learner, examples, known, known, targets).value
            if threshold is not None:
                promised.append(np.mean(scores[wanted[rest]] >= threshold) >= 0.9)
                read.append(np.mean(scores >= threshold))
            left = rest[np.argsort(-scores)[200:]]
            found = wanted.sum() - wanted[left].sum()
            hits = wanted[draw.choice(left, 200, False)].sum()
            least = least_recall(Audit(len(left), found, 200, hits), found + hits, 0.95)
            bounded.append(least <= (found + hits) / wanted.sum())
    yield "the threshold held", f"in {sum(promised)} of the {len(promised)} draws with a promise"
    yield "records above it, median", f"{np.median(read):.0%}"
    yield "the audit's bound held", f"in {sum(bounded)} of {len(bounded)}"


@contextmanager
def blank_project(rows, **task):
    """A project of these rows in a folder that is removed afterwards, with its encoder done."""
    with tempfile.TemporaryDirectory() as folder:
        rows.to_parquet(path := Path(folder, "records.parquet"), index=False)
        with Project.create(folder, path, **task) as project:
            project.prepare()
            yield project


BENCHMARKS = [doubtful_labels, stopping]
