"""The benchmarks' data and their clock."""

import tempfile
import time
from functools import cache
from pathlib import Path

from support.stages import Prepared, study

SCRATCH = tempfile.TemporaryDirectory(prefix="fewlabel-bench-")
_SHARED_PARTS = {}


@cache
def first_fold(name, dataset):
    """A study's dataset: its models, and a context for its first training set."""
    prepared = Prepared(study(name), Path(SCRATCH.name, name, dataset), dataset)
    context, _ = prepared.fold()
    if name == "liu2017":  # GloVe and its clusters serve both datasets
        context.stages = _SHARED_PARTS
    return prepared.dataset.models, context


def gated(dataset, **changes):
    """NBOW-GM-Attention with 120 clusters under Liu et al.'s protocol, and a context for it."""
    models, context = first_fold("liu2017", dataset)
    model = models["nbow-gm-attention-glove"]
    clusters = {"glove": model.concepts["glove"].clone(k=(120,))}
    return model.clone(concepts=clusters, **changes), context


def timed(function, *arguments):
    """What a call gives, and its CPU seconds."""
    start = time.process_time()
    result = function(*arguments)
    return result, time.process_time() - start
