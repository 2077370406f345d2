"""Score one dataset. This is the first stage that sees both predictions and test labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from fewlabel.core.corpus import Level
from fewlabel.core.labels import indicator
from fewlabel.evaluate.heldout import FitPredictions, heldout_table, read_predictions
from fewlabel.evaluate.schemas import DATASET_TABLES, RESAMPLES
from fewlabel.evaluate.scoring import Rows, Scorer
from fewlabel.evaluate.selection import reported, select
from fewlabel.text.split.labels import LabelTable
from fewlabel.text.split.sets import Protocol

# The "models" of the rows in the facts table that describe guessing, and the data itself.
MAJORITY, CORPUS = "majority class", "corpus"


@dataclass
class ResultTables:
    """Collects the rows of a dataset's result tables."""

    dataset: str
    rows: defaultdict[str, Rows] = field(default_factory=lambda: defaultdict(list))

    def add(self, table: str, rows: Rows, **shared: Any) -> None:
        """Add rows to a table, with the columns that are the same in all of them."""
        self.rows[table] += [{"dataset": self.dataset, **shared, **row} for row in rows]

    def build(self, schemas: Mapping[str, pa.Schema]) -> dict[str, pa.Table]:
        """A table for each schema, by name."""
        return {name: pa.Table.from_pylist(self.rows[name], schemas[name]) for name in schemas}


@dataclass
class Evaluation:
    """A dataset's labels and held-out predictions, from a run or from `fewlabel evaluate`."""

    dataset: str
    labels: LabelTable
    predictions: Sequence[FitPredictions]
    models: list[str]
    levels: list[Level]
    protocol: Protocol
    # The number of resamples behind each interval.
    draws: int
    # The model to select, whatever the scores.
    save: str | None

    @classmethod
    def of_job(cls, dataset: str, inputs: Any, job: Mapping[str, Any]) -> Self:
        """From a rule's inputs `labels` and `heldout`, and the parameters of `evaluate`."""
        labels = LabelTable.read(Path(inputs.labels))
        predictions = read_predictions([Path(file) for file in inputs.heldout], labels.classes)
        settings = {name: job[name] for name in ("models", "levels", "draws", "save")}
        return cls(dataset, labels, predictions, protocol=Protocol(**job["protocol"]), **settings)

    @cached_property
    def selected(self) -> str:
        """The name of the model that is saved."""
        fits = [piece.fit for piece in self.predictions]
        return select(fits, self.models, self.levels[0], self.save)

    def scorer(self, level: Level) -> Scorer:
        """The task, gold labels and groups of a level."""
        task = self.labels.task(level, self.protocol.multi_label, self.protocol.select_by)
        gold = indicator(self.labels.labels(level), task.classes)
        groups = self.labels.of_rows("group", level).astype(int)
        scored = self.labels.of_rows("scored", level).astype(bool)
        return Scorer(task, gold, groups, scored, self.draws, self.protocol.seed)

    def predictions_of(self, model: str, level: Level) -> list[FitPredictions]:
        """A model's predictions in every fold and repeat, and for every K that it tried."""
        return [
            piece
            for piece in self.predictions
            if piece.fit["model"] == model and piece.fit["level"] == level
        ]

    def tables(self, counts: Mapping[str, int]) -> dict[str, pa.Table]:
        """The tables that compare the models, and `heldout`. `counts` describe the corpus."""
        results, heldout = ResultTables(self.dataset), []
        models = reported([piece.fit for piece in self.predictions], self.models)
        for level in self.levels:
            scorer, scores = self.scorer(level), {}
            ids, gold = self.labels.ids(level), self.labels.labels(level)
            for model in models:
                every_k = self.predictions_of(model, level)
                chosen = [piece for piece in every_k if piece.fit["k"] is None]
                scores[model] = resampled = scorer.resample(chosen)
                where = {"level": level, "model": model}
                leaderboard = scorer.leaderboard(resampled, chosen)
                results.add("leaderboard", leaderboard, **where, selected=model == self.selected)
                results.add("per_label", scorer.per_label(resampled), **where)
                results.add("k_sweep", scorer.k_sweep(every_k), **where)
                results.add("facts", scorer.facts(chosen), **where)
                for name in resampled.metrics:
                    row = {"metric": name, "scores": resampled.scores[name]}
                    results.add("resamples", [row], **where)
                for fold in chosen:
                    heldout.append(
                        heldout_table(fold, ids, gold, scorer.task.classes, scorer.scored)
                    )
            results.add("comparisons", scorer.comparisons(scores), level=level)
            guesses = scorer.majority(chosen)
            baseline = scorer.leaderboard(scorer.resample(guesses), guesses)
            results.add("facts", baseline, level=level, model=MAJORITY)
        results.add("facts", _corpus_statistics(self.labels, counts), model=CORPUS)
        tables = results.build(DATASET_TABLES | {"resamples": RESAMPLES})
        return tables | {"heldout": pa.concat_tables(heldout)}


def _corpus_statistics(labels: LabelTable, counts: Mapping[str, int]) -> Rows:
    rows = [("document", name, value) for name, value in counts.items()]
    splits = list(labels.of_documents("split"))
    for name in sorted(set(splits) - {None}):
        rows.append(("document", f"split: {name}", splits.count(name)))
    for level in labels.levels:
        lists, classes = labels.labels(level), labels.classes
        rows += [(level, "rows", len(lists)), (level, "classes", len(classes))]
        for name, count in zip(classes, indicator(lists, classes).sum(0), strict=True):
            rows.append((level, f"label: {name}", int(count)))
    return [
        {"level": level, "metric": name, "value": count, "ci_low": count, "ci_high": count}
        for level, name, count in rows
    ]
