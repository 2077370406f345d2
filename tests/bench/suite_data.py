"""The few-label suite: twelve tasks, three coding studies and ten screened reviews.

Prepared samples are read from `FEWLABEL_SUITE`, or from `suite/` beside the mirror. Without them,
tasks and reviews of the same sizes are drawn from the publishers' files.
"""

import csv
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from fewlabel.core import registry
from fewlabel.ingest.dataset.clinical import Cleaning
from fewlabel.ingest.dataset.documents import gather_rows
from fewlabel.ingest.downloads.locate import locate
from fewlabel.ingest.rows import Columns
from fewlabel.pipeline.loading import load_config

COHEN = "ACEInhibitors ADHD AtypicalAntipsychotics CalciumChannelBlockers Estrogens NSAIDS"
REVIEWS = {name: f"cohen-{name}" for name in [*COHEN.split(), "OralHypoglycemics", "Triptans"]}
REVIEWS |= {"Bannach-Brown_2019": "bannach-brown", "Kitchenham_2010": "kitchenham"}
STUDIES = ["findings", "feedback", "patients"]
SIZES = {"train": 2000, "test": 1000}


def _file(resource):
    return locate(load_config({}).sources[resource])


def _lines(resource):
    return _file(resource).read_text("utf-8", "replace").strip().split("\n")


# Each of these yields a text, its labels joined by ";", and its split or None.


def _adverse():
    of_report = {}
    for line in _lines("adverse-events"):
        report, text = line.split("|")[:2]
        of_report.setdefault(report, {})[text] = "adverse drug event"
    for line in _lines("adverse-none"):
        report, _, text = line.split(" ", 2)
        of_report.setdefault(report, {})[text] = "no adverse event"
    random = np.random.default_rng(0)
    for sentences in of_report.values():
        yield *list(sentences.items())[random.integers(len(sentences))], None


def _agnews():
    names = ["world", "sports", "business", "science and technology"]
    for number, title, body in csv.reader(_lines("agnews")):
        yield f"{title}. {body}", names[int(number) - 1], None


def _banking():
    for split in SIZES:
        for row in pd.read_csv(_file(f"banking-{split}")).itertuples():
            yield row.text, row.category.replace("_", " ").rstrip("?").lower(), split


def _conditions():
    organs = ["digestive system", "nervous system", "cardiovascular"]
    names = [
        "neoplasms",
        *(f"{organ} diseases" for organ in organs),
        "general pathological conditions",
    ]
    for number, text in pd.read_csv(_file("conditions")).to_numpy():
        yield text, names[number - 1], None


def _emotion():
    names = ["anger", "joy", "optimism", "sadness"]
    for split in SIZES:
        texts, numbers = (_lines(f"emotion-{split}-{kind}") for kind in ("text", "labels"))
        yield from ((text, names[int(n)], split) for text, n in zip(texts, numbers, strict=True))


def _german():
    for label, text in csv.reader(_lines("german"), delimiter=";", quotechar="'"):
        yield text, label, None


def _numbered(resource, names):
    for split in SIZES:
        for line in _lines(f"{resource}-{split}"):
            yield line[2:], names[int(line[0])], split


def _corpus(name, names=(), sections=(), **options):
    reader, clean = registry.resolve(registry.READERS[name])(**options), Cleaning(sections=sections)
    for rows in gather_rows(reader.read([_file(name)], Columns()).rows):
        labels = sorted(
            {dict(names).get(label, label) for row in rows for label in row.labels or ()}
        )
        text = clean.transform(" ".join(row.text for row in rows))
        yield text, ";".join(labels).lower(), rows[0].split


TASKS = {
    "adverse": _adverse,
    "agnews": _agnews,
    "banking": _banking,
    "conditions": _conditions,
    "emotion": _emotion,
    "german": _german,
    "hallmarks": lambda: _corpus("hallmarks"),
    "imdb": lambda: _corpus("imdb", {"pos": "positive review", "neg": "negative review"}),
    "newsgroups": lambda: _corpus("newsgroups", stripped=True),
    "radiology": lambda: _corpus("openi", sections=("findings", "impression")),
    "sst2": lambda: _numbered("sst2", ["negative sentiment", "positive sentiment"]),
    "trec": lambda: _numbered(
        "trec", ["description", "entity", "abbreviation", "person", "location", "number"]
    ),
}


def _prepared(kind, name):
    folder = os.environ.get("FEWLABEL_SUITE") or Path(os.environ["FEWLABEL_MIRROR"], "..", "suite")
    path = Path(folder, kind, f"{name}.parquet")
    return pd.read_parquet(path) if path.exists() else None


def sample_task(name):
    """A shuffled sample with no text twice. Data without a split gets a third for testing."""
    rows = pd.DataFrame(TASKS[name](), columns=["text", "label", "split"])
    rows = rows[(rows.text.str.strip() != "") & (rows.label != "")].drop_duplicates("text")
    rows = rows.sample(frac=1, random_state=0)
    if rows.split.isna().all():
        rows["split"] = np.where(np.arange(len(rows)) % 3, "train", "test")
    train, test = (rows[rows.split == split].head(size) for split, size in SIZES.items())
    draws = {
        f"draw{seed}": np.random.default_rng(seed).permutation(len(train)) for seed in range(3)
    }
    return pd.concat([train.assign(**draws), test], ignore_index=True)


def task(name):
    """The training rows and the test rows. With n labels, those with `draw0 < n` keep theirs."""
    rows = _prepared("tasks", name)
    rows = sample_task(name) if rows is None else rows
    rows["labels"] = rows.label.str.split(";").map(tuple)
    return rows[rows.split == "train"], rows[rows.split == "test"]


def study(name):
    """A coding study's training rows and test rows, which are laid out as a task's are."""
    if (rows := _prepared("codes", name)) is None:
        sys.exit(f"The coding study {name} is missing. Put codes/{name}.parquet in FEWLABEL_SUITE.")
    rows["labels"] = [tuple(filter(None, label.split(";"))) for label in rows.label]
    return rows[rows.split == "train"], rows[rows.split == "test"]


def review(name):
    """A review's `title`, `abstract` and `included`."""
    if (rows := _prepared("reviews", name)) is not None:
        return rows
    rows = pd.read_csv(_file(REVIEWS[name])).rename(columns={"label_included": "included"})
    return rows[["title", "abstract", "included"]].fillna("").sample(frac=1, random_state=0)
