"""The benchmarks' data and their clock."""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np

from fewlabel.pipeline.loading import merge
from fewlabel.text.split.labels import LabelTable
from fewlabel.text.split.sets import FINAL
from support.stages import Prepared, study

SCRATCH = tempfile.TemporaryDirectory(prefix="fewlabel-bench-")
_SHARED_PARTS = {}


@cache
def _prepared(name, dataset, vectors):
    """A study's dataset. `vectors` names a file of the mirror, in place of its word vectors."""
    config = merge(study(name), {"sources": {"glove": {"file": vectors}}} if vectors else {})
    return Prepared(config, Path(SCRATCH.name, name, dataset, vectors or ""), dataset)


@cache
def first_fold(name, dataset, vectors=None):
    """That dataset's models, and a context for its first training set."""
    prepared = _prepared(name, dataset, vectors)
    context, _ = prepared.fold()
    if name == "liu2017":  # GloVe and its clusters serve both datasets
        context.stages = _SHARED_PARTS.setdefault(vectors, {})
    return prepared.dataset.models, context


def rows_of_test_split(dataset):
    """The labelled test rows of one of Liu et al.'s datasets. They are for reporting alone."""
    prepared = _prepared("liu2017", dataset, None)
    tested = LabelTable.read(prepared.files.labels).of_documents("split") == "test"
    return prepared.fold(FINAL)[0].training.labelled.take(np.flatnonzero(tested))


def gated(dataset, vectors=None, **changes):
    """NBOW-GM-Attention with 120 clusters under Liu et al.'s protocol, and a context for it."""
    models, context = first_fold("liu2017", dataset, vectors)
    model = models["nbow-gm-attention-glove"]
    clusters = {"glove": model.concepts["glove"].clone(k=(120,))}
    return model.clone(concepts=clusters, **changes), context


def timed(function, *arguments):
    """What a call gives, and its CPU seconds."""
    start = time.process_time()
    result = function(*arguments)
    return result, time.process_time() - start


def worker(name, job, peer=True):
    """Run a script of `workers/` in a new process, with an empty cache of vectors."""
    python = os.environ.get("FEWLABEL_PEERS_PYTHON") if peer else sys.executable
    if not python:
        sys.exit("This benchmark needs the peers. Run it with `make bench`.")
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [python, Path(__file__).with_name("workers") / f"{name}.py"],
            input=json.dumps(job),
            capture_output=True,
            text=True,
            cwd=folder,
            env=os.environ | {"FEWLABEL_CACHE": folder},
        )
    assert not done.returncode, done.stderr[-3000:]
    return json.loads(done.stdout.splitlines()[-1])
