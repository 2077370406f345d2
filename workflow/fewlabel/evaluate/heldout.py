"""Held-out predictions, put together from the folds and set beside the gold labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from fewlabel.core.labels import label_lists
from fewlabel.core.metrics import Prediction
from fewlabel.evaluate.selection import Fit, read_fits
from fewlabel.storage import tables


@dataclass
class FitPredictions:
    """What one fit predicted, with a column for each class of the whole dataset."""

    fit: Fit
    rows: np.ndarray
    prediction: Prediction
    evidence: pa.ChunkedArray


def read_predictions(paths: Sequence[Path], classes: list[str]) -> list[FitPredictions]:
    """Every fit's predictions. A class that a fit never saw has probability 0."""
    pieces = []
    for path in paths:
        table = tables.read(path)
        fits = read_fits(path)
        bounds = table["fit"].to_numpy().searchsorted(np.arange(len(fits) + 1))
        for fit, first, end in zip(fits, bounds, bounds[1:], strict=False):
            rows = table[first:end]
            columns = [classes.index(name) for name in fit["classes"]]
            prediction = Prediction(
                np.zeros((len(rows), len(classes))), np.zeros((len(rows), len(classes)), bool)
            )
            for name, matrix in vars(prediction).items():
                values = rows[name].combine_chunks().flatten().to_numpy(zero_copy_only=False)
                matrix[:, columns] = values.reshape(len(rows), -1)
            pieces.append(FitPredictions(fit, rows["row"].to_numpy(), prediction, rows["evidence"]))
    return pieces


def pooled(pieces: Sequence[FitPredictions]) -> tuple[np.ndarray, Prediction]:
    """The rows that several folds predicted, in the dataset's order, and their predictions."""
    rows = np.concatenate([piece.rows for piece in pieces])
    order = rows.argsort()
    return rows[order], Prediction(
        np.vstack([piece.prediction.probabilities for piece in pieces])[order],
        np.vstack([piece.prediction.labels for piece in pieces])[order],
    )


def heldout_table(
    piece: FitPredictions, ids: list[str], gold: list[list[str]], classes: list[str]
) -> pa.Table:
    """A fit's rows of `results/heldout/<dataset>.parquet`."""
    n = len(piece.rows)
    return pa.table(
        {
            "id": pa.array([ids[row] for row in piece.rows], pa.string()),
            **{
                name: pa.repeat(piece.fit[name], n) for name in ("level", "model", "fold", "repeat")
            },
            "row": piece.rows,
            "gold": pa.array([gold[row] for row in piece.rows], tables.STRINGS),
            "labels": pa.array(label_lists(piece.prediction.labels, classes), tables.STRINGS),
            **{
                f"p_{name}": column
                for name, column in zip(classes, piece.prediction.probabilities.T, strict=True)
            },
            "evidence": piece.evidence,
        }
    )
