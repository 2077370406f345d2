"""The files under `review/<dataset>/`."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fewlabel.core.storage import tables
from fewlabel.evaluate.selected import HeldOut
from fewlabel.evaluate.validation.shift import MAX_SIDE, measure_shift
from fewlabel.evaluate.validation.unlabelled import Records
from fewlabel.ingest.reviewed import DRAW, FOUND, LABEL, POOL, RECORD, Audit
from fewlabel.ingest.writers.ris import write_ris
from fewlabel.ingest.writers.tables import write_table
from fewlabel.review import screening, suggest
from fewlabel.review.settings import ReviewSettings

# Doubtful labels are those that the model contradicts or, if they are fewer, this share.
DOUBTFUL_SHARE = 0.05
NO_TEXT, READ, SKIP = "no text: check by hand", "read", "below the threshold"


@dataclass
class Review:
    """Writes the files. `out` has their paths, by names such as `ranked_xlsx`."""

    records: Records
    held: HeldOut
    summary: dict[str, Any]
    settings: ReviewSettings
    seed: int
    out: Mapping[str, Path]

    def write(self) -> list[str]:
        """Write all files, and return what the user should be told."""
        self.predictions, self.notes = self.records.predict(), list[str]()
        self.classifier = self.records.model.classifiers["document"]
        self.unseen = np.array(
            [labels is None for labels in self.records.column("labelled_as")], bool
        )
        found = self._ranked()
        self._label_next()
        self._audit()
        self._doubtful_labels()
        self.out["screening"].write_text(json.dumps(found, indent=1) + "\n")
        counts = Counter(label for labels in self.predictions.labels for label in labels)
        self.out["predicted"].write_text(json.dumps(counts))
        return self.notes + (found.get("warnings", []) if len(self.records) else [])

    def _both(self, name: str) -> list[Path]:
        return [self.out[f"{name}_parquet"], self.out[f"{name}_xlsx"]]

    def _prediction_columns(self, places: np.ndarray) -> dict[str, pa.Array]:
        task, predictions = self.classifier.task_, self.predictions
        shown = range(len(task.classes)) if task.positive is None else [task.positive]
        columns = {"rank": pa.array(np.arange(1, len(places) + 1))}
        if task.positive is None:
            columns["labels"] = pa.array(
                [predictions.labels[index] for index in places], tables.STRINGS
            )
        for index in shown:
            columns[f"p_{task.classes[index]}"] = pa.array(predictions.probabilities[places, index])
        evidence = pa.array([predictions.evidence[index] for index in places], tables.STRINGS)
        return columns | {"evidence": evidence}

    def _ranked(self) -> dict[str, Any]:
        positive, probabilities = self.classifier.task_.positive, self.predictions.probabilities
        scores = probabilities.max(1) if positive is None else probabilities[:, positive]
        found, advice = {}, np.full(len(scores), None, object)
        if positive is not None and self.held.task.positive is not None:
            found = self._screening(scores)
            if (threshold := found["threshold"]["value"]) is not None:
                advice[:] = np.where(scores >= threshold, READ, SKIP)
        advice[~self.predictions.usable] = NO_TEXT
        twins = zip(*map(self.records.column, ("duplicate_of", "labelled_as")), strict=True)
        flags = [
            twin and f"duplicate of {twin}" + (f", labelled {';'.join(labels)}" if labels else "")
            for twin, labels in twins
        ]
        order = np.argsort(-scores, kind="stable")
        columns = self._prediction_columns(order) | {
            "advice": pa.array(advice[order], pa.string()),
            "flag": pa.array([flags[index] for index in order], pa.string()),
        }
        self.notes += self.records.write(order, columns, self._both("ranked"))
        keys = self.records.column("key")

        def remarks(rank: int, record: int) -> list[str]:
            about = [f"probability {scores[record]:.3f}", advice[record], flags[record]]
            return [
                ", ".join([f"fewlabel rank {rank}", *filter(None, about)]),
                f"{RECORD}: {keys[record]}",
            ]

        notes = (remarks(rank, record) for rank, record in enumerate(order, 1))
        self.notes += write_ris(self.records.originals(order), notes, self.out["ranked_ris"])
        return found

    def _screening(self, scores: np.ndarray) -> dict[str, Any]:
        (threshold,) = self.records.model.operating_points["document"].by_label.values()
        to_read = ~self.predictions.usable | (scores >= (threshold.value or 0))
        some = np.random.default_rng(self.seed).permutation(len(scores))[:MAX_SIDE]
        shift = measure_shift(
            zip(self.held.texts, self.held.groups, strict=True),
            zip(self.records.corpus(some).texts, self.records.groups(some), strict=True),
            self.seed,
        )
        audit = self.summary["audit"] and Audit(**self.summary["audit"])
        return screening.findings(threshold, to_read, shift, audit, self._positives())

    def _positives(self) -> int:
        found: int = self.summary["documents_by_label"].get(self.summary["columns"]["positive"], 0)
        return found

    def _label_next(self) -> None:
        uncertain = suggest.uncertainty(self.classifier.calibrator_, self.predictions.probabilities)
        first = np.array([twin is None for twin in self.records.column("duplicate_of")], bool)
        uncertain[~(first & self.predictions.usable)] = -1
        places = suggest.label_next(uncertain, self.records.corpus, self.settings.label_next)
        columns = self._prediction_columns(places) | {"uncertainty": pa.array(uncertain[places])}
        self.records.write(places, columns, self._both("label_next"))

    def _audit(self) -> None:
        """A random sample, without the model's verdicts, which would sway whoever labels it."""
        places = np.random.default_rng(self.seed).permutation(np.flatnonzero(self.unseen))
        places = places[: self.settings.audit]
        columns = {
            DRAW: np.arange(1, len(places) + 1),
            POOL: np.full(len(places), self.records.offered - (~self.unseen).sum()),
            FOUND: np.full(len(places), self._positives()),
        }
        arrays = {name: pa.array(values) for name, values in columns.items()}
        self.records.write(places, arrays, self._both("audit"))

    def _doubtful_labels(self) -> None:
        held = self.held
        doubt = suggest.doubt(held.gold, held.probabilities, held.task.multi_label)
        size = max(int((doubt > 0.5).sum()), int(np.ceil(DOUBTFUL_SHARE * len(doubt))))
        order = np.argsort(-doubt, kind="stable")[:size]
        table = held.table.take(order)
        columns = {
            LABEL: pa.nulls(len(order), pa.string()),
            "id": table["id"],
            "gold": table["gold"],
            "labels": table["labels"],
            "doubt": doubt[order],
            "text": pa.array([held.texts[index] for index in order], pa.string()),
            "evidence": table["evidence"],
            RECORD: pa.array([held.keys[index] for index in order], pa.string()),
        }
        table = pa.table(columns)
        for path in self._both("doubtful_labels"):
            write_table(table.to_batches(), table.schema, path, self.records.choices)
