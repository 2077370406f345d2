"""Read a fitting job's input files into a `FitContext`, and write what it has fitted."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.core.fitting import FitContext, LayerStage, Stage
from fewlabel.core.storage import objects
from fewlabel.ingest.dataset.answers import read_answers
from fewlabel.text.encoders import cache
from fewlabel.text.preprocess.corpus_file import read_corpus
from fewlabel.text.split.sets import read_set


@dataclass
class Workspace:
    """A fit's context, the text of all labelled documents, and which of them are tested."""

    context: FitContext
    corpus: Corpus
    test_documents: np.ndarray


def open_context(stages: Iterable[str] = (), files: Mapping[str, str] | None = None) -> FitContext:
    """A context without a training set. `files` maps the config's names to a job's inputs."""
    context = FitContext(None, {name: Path(file) for name, file in (files or {}).items()})
    for path in stages:
        stored = objects.load(Path(path))
        context.stages[stored["key"]] = stored["stage"]
        context.seconds |= stored["seconds"]
    return context


def open_workspace(inputs: Any, stages: Iterable[str] = ()) -> Workspace:
    """Read a job's inputs `tokens`, `pool`, `set` and, if it has any, `layers` and `vectors`."""
    context, corpus = open_context(stages), read_corpus(Path(inputs.tokens))
    for path in inputs.get("layers", ()):
        stored = objects.load(Path(path))
        corpus.layers[stored["name"]] = stored["layer"]
        context.seconds[stored["key"]] = context.seconds.get(stored["key"], 0) + stored["seconds"]
    preload_shards(inputs.get("vectors", ()))
    fold = read_set(Path(inputs.set), corpus, Path(inputs.pool))
    if answers := inputs.get("answers"):
        fold.training.answers = read_answers(Path(answers))
    context.training_set = fold.training
    return Workspace(context, corpus, fold.test_documents)


def write_stage(context: FitContext, fitted: Stage, path: str) -> None:
    """Store a fitted stage, with the time that it and the stages before it took."""
    objects.save({"key": fitted.key, "stage": fitted, "seconds": context.seconds}, Path(path))


def write_layer(fitted: Stage, corpus: Corpus, path: str) -> None:
    """Apply a fitted stage to every document separately, and store the result."""
    assert isinstance(fitted, LayerStage)
    start = time.process_time()
    stored = {"key": fitted.key, "name": fitted.layer_name, "layer": fitted.compute(corpus)}
    objects.save(stored | {"seconds": time.process_time() - start}, Path(path))


def preload_shards(paths: Iterable[str]) -> None:
    """Give this job's encoders the vectors that the encoding jobs made."""
    for path in paths:
        keys, vectors = objects.load(Path(path))
        cache.preloaded.update(zip(map(bytes.fromhex, keys), vectors, strict=True))
