"""A coding study: finding classes, and the intervals of shares."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

from bench import suite_data
from bench.data import SCRATCH, worker
from bench.labelling import blank_project
from fewlabel.core.labels import classes_in, indicator
from fewlabel.evaluate.bootstrap import wilson
from fewlabel.evaluate.shares.design import Design
from fewlabel.evaluate.shares.estimate import Population, estimate
from fewlabel.project.coding.predictions import live_predictions
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.vectors.words import unit_rows
from support import simulated

CHOSEN, DRAWN, BATCH, RUNS = 60, 120, 20, 50


def training_rows(name):
    is_task = name in suite_data.TASKS
    return (suite_data.task(name) if is_task else suite_data.study(name))[0].reset_index(drop=True)


def finding_classes():
    """Adjusted mutual information, in percent, between the true classes of 2,000 training rows and
    the groups found, given their number. BERTopic gets the vectors of its own default encoder."""
    theirs = Encoder(
        name="sentence-transformers/all-MiniLM-L6-v2", max_tokens=256, precision="float32"
    ).load(True, {})
    tasks, jobs, ours = {n: training_rows(n) for n in ("agnews", "banking", "patients")}, [], []
    for name, rows in tasks.items():
        count, texts = rows.label.nunique(), list(rows.text)
        embeddings = Path(SCRATCH.name, f"{name}.npy")
        np.save(embeddings, unit_rows(theirs.vectors(texts)[:, : theirs.widths[0]]))
        jobs.append({"texts": texts, "embeddings": str(embeddings), "count": count, "seeds": [0]})
        with blank_project(pd.DataFrame({"id": rows.index, "text": texts})) as project:
            members = project.discover(count).ids.explode()
            ours.append([members.index[np.argsort(members.astype(int).to_numpy())]])
    for tool, found in (("fewlabel", ours), ("BERTopic", worker("bertopic_peer", jobs))):
        scores = [
            100 * np.mean([adjusted_mutual_info_score(rows.label, groups) for groups in runs])
            for rows, runs in zip(tasks.values(), found, strict=True)
        ]
        for name, score in zip([*tasks, "mean"], [*scores, np.mean(scores)], strict=True):
            yield f"{tool}, {name}", f"{score:.1f}"


def studies(name, runs):
    """For each run: what shares rest on, each record's group, and its true classes.

    The live model chooses 60 records, and 120 of the others are then drawn. The three groups are
    of unequal size, and a record's group is tied to its first class half of the time.
    """
    rows, random = training_rows(name), np.random.default_rng(0)
    classes, several = classes_in(rows.labels), any(len(own) != 1 for own in rows.labels)
    gold, size = indicator(list(rows.labels), classes), len(rows)
    groups = random.choice(3, size, p=[0.5, 0.3, 0.2])
    groups = np.where(random.random(size) < 0.5, groups, gold.argmax(1) % 3)
    task = {"classes": classes, "multi_label": several}
    with blank_project(rows[["text"]], **task) as project, project.model(None) as model:
        _, learner, blank = model
        for seed in range(runs):
            examples, order = replace(blank, seed=seed, labelled={}), random.permutation(size)
            while len(examples.labelled) < CHOSEN + DRAWN:
                left = order[~np.isin(order, list(examples.labelled))]
                batch = drawn = random.permutation(left)[:DRAWN].tolist()
                if len(examples.labelled) < CHOSEN:
                    batch = [record for record, _ in learner.choose(examples, left, BATCH)]
                labels = {record: rows.labels[record] for record in batch}
                examples = replace(examples, labelled={**examples.labelled, **labels})
            known, is_drawn = (np.isin(range(size), list(n)) for n in (examples.labelled, drawn))
            predicted = np.c_[live_predictions(learner, examples, True).probabilities, [1] * size]
            values = np.where(known[:, None], np.c_[gold, [1] * size], predicted)
            design = Design.simple(is_drawn, ~known)
            yield Population(values, known, predicted, design, not several), groups, gold


def intervals(found):
    """By group and overall: whether each interval holds the truth, its width, and that of Wilson's
    interval from counting 180 random labels."""
    random, figures = np.random.default_rng(1), {"by group": [], "overall": []}
    for population, groups, gold in found:
        counted = np.isin(range(len(gold)), random.permutation(len(gold))[: CHOSEN + DRAWN])
        parts = [("by group", groups == group) for group in np.unique(groups)]
        for scope, among in [*parts, ("overall", groups >= 0)]:
            low, high = estimate(population, np.flatnonzero(among), np.ones(among.sum())).interval
            truth, sample = gold[among].mean(0), gold[among & counted]
            alone = [np.ptp(wilson(share, len(sample))) for share in sample.mean(0)]
            holds = (low - 1e-9 <= truth) & (truth <= high + 1e-9)
            figures[scope] += zip(holds, high - low, alone, strict=True)
    return {scope: np.mean(own, 0) for scope, own in figures.items()}


def shares():
    """The percentage of 95% intervals that hold the true share, and their width against counting
    180 random labels, from 60 chosen and 120 random labels of 2,000 rows, in 50 runs."""
    for name in ("agnews", "findings"):
        for scope, (held, width, alone) in intervals(studies(name, RUNS)).items():
            yield f"{name}, {scope}: coverage", f"{100 * held:.1f}"
            yield f"{name}, {scope}: width", f"{width / alone:.2f}"


def share_coverage():
    """The percentage of 95% intervals by group that hold the truth, in simulations with 120 random
    labels of 2,000 records, and a model that is wrong about one group."""
    for name, setting in {
        "one group": {"groups": 1},
        "four groups": {},
        "ten groups": {"groups": 10},
        "a useless model": {"skill": 0.01},
        "a class of 3%": {"share": 0.03, "skill": 1.2},
        "survey weights": {"weighted": True},
        "three positives picked out after each draw": {"seeking": 3},
    }.items():
        runs = 2000 // setting.get("groups", 4)
        yield name, f"{100 * simulated.group_shares(runs, **setting)[0]:.1f}"


BENCHMARKS = [finding_classes, shares, share_coverage]
