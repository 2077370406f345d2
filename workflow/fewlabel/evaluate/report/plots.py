"""The report's plots, as SVG."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from statistics import fmean
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fewlabel.core.metrics import CALIBRATION_BINS
from fewlabel.evaluate.bootstrap import wilson
from fewlabel.evaluate.scoring import Rows

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333"]
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # the browser draws the text, in whatever script it is
    "svg.hashsalt": "fewlabel",
    "text.parse_math": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
}
NO_METADATA = {"Date": None, "Creator": None, "Type": None, "Format": None}
_CONTROL = re.compile("[\x00-\x1f\ufffe\uffff]")
_MAX_NAME = 40
_ROWS_A_BAND = 40


class Plot:
    """One pair of axes. `svg` is set when `drawing` ends."""

    def __init__(self) -> None:
        self.figure = Figure((7.2, 3.4), layout="constrained")
        self.axes: Axes = self.figure.subplots()
        self.svg = ""
        self._styles = cycle((colour, dash) for dash in ("-", "--", ":") for colour in COLOURS)
        self._named: list[tuple[object, str]] = []

    def line(
        self,
        name: str,
        x: Sequence[float] | np.ndarray,
        y: Sequence[float] | np.ndarray,
        **style: object,
    ) -> str:
        """Draw a line in the next colour, and return that colour."""
        colour, dash = next(self._styles)
        (line,) = self.axes.plot(x, y, **{"color": colour, "linestyle": dash, **style})  # type: ignore[arg-type]
        self._named.append((line, short_name(name)))
        return str(style.get("color", colour))


def short_name(name: str) -> str:
    """A user's name for something, as a legend or an axis can hold it."""
    return _CONTROL.sub(" ", name[:_MAX_NAME]) + "…" * (len(name) > _MAX_NAME)


@contextmanager
def styled() -> Iterator[None]:
    """The look of all plots."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


@contextmanager
def drawing(x: str, y: str) -> Iterator[Plot]:
    """A plot with these axis titles, and a legend of its lines."""
    with styled():
        plot = Plot()
        plot.axes.set(xlabel=x, ylabel=y)
        yield plot
        plot.axes.legend(*zip(*plot._named, strict=True), loc="upper left", bbox_to_anchor=(1, 1))
        out = io.StringIO()
        plot.figure.savefig(out, format="svg", metadata=NO_METADATA)
        plot.svg = out.getvalue()


def _means(rows: Rows, x: str, y: str) -> tuple[list[float], list[list[float]]]:
    places = sorted({row[x] for row in rows})
    return places, [[row[y] for row in rows if row[x] == place] for place in places]


def k_sweep(rows: Rows, metric: str) -> str:
    """Each model's dev and test score by K, as means over the folds."""
    with drawing("number of word clusters, K", metric) as plot:
        for model in dict.fromkeys(row["model"] for row in rows):
            of_model = [row for row in rows if row["model"] == model]
            ks, test = _means(of_model, "k", "test_score")
            colour = plot.line(f"{model}, test", ks, [*map(fmean, test)], marker="o", markersize=4)
            dev = [*map(fmean, _means(of_model, "k", "dev_score")[1])]
            plot.line(f"{model}, dev", ks, dev, color=colour, linestyle=":")
    return plot.svg


def learning_curve(rows: Rows, metric: str) -> str:
    """Each model's mean score by the number of labels, with the range over the seeds."""
    with drawing("labelled documents", metric) as plot:
        for model in dict.fromkeys(row["model"] for row in rows):
            sizes, scores = _means(
                [row for row in rows if row["model"] == model], "n_labels", "value"
            )
            colour = plot.line(model, sizes, [*map(fmean, scores)], marker="o")
            low, high = [*map(min, scores)], [*map(max, scores)]
            plot.axes.fill_between(sizes, low, high, color=colour, alpha=0.15, linewidth=0)
        ticks = sorted({row["n_labels"] for row in rows})
        plot.axes.set_xscale("log")
        plot.axes.set_xticks(ticks, map(str, ticks))
        plot.axes.minorticks_off()
        plot.axes.set_ylim(top=min(plot.axes.get_ylim()[1], 100.5))
    return plot.svg


def _ranking(scores: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The records read and the wanted ones found, at some hundred cuts down the ranking."""
    found = wanted[np.argsort(-scores, kind="stable")].cumsum()
    read = np.union1d(np.linspace(1, len(found), 200), np.geomspace(1, len(found), 100)).astype(int)
    return read, found[read - 1]


def precision_recall(names: Sequence[str], scores: np.ndarray, gold: np.ndarray) -> str:
    """A curve for each column."""
    with drawing("recall (%)", "precision (%)") as plot:
        for name, column, wanted in zip(names, scores.T, gold.T, strict=True):
            read, found = _ranking(column, wanted)
            plot.line(name, 100 * found / max(wanted.sum(), 1), 100 * found / read)
        plot.axes.set(xlim=(0, 101), ylim=(0, 102))
    return plot.svg


def recall_by_reading(scores: np.ndarray, wanted: np.ndarray) -> str:
    """The share of the wanted records that has been found, against the share that has been read."""
    with drawing("records read (%)", "recall (%)") as plot:
        read, found = _ranking(scores, wanted)
        recall = 100 * np.append(0, found) / max(wanted.sum(), 1)
        plot.line("likeliest first", 100 * np.append(0, read) / len(scores), recall)
        plot.line("in random order", [0, 100], [0, 100], color="#888888", linestyle=":")
        plot.axes.set(xlim=(0, 100), ylim=(0, 102))
    return plot.svg


def calibration(name: str, probabilities: np.ndarray, happened: np.ndarray) -> str:
    """How often something was so, in each band of its predicted probability."""
    bins = min(CALIBRATION_BINS, max(len(happened) // _ROWS_A_BAND, 3))
    band = np.minimum(probabilities * bins, bins - 1).astype(int)
    bands = [band == number for number in np.unique(band)]
    predicted, observed = (
        [100 * values[own].mean() for own in bands] for values in (probabilities, happened)
    )
    low, high = 100 * np.array([wilson(happened[own].mean(), own.sum()) for own in bands]).T
    with drawing("predicted probability (%)", "observed (%)") as plot:
        plot.axes.vlines(predicted, low, high, plot.line(name, predicted, observed, marker="o"))
        plot.line("perfect", [0, 100], [0, 100], color="#888888", linestyle=":")
        plot.axes.set(xlim=(-1, 101), ylim=(-2, 102))
    return plot.svg
