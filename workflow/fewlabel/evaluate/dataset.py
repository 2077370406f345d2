"""All tables of one dataset. No earlier stage sees predictions and test labels together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from fewlabel.core.corpus import Level
from fewlabel.core.labels import indicator
from fewlabel.evaluate.heldout import FitPredictions, heldout_table
from fewlabel.evaluate.schemas import DATASET_TABLES, RESAMPLES
from fewlabel.evaluate.scoring import Rows, Scorer
from fewlabel.evaluate.selection import reported, select
from fewlabel.text.split.labels import LabelTable
from fewlabel.text.split.sets import Protocol

# The "models" of the rows in the facts table that describe guessing, and the data itself.
MAJORITY, CORPUS = "majority class", "corpus"


@dataclass
class Evaluation:
    """What to score."""

    dataset: str
    models: list[str]
    levels: list[Level]
    protocol: Protocol
    draws: int
    save: str | None = None

    def tables(
        self, labels: LabelTable, pieces: Sequence[FitPredictions], counts: dict[str, int]
    ) -> dict[str, pa.Table]:
        """The dataset's tables by name, among them `heldout` and `resamples`."""
        classes = labels.classes
        selected = select(
            headers := [piece.fit for piece in pieces], self.models, self.levels[0], self.save
        )
        found: defaultdict[str, Rows] = defaultdict(list)

        def add(table: str, rows: Rows, **shared: Any) -> None:
            found[table] += [{"dataset": self.dataset, **shared, **row} for row in rows]

        scored = []
        for level in self.levels:
            ids, gold = labels.ids(level), labels.labels(level)
            task = labels.task(level, self.protocol.multi_label, self.protocol.select_by)
            groups = labels.of_rows("group", level).astype(int)
            scorer = Scorer(task, indicator(gold, classes), groups, self.draws, self.protocol.seed)
            scores = {}
            for model in reported(headers, self.models):
                fits = [
                    piece
                    for piece in pieces
                    if (piece.fit["model"], piece.fit["level"]) == (model, level)
                ]
                chosen = [piece for piece in fits if piece.fit["k"] is None]
                scores[model] = scorer.resample(chosen)
                where = {"level": level, "model": model}
                add(
                    "leaderboard",
                    scorer.leaderboard(scores[model], chosen),
                    **where,
                    selected=model == selected,
                )
                add("per_label", scorer.per_label(scores[model]), **where)
                add("k_sweep", scorer.k_sweep(fits), **where)
                add("facts", scorer.facts(chosen), **where)
                resamples = [
                    {"metric": name, "scores": scores[model].scores[name]}
                    for name in scores[model].metrics
                ]
                add("resamples", resamples, **where)
                scored += [heldout_table(piece, ids, gold, classes) for piece in chosen]
            add("comparisons", scorer.comparisons(scores), level=level)
            guesses = scorer.majority(chosen)
            add(
                "facts",
                scorer.leaderboard(scorer.resample(guesses), guesses),
                level=level,
                model=MAJORITY,
            )
        add("facts", self._statistics(labels, counts), model=CORPUS)

        schemas = DATASET_TABLES | {"resamples": RESAMPLES}
        tables = {
            name: pa.Table.from_pylist(found[name], schema) for name, schema in schemas.items()
        }
        return tables | {"heldout": pa.concat_tables(scored)}

    def _statistics(self, labels: LabelTable, counts: dict[str, int]) -> Rows:
        rows = [("document", name, value) for name, value in counts.items()]
        splits = list(labels.of_documents("split"))
        rows += [
            ("document", f"split: {name}", splits.count(name))
            for name in sorted(set(splits) - {None})
        ]
        for level in labels.levels:
            lists, classes = labels.labels(level), labels.classes
            rows += [(level, "rows", len(lists)), (level, "classes", len(classes))]
            rows += [
                (level, f"label: {name}", int(n))
                for name, n in zip(classes, indicator(lists, classes).sum(0), strict=True)
            ]
        return [
            {"level": level, "metric": name, "value": n, "ci_low": n, "ci_high": n}
            for level, name, n in rows
        ]
