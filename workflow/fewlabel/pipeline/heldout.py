"""Fit models on one training set and predict its test documents. No test label is at hand."""

import logging
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.fitting import FitContext
from fewlabel.encoders.encoder import Encoder
from fewlabel.models.classifier import Classifier
from fewlabel.models.evidence import find_evidence
from fewlabel.pipeline.workspace import Workspace
from fewlabel.storage import tables

log = logging.getLogger("fewlabel")

# A row for each test row of each fit. `fit` is a place in the header's list of fits, `row` one
# among the dataset's rows of the level, and both lists have an entry for each of the fit's classes.
SCHEMA = pa.schema(
    {
        "fit": pa.int32(),
        "row": pa.int32(),
        "probabilities": pa.list_(pa.float64()),
        "labels": pa.list_(pa.bool_()),
        "evidence": tables.STRINGS,
    }
)


def write_heldout(
    workspace: Workspace,
    contexts: Iterable[FitContext],
    models: Mapping[str, Classifier],
    levels: Sequence[Level],
    explain: bool,
    out: Path,
) -> None:
    """Write each model's predictions in each context, and those of every K that it tried."""
    test = workspace.corpus.take(workspace.test_documents)
    fits: list[dict[str, Any]] = []
    pieces = [SCHEMA.empty_table()]
    for context, (name, model) in (
        (context, item) for context in contexts for item in models.items()
    ):
        for level in levels:
            start, earlier = time.process_time(), dict(context.seconds)
            context.asked = {stage.key for stage in model.all_needs()}
            fitted = model.clone().fit(context, level)
            shared = sum(earlier.get(key, 0) for key in context.asked)
            fit = {
                "model": name,
                "level": level,
                "lacks_encoder": any(
                    context.fitted(stage).missing_
                    for stage in model.needs()
                    if isinstance(stage, Encoder)
                ),
                "classes": fitted.task_.classes,
                "n_train": context.training.labelled.corpus.size(level),
                "n_labels": len(context.training.labelled),
                "seconds": time.process_time() - start + shared,
            }
            log.debug("%s on %ss: %s, dev %.1f", name, level, fitted.choices_, fitted.dev_score_)
            rows = workspace.corpus.rows_of(workspace.test_documents, level)
            for k, candidate in [(None, fitted), *fitted.candidates().items()]:
                pieces.append(_predict(candidate, test, rows, len(fits), explain and k is None))
                fits.append(
                    fit
                    | {
                        "k": k,
                        "dev_score": candidate.dev_score_,
                        "choices": candidate.choices_,
                        "facts": candidate.facts_,
                    }
                )
    tables.write(pa.concat_tables(pieces), out, fits=fits)


def _predict(
    classifier: Classifier, test: Corpus, rows: np.ndarray, fit: int, explain: bool
) -> pa.Table:
    prediction = classifier.predict(test)
    bounds = np.arange(len(rows) + 1, dtype=np.int32) * prediction.labels.shape[1]
    columns = [
        np.full(len(rows), fit, np.int32),
        rows.astype(np.int32),
        pa.ListArray.from_arrays(bounds, prediction.probabilities.ravel()),
        pa.ListArray.from_arrays(bounds, prediction.labels.ravel()),
        find_evidence(classifier, test, prediction) if explain else [None] * len(rows),
    ]
    return pa.table(columns, schema=SCHEMA)


def read_choices(paths: Sequence[Path]) -> dict[str, dict[str, dict[str, Any]]]:
    """What the models in some held-out files chose, by model and level."""
    choices: dict[str, dict[str, dict[str, Any]]] = {}
    for path in paths:
        for fit in tables.read_header(path)["fits"]:
            if fit["k"] is None:
                choices.setdefault(fit["model"], {})[fit["level"]] = fit["choices"]
    return choices
