"""Shares and their intervals as a chart, for the report, the app and a paper."""

import io
import math
import threading

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fewlabel.core.errors import InputError
from fewlabel.evaluate.report.plots import COLOURS, NO_METADATA, short_name, styled
from fewlabel.evaluate.scoring import Rows

MAX_BARS = 300
_MARKERS = "osD^vPX"
# Matplotlib's settings are global, and the app draws in threads.
_DRAWING = threading.Lock()


def share_chart(rows: Rows, format_: str = "svg", by: str | None = None) -> bytes:
    """A bar for each row, which has `label`, `group`, and `value` with its interval from 0 to 1.

    A few groups get a colour each. With more, each bar is named.
    """
    if len(rows) > MAX_BARS:
        raise InputError(
            f"A chart has at most {MAX_BARS} bars, and this would have {len(rows):,}. Use fewer "
            "groups, or the table."
        )
    labels = list(dict.fromkeys(row["label"] for row in rows))
    groups = list(dict.fromkeys(row["group"] for row in rows))
    if len(groups) > len(COLOURS):
        ordered = sorted(rows, key=lambda row: labels.index(row["label"]))
        named = (
            (f"{short_name(row['label'])}: {short_name(row['group'])}", row) for row in ordered
        )
        rows = [row | {"label": name, "group": None} for name, row in named]
        names, groups = [row["label"] for row in rows], [None]
    else:
        names = [" > ".join(map(short_name, label.split(" > ")[-2:])) for label in labels]
    with _DRAWING, styled():
        height = 0.9 + len(names) * (0.16 + 0.17 * len(groups))
        letters = max(map(len, names)) + max(len(short_name(group or "")) for group in groups)
        width = max(7.2, 5.2 + 0.08 * letters)
        figure = Figure((width, max(height, 0.6 + 0.25 * len(groups))), layout="constrained")
        axes, thickness = figure.subplots(), 0.76 / len(groups)
        bars = [
            _bars(axes, [row for row in rows if row["group"] == group], number, thickness)
            for number, group in enumerate(groups)
        ]
        axes.set_yticks([place + 0.38 for place in range(len(names))], names)
        axes.set(xlabel="share (%), with its 95% interval", ylim=(len(names) - 0.1, -0.14))
        axes.set_xlim(0, min(axes.get_xlim()[1], 100.8))
        axes.set_axisbelow(True)
        axes.grid(False, axis="y")
        axes.tick_params(axis="y", length=0)
        if groups != [None]:
            entries, title = [short_name(group) for group in groups], by and short_name(by)
            axes.legend(bars, entries, title=title, loc="upper left", bbox_to_anchor=(1, 1))
        out, options = io.BytesIO(), {"metadata": NO_METADATA} if format_ == "svg" else {"dpi": 300}
        figure.savefig(out, format=format_, **options)
    return out.getvalue()


def _bars(axes: Axes, rows: Rows, number: int, thickness: float) -> Line2D:
    """One group's, of which the legend's entry is returned. Markers tell groups apart in grey."""
    shown = [(place, row) for place, row in enumerate(rows) if not math.isnan(row["value"])]
    places = [place + (number + 0.5) * thickness for place, _ in shown]
    value, low, high = (
        [100 * row[key] for _, row in shown] for key in ("value", "ci_low", "ci_high")
    )
    colour = COLOURS[number]
    axes.barh(places, value, 0.9 * thickness, color=colour, alpha=0.28, linewidth=0)
    axes.hlines(places, low, high, colour, linewidth=1.4)
    return axes.plot(value, places, _MARKERS[number], color=colour, markersize=5, clip_on=False)[0]
