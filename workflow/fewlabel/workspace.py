"""A job's inputs as a bench: the training set, with the parts and layers that other jobs made."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel import storage
from fewlabel.fitting import Bench, LayerPart, Part
from fewlabel.preprocess.corpus import Corpus
from fewlabel.preprocess.files import read_corpus
from fewlabel.split.sets import read_set


@dataclass
class Workspace:
    """A bench, all labelled documents of the dataset without their labels, and which are tested."""

    bench: Bench
    corpus: Corpus
    test_documents: np.ndarray


def open_bench(parts: Sequence[Path], files: Mapping[str, Path] | None = None) -> Bench:
    """A bench with fitted parts, and no training set yet."""
    bench = Bench(None, files or {})
    for path in parts:
        stored = storage.load(path)
        bench.parts[stored["key"]] = stored["part"]
        bench.seconds |= stored["seconds"]
    return bench


def open_workspace(bench: Bench, inputs: Any) -> Workspace:
    """Give `bench` its training set, from a job's inputs `tokens`, `pool`, `set` and `layers`."""
    corpus = read_corpus(Path(inputs.tokens))
    for path in map(Path, inputs.layers):
        stored = storage.load(path)
        corpus.layers[stored["identity"]] = stored["layer"]
        bench.seconds[stored["key"]] = bench.seconds.get(stored["key"], 0) + stored["seconds"]
    fold = read_set(Path(inputs.set), corpus, Path(inputs.pool))
    bench.training_set = fold.training
    return Workspace(bench, corpus, fold.test_documents)


def write_part(bench: Bench, part: Part, path: Path) -> None:
    """Fit a part and store it."""
    fitted = bench.part(part)
    storage.save({"key": part.key, "part": fitted, "seconds": bench.seconds}, path)


def write_layer(bench: Bench, part: Part, corpus: Corpus, path: Path) -> None:
    """Apply a fitted part to every document, each on its own, and store the result."""
    fitted, start = bench.part(part), time.process_time()
    assert isinstance(fitted, LayerPart)
    layer = fitted.compute(corpus)
    stored = {"key": part.key, "identity": vars(fitted)["identity_"], "layer": layer}
    storage.save(stored | {"seconds": time.process_time() - start}, path)
