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
    """The training loss after each epoch, and beside it the dev and test accuracy."""
    epochs = range(1, len(curves["training loss"]) + 1)
    with plots.styled():
        figure = Figure((7.2, 2.8), layout="constrained")
        loss, accuracy = figure.subplots(1, 2)
        loss.plot(epochs, curves["training loss"], ".-", color=plots.COLOURS[-1])
        loss.set(xlabel="epoch", ylabel="training loss", xticks=epochs, ylim=0)
        for part, colour in zip(("dev", "test"), plots.COLOURS, strict=False):
            accuracy.plot(epochs, curves[f"{part} accuracy"], ".-", color=colour, label=part)
        accuracy.set(xlabel="epoch", ylabel="accuracy", xticks=epochs)
        accuracy.legend(loc="lower left")
        return _svg(figure)
