"""Labelling projects: what screening saves, what choosing labels saves, and how fast they are."""

import tempfile
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from bench import suite_data
from bench.data import SCRATCH, worker
from fewlabel import Project, TextClassifier
from fewlabel.project import simulation


@contextmanager
def _project(rows, **task):
    with tempfile.TemporaryDirectory() as folder:
        rows.to_parquet(path := Path(folder, "records.parquet"), index=False)
        with Project.create(folder, path, **task) as project:
            project.prepare()
            yield project


def _figures(runs):
    read = np.mean([run.read_until(0.95) / len(run.relevant) for run in runs])
    return f"{100 * read:.1f} / {100 * np.mean([run.loss for run in runs]):.1f}"


def _with_duplicates(run, project, truth):
    """All rows count, as they do for ASReview: a duplicate is read right after its first copy."""
    state, place = project._state, {id_: at for at, id_ in enumerate(run.ids)}
    first = dict(zip(state.ids, (state.ids[n] for n in state.first_copy), strict=True))
    place = {first[id_]: at for id_, at in place.items()}
    order = sorted(state.ids, key=lambda id_: place[first[id_]])
    return simulation.Screened(np.array(["include" in truth[id_] for id_ in order]), len(order))


def screening():
    """The ten reviews, three seeds each, ten records at a time from one included and one excluded
    record. Figures are the percentage read at 95% recall, and the loss."""
    runs, ours, theirs = [], [], []
    for name in suite_data.REVIEWS:
        rows = suite_data.review(name)
        truth = {
            str(n): ("include" if flag else "exclude",) for n, flag in enumerate(rows.included, 1)
        }
        starts = [simulation.starting_pair(truth, seed) for seed in range(3)]
        for known in starts:
            with _project(rows[["title", "abstract"]], criteria="") as project:
                runs.append(simulation.screen(project, truth, known))
                ours.append(_with_duplicates(runs[-1], project, truth))
        job = rows.to_dict("list") | {"starts": [[int(id_) - 1 for id_ in ids] for ids in starts]}
        for order in worker("asreview_peer", job)["orders"]:
            theirs.append(simulation.Screened(rows.included.to_numpy(bool)[order], len(rows)))
        yield name, f"{_figures(ours[-3:])} (ASReview {_figures(theirs[-3:])})"
    yield "mean", f"{_figures(ours)} (ASReview {_figures(theirs)})"
    reached = sum(run.recall_at_stop >= 0.95 for run in runs)
    yield "the test stopped at 95% recall or more", f"in {reached} of {len(ours)} runs"
    yield (
        "reading saved by stopping",
        f"{np.mean([1 - run.stopped / len(run.relevant) for run in runs]):.0%}",
    )


def choosing():
    """`TextClassifier` without fine-tuning on the suite's test rows, with 100 labels that a project
    chose ten at a time, against random ones. Means of two seeds."""
    found = []
    for name in suite_data.TASKS:
        train, test = suite_data.task(name)
        truth = {str(n): labels for n, labels in enumerate(train.labels, 1)}
        classes = sorted({label for labels in truth.values() for label in labels})
        task = {"classes": classes, "multi_label": max(map(len, truth.values())) > 1}
        for seed in range(2):
            with _project(train[["text"]], seed=seed, **task) as project:
                chosen = [
                    id_ for ids in islice(simulation.replay(project, truth), 10) for id_ in ids
                ]
            kept = [np.isin(list(truth), chosen), *(train[f"draw{seed}"] < n for n in (100, 150))]
            model = TextClassifier(descriptions=dict.fromkeys(classes, ""), effort="quick")
            labels = (
                [row if keep else None for row, keep in zip(train.labels, flags, strict=True)]
                for flags in kept
            )
            found.append(
                [
                    100 * model.fit(train.text, given).score(test.text, test.labels)
                    for given in labels
                ]
            )
        print(" ", name, np.mean(found[-2:], 0).round(1), flush=True)
    for what, score in zip(
        ("100 chosen", "100 random", "150 random"), np.mean(found, 0), strict=True
    ):
        yield what, f"{score:.1f}"


def many_abstracts(count):
    """Different records: the reviews' titles, each with halves of two of their abstracts."""
    rows = pd.concat(map(suite_data.review, suite_data.REVIEWS)).query("abstract != ''")
    first, second = (rows.sample(count, replace=True, random_state=seed) for seed in range(2))
    halves = zip(first.abstract, second.abstract, strict=True)
    made = {
        "title": [f"{n} {title}" for n, title in enumerate(first.title)],
        "abstract": [one[: len(one) // 2] + other[len(other) // 2 :] for one, other in halves],
    }
    pd.DataFrame(made).to_parquet(path := Path(SCRATCH.name, f"{count}.parquet"))
    return path, made | {"included": first.included.tolist()}


def refitting():
    """`label` and then `next` at 500 decisions, against a cycle of ASReview's default model."""
    found = []
    for count in (10_000, 100_000):
        path, rows = many_abstracts(count)
        found.append(
            worker("large_project", {"file": str(path), "included": rows["included"]}, peer=False)
        )
        if count == 10_000:
            peer = worker("asreview_peer", rows | {"starts": [list(range(500))], "until": 550})
            ratio = found[0]["seconds"] / peer["seconds"]
            yield (
                "10,000 abstracts, in times ASReview's",
                f"{ratio:.2f} ({found[0]['seconds']:.3f} s)",
            )
    yield "100,000, in times that", f"{found[1]['seconds'] / found[0]['seconds']:.1f}"
    yield "peak memory at 100,000", f"{found[1]['megabytes']} MB"


BENCHMARKS = [screening, choosing, refitting]
