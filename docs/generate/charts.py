"""The charts of the papers' pages, as SVG."""

import io

from matplotlib.figure import Figure

from fewlabel.evaluate.report import plots

MEASURED, PUBLISHED = plots.COLOURS[:2]


def _svg(figure):
    out = io.StringIO()
    figure.savefig(out, format="svg", metadata=plots.NO_METADATA)
    return out.getvalue()


def published_and_measured(panels, score):
    """A line for each model, in a panel for each title and its rows of a reproduction table."""
    models = list(dict.fromkeys(model for rows in panels.values() for model in rows.model))
    with plots.styled():
        figure = Figure((9, 1.3 + 0.22 * len(models)), layout="constrained")
        for axes, (title, rows) in zip(
            figure.subplots(1, len(panels), sharey=True), panels.items(), strict=True
        ):
            places = rows.model.map(models.index)
            axes.hlines(places, rows.published, rows.measured, "#bbbbbb", linewidth=1)
            paper = axes.scatter(
                rows.published, places, 28, "white", edgecolors=PUBLISHED, zorder=3
            )
            spread = [rows.measured - rows.ci_low, rows.ci_high - rows.measured]
            ours = axes.errorbar(rows.measured, places, xerr=spread, fmt="o", color=MEASURED, ms=4)
            axes.set(title=title, xlabel=score, ylim=(len(models) - 0.5, -0.5))
            axes.set_yticks(range(len(models)), models, fontsize=9)
            axes.grid(axis="y", visible=False)
        names = ["published", "measured, with its 95% interval"]
        figure.legend([paper, ours], names, loc="outside upper right", ncols=2)
        return _svg(figure)


def by_epoch(curves):
    """A panel for each name and its values, one for each epoch."""
    with plots.styled():
        figure = Figure((7.2, 2.6), layout="constrained")
        for axes, (name, values) in zip(
            figure.subplots(1, len(curves)), curves.items(), strict=True
        ):
            epochs = range(1, len(values) + 1)
            axes.plot(epochs, values, color=MEASURED, marker="o", markersize=4)
            axes.set(xlabel="epoch", ylabel=name, xticks=epochs)
        return _svg(figure)
