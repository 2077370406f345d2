"""Fit models on one training set and predict its test documents. The job has no test labels."""

import logging
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fewlabel.core.corpus import Level
from fewlabel.core.fitting import FitContext
from fewlabel.core.metrics import Prediction
from fewlabel.core.storage import tables
from fewlabel.evaluate.heldout import INNER
from fewlabel.evaluate.selection import dev_size
from fewlabel.models.answers.taught import with_answers
from fewlabel.models.classifier import Classifier
from fewlabel.models.evidence import find_evidence
from fewlabel.pipeline.workspace import Workspace
from fewlabel.text.encoders.encoder import Encoder

log = logging.getLogger("fewlabel")

# A row for each test row of each fit. `fit` is a place in the header's list of fits, `row` one
# among the dataset's rows of the level, and both lists have an entry for each of the fit's classes.
# Rows whose `row` is INNER follow. They are training rows, predicted by inner folds, with `gold`.
SCHEMA = pa.schema(
    {
        "fit": pa.int32(),
        "row": pa.int32(),
        "probabilities": pa.list_(pa.float64()),
        "labels": pa.list_(pa.bool_()),
        "evidence": tables.STRINGS,
        "gold": pa.list_(pa.bool_()),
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
    # A fold has no test documents if there are fewer sites than folds.
    for context, (name, model) in (
        (context, item) for context in contexts if len(test) for item in models.items()
    ):
        for level in levels:
            start, earlier = time.process_time(), dict(context.seconds)
            context.asked = {stage.key for stage in model.all_needs()}
            fitted = with_answers(model, context.training).clone().fit(context, level)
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
                prediction, evidence = candidate.predict(test), None
                if detailed := explain and k is None:
                    evidence = find_evidence(candidate, test, prediction)
                pieces.append(_table(len(fits), rows, prediction, evidence))
                inner, gold = candidate.inner
                if detailed:
                    pieces.append(_table(len(fits), np.full(len(gold), INNER), inner, None, gold))
                fits.append(
                    fit
                    | {
                        "k": k,
                        "dev_score": candidate.dev_score_,
                        "dev_size": dev_size(candidate.task_, gold),
                        "choices": candidate.choices_,
                        "facts": candidate.facts_,
                    }
                )
    tables.write(pa.concat_tables(pieces), out, fits=fits)


def _table(
    fit: int,
    rows: np.ndarray,
    prediction: Prediction,
    evidence: list[list[str]] | None,
    gold: np.ndarray | None = None,
) -> pa.Table:
    bounds = np.arange(len(rows) + 1, dtype=np.int32) * prediction.labels.shape[1]
    columns = [
        np.full(len(rows), fit, np.int32),
        rows.astype(np.int32),
        pa.ListArray.from_arrays(bounds, prediction.probabilities.ravel()),
        pa.ListArray.from_arrays(bounds, prediction.labels.ravel()),
        pa.nulls(len(rows), tables.STRINGS) if evidence is None else evidence,
        pa.nulls(len(rows), SCHEMA.field("gold").type)
        if gold is None
        else pa.ListArray.from_arrays(bounds, gold.ravel()),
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
