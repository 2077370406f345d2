"""The result pages' tables and plots, from the CSV files beside them."""

from pathlib import Path

import charts
import pandas as pd
from markup import table

from fewlabel.evaluate.display import METRIC_NAMES, headline
from fewlabel.evaluate.report import plots

RESULTS = Path(__file__).parents[1] / "results"
# The tables of each study that are kept. The first gets the study's own name.
KEPT = {
    "baker2016": ["reproduction", "claims"],
    "liu2017": ["reproduction", "claims", "k_sweep"],
    "benchmarks": ["leaderboard", "learning_curve"],
    "hallmarks": ["leaderboard"],
}
# The datasets and levels in each paper's chart. Stand-in corpora are left out.
CHARTED = {
    "baker2016": {
        "Hallmarks, documents": ("hallmarks", "document"),
        "Hallmarks, sentences": ("hallmarks", "sentence"),
    },
    "liu2017": {
        "20 Newsgroups": ("newsgroups-stripped", "document"),
        "IMDB": ("imdb", "document"),
    },
}


def _read(name):
    path = RESULTS / f"{name}.csv"
    return pd.read_csv(path) if path.exists() else pd.DataFrame(columns=["dataset"])


def take_in(folder):
    """Replace the rows of the datasets that a study's results hold."""
    for at, name in enumerate(KEPT[folder.name]):
        stem = folder.name + f"-{name}" * bool(at)
        old, new = _read(stem), pd.read_parquet(folder / "tables" / f"{name}.parquet").round(2)
        old = old[~old.dataset.isin(new.dataset)]
        joined = pd.concat([old, new]) if len(old) else new
        joined.sort_values("dataset", kind="stable").to_csv(RESULTS / f"{stem}.csv", index=False)
        if name == "k_sweep":
            for dataset, rows in new.groupby("dataset"):
                svg = plots.k_sweep(rows.to_dict("records"), "accuracy")
                (RESULTS / f"{folder.name}-{dataset}.svg").write_text(svg)


def draw():
    """Redraw the charts of the papers' pages."""
    for study, places in CHARTED.items():
        rows = _read(study).query("departure.isna() and metric in ['accuracy', 'micro_f1']")
        panels = {
            title: rows[(rows.dataset == dataset) & (rows.level == level)].drop_duplicates("model")
            for title, (dataset, level) in places.items()
        }
        svg = charts.published_and_measured(panels, METRIC_NAMES[rows.metric.iloc[0]])
        (RESULTS / f"{study}.svg").write_text(svg)
    rows = pd.read_csv(RESULTS / "bench" / "dev-curve.csv")
    curves = rows.groupby(rows.figure.str.split(" after ").str[0], sort=False).value.agg(list)
    (RESULTS / "liu2017-dev-curve.svg").write_text(charts.by_epoch(curves.to_dict()))


def _number(value):
    return f"{value:,.0f}" if value >= 1000 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def _with_interval(value, low, high):
    if low == high:
        return _number(value).removesuffix(".0")
    return f"{_number(value)} ({_number(low)}–{_number(high)})"


def _grid(rows, index, column, cell, corner):
    cells = {(index(row), column(row)): cell(row) for row in rows.itertuples()}
    names, columns = (list(dict.fromkeys(key[side] for key in cells)) for side in (0, 1))
    return table(
        [corner, *columns],
        [[name, *(cells.get((name, own), "") for own in columns)] for name in names],
    )


def _place(rows):
    """Names a row's dataset, and its level where that tells rows apart."""
    levels = rows.groupby("dataset")["level"].nunique()
    return lambda row: row.dataset + f", {row.level}s" * int(levels[row.dataset] > 1)


def _dagger(row):
    """Marks a row that departs from the paper's protocol."""
    return " †" * pd.notna(row.departure)


def published(study, number, *metrics):
    """One table of a paper: measured, with its interval, and published. Datasets that depart from
    its protocol are left to `readings`."""
    rows = _read(study)
    rows = rows[rows.dataset.isin(rows.dataset[rows.departure.isna()])]
    rows = rows[(rows.table == int(number)) & (rows.metric.isin(metrics) | (not metrics))]
    place, corpus = _place(rows), (rows.model == "corpus").all()

    def cell(row):
        paper = "–" if pd.isna(row.published) else _number(row.published).removesuffix(".0")
        return f"{_with_interval(row.measured, row.ci_low, row.ci_high)} / *{paper}*"

    def column(row):
        return place(row) + f": {row.metric.replace('_', ' ')}" * (len(metrics) > 1)

    if corpus:
        return _grid(rows, lambda row: row.metric.removeprefix("label: "), place, cell, "Count")
    return _grid(rows, lambda row: f"`{row.model}`" + _dagger(row), column, cell, "Model")


def readings(study, level, metrics, *datasets):
    """The paper's figures, and under them each dataset's, for the models that all of those have.
    `metrics` are separated by commas."""
    rows = _read(study).query("dataset in @datasets and level == @level")
    rows = rows[rows.metric.isin(metrics.split(","))].drop_duplicates(
        ["dataset", "model", "metric"]
    )
    rows = rows[rows.groupby("model").dataset.transform("nunique") == len(datasets)]
    rows = rows.sort_values("dataset", key=lambda names: names.map(datasets.index), kind="stable")
    paper = rows[rows.dataset == datasets[0]]
    # A model that departs in the first dataset has its column marked, and not that whole row.
    heading = {row.model: f"`{row.model}`{_dagger(row)}" for row in paper.itertuples()}
    rows = rows.assign(departure=rows.departure.where(rows.dataset != datasets[0]))
    as_printed = dict.fromkeys(["measured", "ci_low", "ci_high"], paper.published)
    paper = paper.assign(dataset="*published*", departure=None, **as_printed)
    return _grid(
        pd.concat([paper, rows]),
        lambda row: row.dataset + _dagger(row),
        lambda row: row.metric if row.model == "corpus" else heading[row.model],
        lambda row: _with_interval(row.measured, row.ci_low, row.ci_high),
        "Reading",
    )


