"""Labelling projects: what screening saves, what choosing labels saves, and how fast they are."""

from functools import partial
from itertools import islice
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from bench import suite_data
from bench.data import SCRATCH, worker
from bench.few_labels import CHOSEN
from bench.labelling import blank_project
from fewlabel import TextClassifier
from fewlabel.models.live import screening as ranker
from fewlabel.models.live.learner import Learner
from fewlabel.project import simulation

# The ranking's constants, and changes of one at a time that `ranking` chooses among.
CANDIDATES = {
    "the defaults": {"COST": ranker.COST},
    "words alone": {"VECTORS": 0.0, "NEIGHBOURS": 0.0},
    "half the encoder": {"VECTORS": ranker.VECTORS / 2, "NEIGHBOURS": ranker.NEIGHBOURS / 2},
    "twice the encoder": {"VECTORS": ranker.VECTORS * 2, "NEIGHBOURS": ranker.NEIGHBOURS * 2},
    "no titles": {"TITLES": 0.0},
    "a third of the cost": {"COST": ranker.COST / 3},
    "thrice the cost": {"COST": ranker.COST * 3},
    "a fifth of the class ratio": {"CLASS_RATIO": ranker.CLASS_RATIO / 5},
}


def _figures(runs):
    read = np.mean([run.read_until(0.95) / len(run.relevant) for run in runs])
    return f"{100 * read:.1f} / {100 * np.mean([run.loss for run in runs]):.1f}"


def _with_duplicates(run, project, truth):
    """All rows count, as they do for ASReview: a duplicate is read right after its first copy."""
    with project.reading() as state:
        ids = list(state.records.ids)
        first = dict(zip(ids, (ids[n] for n in state.records.first_copy), strict=True))
    place = {first[id_]: at for at, id_ in enumerate(run.ids)}
    order = sorted(ids, key=lambda id_: place[first[id_]])
    return simulation.Screened(np.array(["include" in truth[id_] for id_ in order]), len(order))


def _decisions(rows):
    flags = enumerate(rows.included, 1)
    return {str(n): ("include" if flag else "exclude",) for n, flag in flags}


def _screen(project, truth, known):
    """Screen until the test says stop and all is found. The order of the rest changes no figure."""
    for id_ in known:
        project.label(id_, truth[id_], by="simulation")
    order, stopped = list(known), None
    wanted = {id_ for id_, labels in truth.items() if "include" in labels}
    for ids in simulation.replay(project, truth):
        order += ids
        if stopped is None and project.counts().stopping.stop:
            stopped = len(order)
        if stopped and wanted.issubset(order):
            order += list(project.next(len(truth))["id"])
            break
    relevant = np.array(["include" in truth[id_] for id_ in order])
    return simulation.Screened(relevant, stopped or len(order), order)


def screening():
    """The ten reviews, three seeds each, ten records at a time from one included and one excluded
    record. Figures are the percentage read at 95% recall, and the loss."""
    runs, ours, theirs = [], [], []
    for name in suite_data.REVIEWS:
        rows = suite_data.review(name)
        truth = _decisions(rows)
        starts = [simulation.starting_pair(truth, seed) for seed in range(3)]
        for known in starts:
            with blank_project(rows[["title", "abstract"]], criteria="") as project:
                runs.append(_screen(project, truth, known))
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


def _ranked(learner, examples, included, known):
    """A review in the order of the ranking, with a record that has no text in every tenth place."""
    blank = [n for n, text in enumerate(learner.pool.texts) if not text and n not in known]
    order, unread = list(known), np.setdiff1d(np.arange(len(included)), [*known, *blank])
    while included[order].sum() < included.sum():
        examples.labelled = {n: ("include" if included[n] else "exclude",) for n in order}
        batch = learner.choose(examples, unread, simulation.BATCH - bool(blank))
        order += [record for record, _ in batch] + blank[:1]
        unread, blank = np.setdiff1d(unread, order), blank[1:]
    return simulation.Screened(included[[*order, *unread, *blank]], len(included))


def ranking():
    """Each review with the constants that have the least loss on the other nine. The protocol is
    that of `screening`, on the live model alone, so that duplicates are ranked like any record."""
    runs = {candidate: {} for candidate in CANDIDATES}
    for name in suite_data.REVIEWS:
        rows = suite_data.review(name)
        included, truth = rows.included.to_numpy(bool), _decisions(rows)
        starts = [[int(id_) - 1 for id_ in simulation.starting_pair(truth, n)] for n in range(3)]
        with blank_project(rows[["title", "abstract"]], criteria="") as project:
            with project.model(None) as (_, kept, examples):
                pool = kept.pool
            for candidate, constants in CANDIDATES.items():
                with mock.patch.multiple(ranker, **constants):
                    learner = Learner(pool)
                    runs[candidate][name] = [
                        _ranked(learner, examples, included, s) for s in starts
                    ]

    def loss_without(left_out, candidate):
        others = (three for name, three in runs[candidate].items() if name != left_out)
        return np.mean([run.loss for three in others for run in three])

    chosen = {name: min(runs, key=partial(loss_without, name)) for name in suite_data.REVIEWS}
    yield "each left out", _figures([run for n, best in chosen.items() for run in runs[best][n]])
    for candidate, by_review in runs.items():
        times = list(chosen.values()).count(candidate)
        figures = _figures([run for three in by_review.values() for run in three])
        yield candidate, f"{figures} (chosen for {times})"


def _chosen(train, seed):
    """Which training rows are among the first 100 that a project offers, ten at a time."""
    truth = {str(n): labels for n, labels in enumerate(train.labels, 1)}
    classes = sorted({label for labels in truth.values() for label in labels})
    task = {"classes": classes, "multi_label": max(map(len, truth.values())) > 1}
    with blank_project(train[["text"]], seed=seed, **task) as project:
        chosen = [id_ for ids in islice(simulation.replay(project, truth), 10) for id_ in ids]
    return np.isin(list(truth), chosen)


def rare_findings():
    """How often the four rarest findings are among 100 labels that a project chose, ten at a time
    and its random draws included, against 100 random labels. Means of five seeds."""
    train = suite_data.study("findings")[0]
    rarest = set(train.labels.explode().value_counts().index[-4:])
    positives = np.array([len(rarest & set(labels)) for labels in train.labels])
    chosen = np.mean([positives[_chosen(train, seed)].sum() for seed in range(5)])
    yield "100 chosen", f"{chosen:.1f}"
    yield "100 random, as expected", f"{100 * positives.mean():.1f}"
    yield "times as many", f"{chosen / (100 * positives.mean()):.1f}"


def choosing():
    """`TextClassifier` without fine-tuning on the suite's test rows, with 100 labels that a project
    chose ten at a time, against random ones. Means of two seeds."""
    found = []
    for name in CHOSEN:
        train, test = suite_data.task(name)
        classes = sorted({label for labels in train.labels for label in labels})
        for seed in range(2):
            kept = [_chosen(train, seed), *(train[f"draw{seed}"] < n for n in (100, 150))]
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
    yield "tasks", ", ".join(CHOSEN)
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


BENCHMARKS = [screening, ranking, choosing, rare_findings, refitting]
