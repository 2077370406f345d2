"""Whether intervals and thresholds keep their word."""

import numpy as np

from bench import suite_data
from fewlabel.core.fitting import FitContext
from fewlabel.core.labels import indicator, infer_task
from fewlabel.evaluate.bootstrap import wilson
from fewlabel.evaluate.validation import prevalence
from fewlabel.ingest.dataset.clinical import Cleaning
from fewlabel.ingest.rows import Row
from fewlabel.models.saved.model import fit_model
from fewlabel.models.saved.thresholds import Targets
from fewlabel.pipeline.memory import build_model
from fewlabel.text.split.memory import training_set
from support import simulated
from support.stages import corpus_of


def coverage():
    """The share of seeded simulations in which a 95% interval holds the truth. For scores, it is
    the least over accuracy, macro-F1, sensitivity, average precision and ROC AUC."""
    for name, setting in {
        "40 groups of 10 rows": (40, 10, 0.4, 1.0),
        "12 groups of 25 rows": (12, 25, 0.4, 1.0),
        "20 rows": (20, 1, 0.4, 1.0),
        "20 rows, a model that is 97% right": (20, 1, 0.4, 1.9),
        "300 rows, 3% positive": (300, 1, 0.03, 1.2),
    }.items():
        found = simulated.score_coverage(*setting, runs=500)
        yield f"scores, {name}", f"{100 * min(found.values()):.1f}"
    for name, setting in {
        "200 labels": (200, 1, 0.4, 1.0),
        "200 labels, 3% positive": (200, 1, 0.03, 1.2),
        "40 labels": (40, 1, 0.3, 1.5),
        "40 groups of 5 labels": (40, 5, 0.4, 1.0),
    }.items():
        yield f"prevalence, {name}", f"{100 * simulated.prevalence_coverage(*setting, 2000):.1f}"


def counting():
    """Prevalence from 200 random labels of the suite's two-class tasks, with no encoder, against
    Wilson's interval from the labels alone. Each task has 25 draws."""
    found = {}
    for name in ("adverse", "imdb", "radiology", "sst2"):
        train = suite_data.task(name)[0]
        task = infer_task(train.labels, None, False, None)
        text, gold = corpus_of(*train.text), indicator(list(train.labels), task.classes)
        features, rest = prevalence.label_free_features(text, None), len(gold) - 200
        for seed in range(25):
            order = np.random.default_rng(seed).permutation(len(gold))
            known, groups = gold[order[:200]], np.arange(200)
            predicted = prevalence.cross_predict(task, features[order], known, groups)
            drawn = np.ones(200, bool)
            labelled = prevalence.Labelled(known, predicted[:200], groups, drawn, ~drawn)
            _, low, high = prevalence.unlabelled_shares(labelled, predicted[200:], rest, True)[:, 0]
            alone = np.ptp(wilson(known[:, 0].mean(), 200 / (1 + 200 / rest)))
            holds = low <= gold[order[200:], 0].mean() <= high
            found.setdefault(name, []).append((1 - (high - low) / alone, holds))
        yield f"narrower, {name}", f"{np.mean(found[name], 0)[0]:.0%}"
    narrower, held = np.mean(list(found.values()), (0, 1))
    yield "narrower, on average", f"{narrower:.0%}"
    yield "intervals that held the truth", f"{held:.0%}"


def accepting():
    """A target accuracy of 95% with `stack`, on the test rows of the suite's three draws."""
    found = {200: [], 600: []}
    for name in suite_data.TASKS:
        train, test = suite_data.task(name)
        task = infer_task(train.labels, None, False, None)
        gold = indicator(list(test.labels), task.classes)
        for budget, draw in ((budget, draw) for budget in found for draw in range(3)):
            kept = zip(train.itertuples(), train[f"draw{draw}"] < budget, strict=True)
            rows = [Row("", row.text, row.labels if keep else None) for row, keep in kept]
            context, stack = (
                FitContext(training_set(rows, task, 0)),
                build_model("stack", {}, None, "quick"),
            )
            model = fit_model("stack", stack, context, {}, Cleaning())
            classifier = model.classifiers["document"]
            points = Targets(0.95, None, 0.95, 0.95).choose(task, *classifier.inner)
            prediction = classifier.predict(*model.corpora(test.text))
            right = (prediction.labels == gold).all(1)[points.accepted(task, prediction)]
            found[budget].append((len(right) / len(gold), right.sum() >= 0.95 * len(right)))
    for budget, draws in found.items():
        shares, met = np.array(draws).T
        some = shares > 0
        yield f"{budget} labels: draws that accept any row", f"{some.sum()} of {len(some)}"
        yield f"{budget} labels: of those, draws that meet the target", f"{met[some].sum():.0f}"
        yield f"{budget} labels: share accepted in those", f"{shares[some].mean():.0%}"


BENCHMARKS = [coverage, counting, accepting]
