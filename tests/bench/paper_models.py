"""`nbow-gm` and `multilevel` as products, with 200 labels of each English task's first draw."""

from functools import cache

import numpy as np

from bench import suite_data
from bench.data import timed
from fewlabel.core import metrics
from fewlabel.core.fitting import FitContext
from fewlabel.core.labels import indicator, infer_task
from fewlabel.ingest.dataset.clinical import Cleaning
from fewlabel.ingest.rows import Row
from fewlabel.models.saved.model import fit_model
from fewlabel.pipeline.memory import build_model
from fewlabel.text.split.memory import training_set

MODELS = ("nbow-gm", "multilevel")
TASKS = [name for name in suite_data.TASKS if name != "german"]


@cache
def _fitted(task_name, name):
    """A model, and the CPU seconds of its fit."""
    train = suite_data.task(task_name)[0]
    rows = [
        Row("", row.text, row.labels if row.draw0 < 200 else None) for row in train.itertuples()
    ]
    context = FitContext(training_set(rows, infer_task(train.labels, None, False, None), seed=0))
    return timed(fit_model, name, build_model(name, {}, None, "quick"), context, {}, Cleaning())


def _predict(task_name, name, rows):
    model = _fitted(task_name, name)[0]
    classifier = model.classifiers["document"]
    gold = indicator(list(rows.labels), classifier.task_.classes)
    return classifier.task_, gold, classifier.predict(*model.corpora(rows.text))


def papers():
    """Mean micro-F1 on the test rows, against that of `tfidf-svm`."""
    scores = {}
    for name in ("tfidf-svm", *MODELS):
        found = (_predict(task, name, suite_data.task(task)[1]) for task in TASKS)
        scores[name] = np.array([metrics.score(*own) for own in found])
        wins = f", ahead on {(scores[name] > scores['tfidf-svm']).sum()} of {len(TASKS)}"
        yield name, f"{scores[name].mean():.1f}" + wins * (name in MODELS)


def members():
    """What `stack` gains in accuracy if one of them gets a quarter of the say, on the training rows
    that have no label. Hallmarks is left out, since its rows have several classes."""
    tasks, gains = [task for task in TASKS if task != "hallmarks"], {name: [] for name in MODELS}
    for task in tasks:
        rest = suite_data.task(task)[0].query("draw0 >= 200")
        _, gold, stack = _predict(task, "stack", rest)
        for name, found in gains.items():
            mixed = 3 * stack.probabilities + _predict(task, name, rest)[2].probabilities
            found.append((mixed.argmax(1) == gold.argmax(1)).mean() - stack.labels[gold].mean())
    for name, found in gains.items():
        ours, theirs = (sum(_fitted(task, own)[1] for task in tasks) for own in (name, "stack"))
        error = 100 * np.std(found, ddof=1) / len(found) ** 0.5
        yield f"{name}: points gained", f"{100 * np.mean(found):+.1f} (standard error {error:.1f})"
        yield f"{name}: its fit, in times that of stack", f"{ours / theirs:.1f}"


BENCHMARKS = [papers, members]
