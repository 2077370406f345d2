"""Accuracy for each label and each CPU second, on the few-label suite."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from bench import suite_data
from fewlabel.core import metrics
from fewlabel.core.fitting import FitContext
from fewlabel.core.labels import indicator, infer_task
from fewlabel.ingest.dataset.clinical import Cleaning
from fewlabel.ingest.rows import Row
from fewlabel.models.saved.model import fit_model
from fewlabel.pipeline.memory import build_model
from fewlabel.text.split.memory import training_set

RECORD = Path(__file__).parents[2] / "docs" / "results" / "suite.csv"
# The number of draws at each budget of labels.
DRAWS = {0: 1, 50: 3, 200: 3, 600: 1}
# TASKS=trec,sst2 narrows a run.
CHOSEN = os.environ.get("TASKS", ",".join(suite_data.TASKS)).split(",")


def _predictions(train, scored, budget, draw, models):
    """Each model's name, the task, the true flags and its prediction. Models share members."""
    task, kept = infer_task(train.labels, None, False, None), train[f"draw{draw}"] < budget
    rows = [
        Row("", row.text, row.labels if keep else None)
        for row, keep in zip(train.itertuples(), kept, strict=True)
    ]
    context = FitContext(training_set(rows, task, seed=0))
    scored = train[~kept] if scored is None else scored
    for name, classifier in models.items():
        model = fit_model(name, classifier, context, {}, Cleaning())
        (corpus,) = model.corpora(scored.text)
        prediction = model.classifiers["document"].predict(corpus)
        yield name, task, indicator(list(scored.labels), task.classes), prediction


def _scores(*arguments):
    """Each model's micro-F1 and calibration error."""
    for name, task, gold, prediction in _predictions(*arguments):
        found = metrics.weighted_scores(task, gold, prediction, np.ones((1, len(gold)), "f"))
        yield name, found["micro_f1"][0], found["calibration_error"][0]


def _protocol(name, test, effort):
    train, held = suite_data.task(name)
    for budget, draws in DRAWS.items():
        for draw in range(draws):
            names = ["stack"] * bool(budget) + ["stack-encoder"]
            names += ["student"] * (test and (budget, draw) == (200, 0))
            models = {model: build_model(model, {}, None, effort) for model in names}
            for scores in _scores(train, held if test else None, budget, draw, models):
                yield name, budget, draw, *scores


def _means(rows):
    rows = rows[rows.model != "student"].groupby(["model", "labels", "task"]).micro_f1.mean()
    for (model, budget), score in rows.groupby(["model", "labels"]).mean().items():
        yield f"{model}, {budget} labels", f"{score:.1f}"


_COLUMNS = ["task", "labels", "draw", "model", "micro_f1", "calibration_error"]


def suite():
    """The whole protocol, on the test rows. Each task's rows go into suite.csv as it ends."""
    for name in CHOSEN:
        rows = pd.DataFrame(_protocol(name, True, "normal"), columns=_COLUMNS).round(2)
        print(" ", name, dict(_means(rows)), flush=True)
        if RECORD.exists():
            rows = pd.concat([pd.read_csv(RECORD).query("task != @name"), rows])
        rows.sort_values("task", kind="stable").to_csv(RECORD, index=False)
    return ()


def suite_dev():
    """For trying an idea: no fine-tuning, and scored on the training rows left unlabelled."""
    rows = [row for name in CHOSEN for row in _protocol(name, False, "quick")]
    for what, score in _means(pd.DataFrame(rows, columns=_COLUMNS)):
        print(f"  {what}: {score}")
    return ()


def first_labels():
    """The default model's micro-F1 on the test rows with no label and with 50, and the 95% interval
    of the gain, from a paired bootstrap over those rows. The three draws of labels are averaged."""
    for name in CHOSEN:
        (train, test), scores = suite_data.task(name), []
        even = np.full(len(test), 1 / len(test))
        weights = np.random.default_rng(0).multinomial(len(test), even, 1000).astype("f")
        weights = np.vstack([np.ones(len(test), "f"), weights])
        for budget, draw in [(0, 0), (50, 0), (50, 1), (50, 2)]:
            models = {"default": build_model("stack-encoder", {}, None, "normal")}
            ((_, task, gold, prediction),) = _predictions(train, test, budget, draw, models)
            scores.append(
                metrics.decision_scores(task, gold, prediction.labels, weights)["micro_f1"]
            )
        none, fifty = scores[0], np.mean(scores[1:], 0)
        low, high = np.percentile((fifty - none)[1:], [2.5, 97.5])
        yield name, f"{none[0]:.1f} to {fifty[0]:.1f} ({low:+.1f} to {high:+.1f})"


def coding_studies():
    """Micro-F1 / macro-F1 on the test rows of three coding studies, for the default model and the
    live one. Means of three draws of 50 labels, and of two of 200."""
    for name in suite_data.STUDIES:
        train, test = suite_data.study(name)
        for budget, draws in {0: 1, 50: 3, 200: 2}.items():
            found = {"stack-encoder": [], "live": []}
            for draw in range(draws):
                models = {model: build_model(model, {}, None, "normal") for model in found}
                for model, task, gold, given in _predictions(train, test, budget, draw, models):
                    once = np.ones((1, len(gold)), "f")
                    scores = metrics.decision_scores(task, gold, given.labels, once)
                    found[model].append([scores["micro_f1"][0], scores["macro_f1"][0]])
            default, live = ("{:.1f} / {:.1f}".format(*np.mean(rows, 0)) for rows in found.values())
            yield f"{name}, {budget} labels", f"{default} (live {live})"


def precision():
    """What 8 bits cost: the frozen members in int8 and in float32, on 1,000 training rows of the
    short tasks. Means of three draws of 200 labels, scored on the other rows."""
    found = {"int8": [], "float32": []}
    for name in ("trec", "sst2", "emotion", "adverse", "banking", "agnews"):
        train = suite_data.task(name)[0].head(1000)
        models = {
            bits: build_model("stack-encoder", {}, {"precision": bits}, "quick") for bits in found
        }
        for draw in range(3):
            for bits, score, _ in _scores(train, None, 200, draw, models):
                found[bits].append(score)
    yield from ((bits, f"{np.mean(scores):.2f}") for bits, scores in found.items())


BENCHMARKS = [suite, suite_dev, first_labels, coding_studies, precision]
