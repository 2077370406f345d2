"""What a language model's answers add, through a project. docs/language-models.md has the method.

The recorded answers are the suite's `answers/*.parquet`, without which those benchmarks are left
out. Answers for the reviews are simulated.
"""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from bench import suite_data
from fewlabel import Project
from fewlabel.core.fitting import FitContext
from fewlabel.core.labels import infer_task
from fewlabel.ingest.dataset.clinical import Cleaning
from fewlabel.ingest.duplicates.identity import text_digest
from fewlabel.ingest.rows import Row
from fewlabel.models.answers.taught import with_answers
from fewlabel.models.saved.model import fit_model
from fewlabel.pipeline.memory import build_model
from fewlabel.project.deciding import Entry
from fewlabel.text.split.memory import training_set

FOLDER = Path(
    os.environ.get("FEWLABEL_SUITE") or Path(os.environ.get("FEWLABEL_MIRROR", ""), "..", "suite"),
    "answers",
)
TASKS = ("discourse", "feelings", "politeness", "stance")
ASPECTS = ("ambiance", "food", "service", "noise")
LABELS = 50


def recorded(name):
    """A task's rows with `id`, `text`, `label` and `draw*`; and each model's answers."""
    if name in TASKS:
        rows, models = pd.read_parquet(FOLDER / f"{name}.parquet"), ["chatgpt", "flan-ul2"]
    else:
        rows, models = pd.read_parquet(FOLDER / "restaurants.parquet"), ["gpt-4o", "mistral-v03"]
        names = {name: "label"} | {f"{model}: {name}": model for model in models}
        rows = rows[rows[name].notna()].rename(columns=names).reset_index(drop=True)
    return rows.assign(id=[f"r{n}" for n in range(len(rows))]), {m: rows[m] for m in models}


def classes_of(rows, answers):
    return sorted(set(rows.label).union(*answers.values()))


@contextmanager
def _project(table, **options):
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "records.csv"), index=False)
        with Project.create(
            Path(folder, "project"), path, quoting="standard", **options
        ) as project:
            yield project


@contextmanager
def _with_answers(project, ids, answers):
    """A copy of a project that has these answers too."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(project.folder, folder, dirs_exist_ok=True)
        with Project(folder) as copy:
            copy.suggest(dict(zip(ids, answers, strict=True)), by="model")
            yield copy


def _codes(project):
    return np.array([labels[0] for labels in project.coded()["labels"]])


def _mimic(project, rows, own, classes):
    """An adversary's answers: the classifier's mistakes, and half of its hits spoiled."""
    own = own.copy()
    with project.model(None) as (_, learner, examples):
        held_out = learner.held_out_probabilities(examples)
        own[list(examples.labelled)] = np.array(list(examples.classes))[held_out.argmax(1)]
    spoiled = (own == rows.label) & (np.arange(len(own)) % 2 == 0)
    return np.where(spoiled, [classes[classes.index(name) - 1] for name in own], own)


def _accuracies(name, draw):
    """For each source of answers: the accuracy of labels alone, of answers alone, and of both."""
    rows, real = recorded(name)
    classes, labelled = classes_of(rows, real), rows[f"draw{draw}"].rank() <= LABELS
    table = rows[["id", "text"]].assign(label=rows.label.where(labelled))
    with _project(table, classes=classes, label="label") as project:
        own = _codes(project)
        made_up = {
            "random": np.random.default_rng(draw).choice(classes, len(rows)),
            "wrong": [classes[classes.index(label) - 1] for label in rows.label],
            "mimic": _mimic(project, rows, own, classes),
        }
        for source, answers in (real | made_up).items():
            with _with_answers(project, rows.id, answers) as copy:
                found = {"labels": own, "answers": np.array(answers), "joined": _codes(copy)}
            scores = {way: 100 * (v == rows.label)[~labelled].mean() for way, v in found.items()}
            yield {"task": name, "source": source, "real": source in real} | scores


def _three(scores):
    return " / ".join(f"{scores[way]:.1f}" for way in ("labels", "answers", "joined"))


def answers_joined():
    """The accuracy of `coded()` with 50 labels: labels alone / answers alone / joined."""
    found = pd.DataFrame(r for n in TASKS + ASPECTS for d in (0, 1) for r in _accuracies(n, d))
    means = found.groupby(["task", "source"], sort=False).mean().reset_index()
    real = means[means.real > 0]
    four = real[real.task.isin(TASKS)]
    for _, row in four.iterrows():
        yield f"{row.task}, {row.source}", _three(row)
    yield "mean of those eight", _three(four.mean(numeric_only=True))
    gains = four.joined - four[["labels", "answers"]].max(axis=1)
    yield "the worst of them, against its better source", f"{gains.min():+.1f}"
    restaurants = real[real.task.isin(ASPECTS)].mean(numeric_only=True)
    yield "restaurants: four questions, two models", _three(restaurants)
    for source, what in (
        ("random", "random answers"),
        ("wrong", "answers that are always wrong"),
        ("mimic", "an adversary who knows the labels and the classifier"),
    ):
        gains = (means.joined - means.labels)[means.source == source]
        yield (
            f"{what}, against labels alone: mean, worst",
            f"{gains.mean():+.1f}, {gains.min():+.1f}",
        )


def answers_simulated():
    """Tasks that had no part in choosing the constants. Micro-F1 of `coded()` on 1,200 rows: labels
    alone, then answers alone / joined, for answers that know the label in 25% and in 90% of the
    rows and otherwise copy another row's."""
    for name in ("banking", "agnews", "adverse", "findings", "feedback"):
        load = suite_data.study if name in ("findings", "feedback") else suite_data.task
        rows = load(name)[0].head(1200)
        ids, truth = [f"r{n}" for n in range(len(rows))], [set(own) - {""} for own in rows.labels]
        task = {"classes": sorted(set().union(*truth)), "multi_label": max(map(len, truth)) > 1}
        with _project(pd.DataFrame({"id": ids, "text": list(rows.text)}), **task) as project:
            for first, budget in ((0, 50), (50, 400)):
                entries = [Entry(ids[n], "label", list(truth[n])) for n in range(first, budget)]
                project.decide(entries, "simulated")
                yield f"{name}, {budget} labels", ", ".join(_simulated(project, ids, truth, budget))


