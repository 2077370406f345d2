"""The workflow's first stages, in this process."""

import os
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

from fewlabel.core.fitting import FitContext
from fewlabel.ingest.dataset.assembly import DatasetFiles, read_dataset
from fewlabel.ingest.dataset.document_file import read_documents
from fewlabel.ingest.dataset.documents import Document
from fewlabel.ingest.dataset.outputs import IngestFiles, write_dataset
from fewlabel.ingest.downloads.locate import locate
from fewlabel.pipeline.loading import merge, read_yaml
from fewlabel.pipeline.plan import Plan
from fewlabel.text.preprocess.corpus_file import write_corpus
from fewlabel.text.preprocess.tokens import tokenise
from fewlabel.text.split.sets import read_set, write_set

ROOT = Path(__file__).parents[2]
STUDIES = ROOT / "resources" / "studies"

_EMBEDDING = {"embedding": {"dimensions": 16, "epochs": 1, "inference_epochs": 5}}
# Every family that needs no extra, small enough to fit in a moment.
SMALL = {
    "vectors": {"trained": {"dimensions": 16, "epochs": 1}},
    "concepts": {"clusters": {"k": [4, 8]}},
    "models": {
        "multilevel": _EMBEDDING,
        "nbow-gm": {"epochs": 8},
        "live": {"family": "live", "encoder": None},
        "composed": {"family": "composed"},
        "distance": {"family": "distance", **_EMBEDDING},
        "convnet": {
            "family": "convnet",
            "filters": [16],
            "window": [2],
            "dense": 16,
            "learning_rate": 0.03,
        },
        "dcnn": {"family": "dcnn", "epochs": 15, "batch_size": 8},
        "rnn-dm": {
            "family": "nbow",
            "mapping": "direct",
            "context": "recurrence",
            "hidden": [32],
            "learning_rate": 0.03,
            "patience": 15,
            "epochs": 15,
            "batch_size": 8,
        },
        "cnn-gm": {
            "family": "nbow",
            "context": "convolution",
            "pooling": "mean",
            "epochs": 8,
            "batch_size": 8,
        },
    },
}
MODELS = ["bow-svm", "tfidf-svm", "stack", *SMALL["models"]]
# The families that need an extra, spaCy or an encoder.
EXTRAS = {
    "handcrafted": {"family": "handcrafted", "roles": True},
    "fasttext": {"buckets": 1000, "epochs": [100]},
    "encoder-svm": {},
    "stack-encoder": {},
    "student": {},
    "live-encoder": {"family": "live"},
}


def config_for(name, request):
    """The small config for one model, with the tiny encoder. Skips if an extra is missing."""
    if name == "handcrafted":
        request.getfixturevalue("spacy")
    elif name == "fasttext":
        pytest.importorskip("fasttext")
    models = SMALL["models"] | EXTRAS
    if name in models and ("encoder" in name or name == "student"):
        folder = str(request.getfixturevalue("encoder_folder"))
        models[name] = models[name] | {"encoder": {"folder": folder}}
    return SMALL | {"models": models}


def corpus_of(*texts):
    return tokenise([Document(text) for text in texts])


def study(name):
    """A study's config, with the stand-ins."""
    return merge(read_yaml(STUDIES / f"{name}.yaml"), read_yaml(STUDIES / "stand-ins.yaml"))


class Prepared:
    """One dataset of a config, ingested and tokenised in `folder`."""

    def __init__(self, overlay, folder, name=None):
        self.plan = plan = Plan(overlay | ({"run": [name]} if name else {}))
        (self.dataset,) = plan.datasets.values()
        settings, protocol = self.dataset.settings, self.dataset.protocol
        self.folder, self.paths = folder, {own: self._path(own) for own in plan.references()}
        folder.mkdir(parents=True, exist_ok=True)
        self.files = IngestFiles(*(folder / field.name for field in fields(IngestFiles)))
        inputs = (settings.labelled_files(), settings.unlabelled)
        given = DatasetFiles(*([self.paths[own] for own in group] for group in inputs))
        read = read_dataset(self.dataset.reader, settings, given, protocol.folds, protocol.seed)
        self.notes = write_dataset(read, settings, protocol.seed, self.files)
        self.corpus = tokenise(read_documents(self.files.documents))
        write_corpus(tokenise(read_documents(self.files.pool)), folder / "pool_tokens")

    def _path(self, reference):
        if reference.startswith("resource:"):
            assert os.environ.get("FEWLABEL_MIRROR"), "real data comes from the mirror alone"
            source = self.plan.config.sources[reference.removeprefix("resource:")]
            return locate(source.model_copy(update={"url": None}))
        return Path(self.plan.path(reference))

    def fold(self, name="fold0"):
        """A context for a training set, and that set's test documents."""
        path = self.folder / name
        write_set(self.files.labels, self.files.ties, self.dataset.protocol, name, path)
        fold = read_set(path, self.corpus, self.folder / "pool_tokens")
        return FitContext(fold.training, self.paths), self.corpus.take(fold.test_documents)


def prepare(path, folder, models=MODELS, config=SMALL, **options):
    """A user's file, with the small models."""
    dataset = {"path": str(path), "models": list(models), **options}
    return Prepared(config | {"datasets": {"data": dataset}}, folder)


def carve(training, parts=4):
    """A smaller training set, and the rest of its labelled documents to score on."""
    apart = training.labelled.folds(parts, 99) == 0
    kept, rest = (training.labelled.take(np.flatnonzero(own)) for own in (~apart, apart))
    return replace(training, labelled=kept, given_dev=None), rest