def claims(study):
    """Paired differences: one table of the averaged claims, and one for each other claim."""
    rows, sections = _read(f"{study}-claims"), []

    def cell(row):
        return f"{row.verdict}: {row.difference:+.1f} ({row.ci_low:+.1f} to {row.ci_high:+.1f})"

    averaged = rows.comparison.str.startswith("mean of")
    if averaged.any():
        sections.append(_grid(rows[averaged], lambda row: row.claim, _place(rows), cell, "Claim"))
    for claim, own in rows[~averaged].groupby("claim", sort=False):
        grid = _grid(own, lambda row: row.comparison, _place(rows), cell, "Comparison")
        sections.append(f"**{claim}**\n\n{grid}")
    return "\n\n".join(sections)


def _headlines(name):
    rows = _read(name)
    if "metric" not in rows:
        return rows
    metric = rows.groupby(["dataset", "level"]).metric.transform(lambda own: headline(set(own)))
    return rows[rows.metric == metric]


def leaderboard(study, *models):
    """Each dataset's headline score for some models."""
    rows = _headlines(study)
    rows = pd.concat([rows[rows.model == model] for model in models])
    place = _place(rows)
    return _grid(
        rows,
        lambda row: f"{place(row)}: {METRIC_NAMES[row.metric]}",
        lambda row: f"`{row.model}`",
        lambda row: _with_interval(row.value, row.ci_low, row.ci_high),
        "Data",
    )


def calibration():
    """Stack's calibration error, and its time beside the baseline's."""
    rows = _read("benchmarks").query("metric == 'calibration_error'")
    place, baseline = _place(rows), rows[rows.model == "tfidf-svm"].set_index(["dataset", "level"])
    lines = [
        [
            place(row),
            f"{row.value / 100:.3f}",
            f"{row.seconds:.0f}",
            f"{baseline.seconds[row.dataset, row.level]:.0f}",
        ]
        for row in rows[rows.model == "stack"].itertuples()
    ]
    return table(
        ["Data", "Calibration error", "CPU seconds a fit", "The same for `tfidf-svm`"], lines
    )


def ablation():
    """What the score loses without each member."""
    rows = _headlines("benchmarks")
    whole = rows[rows.model == "stack"].set_index(["dataset", "level"]).value
    rows = rows[rows.model.str.startswith("without-")]
    return _grid(
        rows,
        lambda row: row.model.removeprefix("without-"),
        _place(rows),
        lambda row: f"{whole[row.dataset, row.level] - row.value:+.1f}",
        "Member",
    )


def curves():
    """Mean scores by the number of labels."""
    rows = _headlines("benchmarks-learning_curve")
    rows = rows[rows.n_labels <= 200].groupby(["dataset", "n_labels", "model"], sort=False).value
    return _grid(
        rows.agg(["mean", "min", "max"]).reset_index(),
        lambda row: f"{row.dataset}, {row.n_labels} labels",
        lambda row: f"`{row.model}`",
        lambda row: _with_interval(row.mean, row.min, row.max),
        "Data",
    )


def bench(*names):
    """What `make bench` recorded."""
    lines = [
        [f"`{name}`", row.figure, row.value]
        for name in sorted(names)
        for row in pd.read_csv(RESULTS / "bench" / f"{name}.csv", dtype=str).itertuples()
    ]
    first = int(len(names) == 1)
    return table(["Benchmark", "Figure", "Measured"][first:], [line[first:] for line in lines])


def _suite():
    """Each task's mean over its draws."""
    rows = _read("suite").query("model != 'student'")
    return rows.groupby(["task", "labels", "model"], as_index=False).mean()


def suite_means():
    """The suite's mean micro-F1, by model and number of labels."""
    means = _suite().groupby(["labels", "model"], as_index=False).micro_f1.mean()
    return _grid(
        means,
        lambda row: f"`{row.model}`",
        lambda row: f"{row.labels} labels",
        lambda row: f"{row.micro_f1:.1f}",
        "Mean micro-F1",
    )


def suite_tasks():
    """Each task's micro-F1, with `stack`'s in brackets, and the mean calibration error."""
    rows = _suite()
    errors = rows.groupby(["labels", "model"], as_index=False).calibration_error.mean()
    errors = errors.assign(task="Calibration error, in %", micro_f1=errors.calibration_error)
    scores = pd.concat([rows, errors]).set_index(["task", "labels", "model"]).micro_f1

    def cell(row):
        words = scores.get((row.task, row.labels, "stack"))
        return f"{row.micro_f1:.1f}" + ("" if words is None else f" ({words:.1f})")

    shown = scores.reset_index().query("model == 'stack-encoder'")
    return _grid(shown, lambda row: row.task, lambda row: f"{row.labels} labels", cell, "Task")


def suite_student():
    """The student between the two stacks, on the one draw that it ran on."""
    rows = _read("suite").query("labels == 200 and draw == 0")
    means = rows.groupby("model").micro_f1.mean().sort_values()
    return table([f"`{name}`" for name in means.index], [[f"{mean:.1f}" for mean in means]])