def _simulated(project, ids, truth, budget):
    yield _micro_f1(project.coded()["labels"], truth, budget)
    for skill in (0.25, 0.9):
        random = np.random.default_rng(0)
        knows, others = random.random(len(ids)) < skill, random.permutation(len(ids))
        answers = [truth[n] for n in np.where(knows, range(len(ids)), others)]
        with _with_answers(project, ids, answers) as copy:
            found = answers, copy.coded()["labels"]
        yield " / ".join(_micro_f1(one, truth, budget) for one in found)


def _micro_f1(found, truth, first):
    pairs = [(set(a), b) for a, b in zip(found, truth, strict=True)][first:]
    return f"{200 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs):.1f}"


def _saved_accuracies(name, draw):
    """Of the default model on a third of the rows, when it has learned from each source or none."""
    rows, real = recorded(name)
    classes, order = classes_of(rows, real), rows[f"draw{draw}"].rank()
    tested = order > 2 * len(rows) / 3
    task = infer_task([(label,) for label in classes], None, False, None)
    known = [
        Row("", row.text, (row.label,) if place <= LABELS else None)
        for row, place in zip(rows[~tested].itertuples(), order[~tested], strict=True)
    ]
    context = FitContext(training_set(known, task, seed=0))
    made_up = {"random": np.random.default_rng(draw).choice(classes, len(rows))}
    for source, answers in ({"none": []} | real | made_up).items():
        given = {text_digest(t): [label] for t, label in zip(rows.text, answers, strict=False)}
        context.training.answers = {source: given} if given else {}
        model = with_answers(build_model("stack-encoder", {}, None, "quick"), context.training)
        predicted = fit_model("", model, context, {}, Cleaning()).predict(rows.text[tested])
        right = [own == [label] for own, label in zip(predicted, rows.label[tested], strict=True)]
        yield {
            "task": name,
            "source": "real" if source in real else source,
            "score": np.mean(right),
        }


