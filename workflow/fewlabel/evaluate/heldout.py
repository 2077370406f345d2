"""Held-out predictions, put together from the folds and set beside the gold labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from fewlabel.core.labels import label_lists
from fewlabel.core.metrics import Prediction
from fewlabel.core.storage import tables
from fewlabel.evaluate.selection import Fit, read_fits

# The `row` of a prediction for a training row.
INNER = -1


@dataclass
class FitPredictions:
    """What one fit predicted, with a column for each class of the whole dataset."""

    fit: Fit
    rows: np.ndarray
    prediction: Prediction
    evidence: pa.ChunkedArray
    # What its inner folds predicted for training rows, and their classes.
    inner: tuple[Prediction, np.ndarray] | None = None

    def among(self, wanted: np.ndarray) -> "FitPredictions":
        """The predictions for the rows that `wanted` flags, of all the dataset's rows."""
        kept = wanted[self.rows]
        prediction = Prediction(self.prediction.probabilities[kept], self.prediction.labels[kept])
        evidence = self.evidence.filter(kept)
        return replace(self, rows=self.rows[kept], prediction=prediction, evidence=evidence)


def read_predictions(paths: Sequence[Path], classes: list[str]) -> list[FitPredictions]:
    """Every fit's predictions. A class that a fit never saw has probability 0."""
    pieces = []
    for path in paths:
        table = tables.read(path)
        fits = read_fits(path)
        bounds = table["fit"].to_numpy().searchsorted(np.arange(len(fits) + 1))
        for fit, first, end in zip(fits, bounds, bounds[1:], strict=False):
            rows = table[first:end]
            numbers = rows["row"].to_numpy()
            both = Prediction(*(_matrix(rows[name]) for name in ("probabilities", "labels")))
            both, tested = widened(both, fit["classes"], classes), int((numbers != INNER).sum())
            test, inner = (
                Prediction(both.probabilities[part], both.labels[part])
                for part in (slice(tested), slice(tested, None))
            )
            piece = FitPredictions(fit, numbers[:tested], test, rows["evidence"][:tested])
            if tested < len(rows):
                piece.inner = (
                    inner,
                    _widened(_matrix(rows["gold"][tested:]), fit["classes"], classes),
                )
            pieces.append(piece)
    return pieces


def _matrix(lists: pa.ChunkedArray) -> np.ndarray:
    return lists.combine_chunks().flatten().to_numpy(zero_copy_only=False).reshape(len(lists), -1)


def widened(prediction: Prediction, predicted: list[str], classes: list[str]) -> Prediction:
    """A prediction of the classes in `predicted`, with a column for each of `classes`."""
    return Prediction(
        *(_widened(matrix, predicted, classes) for matrix in vars(prediction).values())
    )


def _widened(matrix: np.ndarray, predicted: list[str], classes: list[str]) -> np.ndarray:
    wide = np.zeros((len(matrix), len(classes)), matrix.dtype)
    wide[:, [classes.index(name) for name in predicted]] = matrix
    return wide


def pooled(pieces: Sequence[FitPredictions]) -> tuple[np.ndarray, Prediction]:
    """The rows that several folds predicted, in the dataset's order, and their predictions."""
    rows = np.concatenate([piece.rows for piece in pieces])
    order = rows.argsort()
    return rows[order], Prediction(
        np.vstack([piece.prediction.probabilities for piece in pieces])[order],
        np.vstack([piece.prediction.labels for piece in pieces])[order],
    )


def heldout_table(
    piece: FitPredictions,
    ids: list[str],
    gold: list[list[str]],
    classes: list[str],
    scored: np.ndarray,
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
            "scored": scored[piece.rows],
        }
    )