def answers_saved():
    """The accuracy of `stack-encoder` at quick effort, with 50 labels, on rows that have no
    answer: from labels alone / with real answers for the unlabelled rows / with random ones."""
    found = pd.DataFrame(r for name in TASKS + ASPECTS for r in _saved_accuracies(name, 0))
    means = 100 * found.groupby(["task", "source"]).score.mean().unstack()
    groups = {name: [name] for name in TASKS}
    for what, tasks in (groups | {"mean of those four": TASKS, "restaurants": ASPECTS}).items():
        scores = means.loc[list(tasks), ["none", "real", "random"]].mean()
        yield what, " / ".join(f"{score:.1f}" for score in scores)


def _decide(project, ids, truth):
    project.decide([Entry(id_, "label", [truth[id_]]) for id_ in ids], "simulated")


def answers_shares():
    """`shares()` from 50 random labels, in 80 samples: the 95% intervals' coverage / their mean
    width in points / the largest bias of a class in points."""
    for name, model, kind in (
        ("service", "gpt-4o", "good"),
        ("politeness", "chatgpt", "biased"),
    ):
        rows, real = recorded(name)
        classes, truth = classes_of(rows, real), dict(zip(rows.id, rows.label, strict=True))
        true_shares, tables = rows.label.value_counts(normalize=True), {False: [], True: []}
        for seed in range(80):
            options = {"classes": classes, "encoder": False, "seed": seed}
            with _project(rows[["id", "text"]], **options) as project:
                project.start_audit(LABELS)
                _decide(project, project.next(LABELS).id, truth)
                tables[False].append(project.shares())
                project.suggest(dict(zip(rows.id, real[model], strict=True)), by=model)
                tables[True].append(project.shares())
        for used, what in ((False, "without answers"), (True, f"with {model}'s {kind} answers")):
            table = pd.concat(tables[used], ignore_index=True)
            true = table.label.map(true_shares)
            covered = ((table.ci_low <= true) & (true <= table.ci_high)).mean()
            bias = (table.value - true).groupby(table.label).mean().abs().max()
            width = (table.ci_high - table.ci_low).mean()
            yield f"{name}, {what}", f"{covered:.1%} / {100 * width:.1f} / {100 * bias:.1f}"
        counted = (real[model].value_counts(normalize=True) - true_shares).abs().max()
        yield f"{name}, the bias of just counting the answers", f"{100 * counted:.1f}"


def _screen(project, truth):
    """The three figures of `answers_ranking`, for one review."""
    relevant, finds, recall = sum(label == "include" for label in truth.values()), [], None
    while recall is None or sum(finds) < 0.95 * relevant:
        _decide(project, ids := list(project.next(10).id), truth)
        finds += [truth[id_] == "include" for id_ in ids]
        if recall is None and project.counts().stopping.stop:
            recall = sum(finds) / relevant
    read = np.searchsorted(np.cumsum(finds), 0.95 * relevant) + 1
    return 100 * read / len(truth), sum(finds[:50]), 100 * recall


def answers_ranking():
    """Three reviews, screened from no label by words alone, with simulated answers: the share
    read when 95% are found / the finds among the first 50 / the least recall at the stop."""
    chances = {
        "no answers": None,
        "answers with sensitivity 90% and specificity 80%": (0.9, 0.2),
        "random answers": (0.5, 0.5),
        "answers that are always wrong": (0, 1),
    }
    for what, chance in chances.items():
        found = []
        for name in ("Estrogens", "NSAIDS", "Triptans"):
            rows = suite_data.review(name).drop_duplicates("title")
            rows = rows.assign(id=[f"r{n}" for n in range(len(rows))])
            truth = dict(zip(rows.id, np.where(rows.included, "include", "exclude"), strict=True))
            with _project(rows[["id", "title", "abstract"]], criteria="", encoder=False) as project:
                if chance:
                    luck = np.random.default_rng(0).random(len(rows))
                    answers = luck < np.where(rows.included, *chance)
                    project.suggest(dict(zip(rows.id, answers.tolist(), strict=True)), by="model")
                found.append(_screen(project, truth))
        read, first, recall = np.array(found).T
        yield what, f"{read.mean():.1f} / {first.mean():.1f} / {recall.min():.1f}"


BENCHMARKS = [answers_ranking]
if FOLDER.is_dir():
    BENCHMARKS += [answers_joined, answers_simulated, answers_saved, answers_shares]
