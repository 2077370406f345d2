"""The end of a run: its predictions return to the project, which exports the files for review."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from fewlabel.core.storage import tables
from fewlabel.evaluate.selected import HeldOut
from fewlabel.evaluate.validation.settings import ReviewSettings
from fewlabel.evaluate.validation.shift import MAX_SIDE, Shift, measure_shift
from fewlabel.evaluate.validation.unlabelled import Records
from fewlabel.ingest.dataset.candidates import candidate_rows
from fewlabel.ingest.dataset.snapshot import Snapshot
from fewlabel.ingest.duplicates.identity import text_digest
from fewlabel.ingest.rows import Columns, ParsedRows
from fewlabel.project.counts import count
from fewlabel.project.files.run_input import RunInput, import_input
from fewlabel.project.files.sheets import Sheets
from fewlabel.project.files.sources import FileImport
from fewlabel.project.methods.suggestions import Suggestions
from fewlabel.project.migration import open_state
from fewlabel.project.opened import OpenProject
from fewlabel.project.predictions import Predicted, RunPredictions, predictions_path
from fewlabel.project.questions import Question
from fewlabel.project.state import new_state
from fewlabel.project.threshold import Promise, choose_threshold


@dataclass
class Review:
    """One dataset's files for review. `out` has their paths, by names such as `ranked_xlsx`."""

    store: Path
    snapshot: Path
    is_project: bool
    # The question's name, if the dataset is a project. None is its first.
    question: str | None
    encoder: dict[str, Any] | Literal[False]
    records: Records
    held: HeldOut
    settings: ReviewSettings
    seed: int
    out: Mapping[str, Path]

    def write(self) -> list[str]:
        """Write all files, and return what the user should be told."""
        predicted = self.records.predict()
        counts = Counter(label for labels in predicted.labels for label in labels)
        self.out["predicted"].write_text(json.dumps(counts))
        texts = self.records.column("text")
        run = self._predictions(
            texts, predicted.labels, predicted.probabilities, predicted.evidence
        )
        with self._project(run) as (project, question):
            if texts:
                project.vectors.encode()
            sheets, threshold = Sheets(project, question, run, set(texts)), None
            if question.screens and texts:
                threshold = choose_threshold(project, question, self.settings.targets())
            elif question.screens:
                (threshold,) = self.records.model.operating_points["document"].by_label.values()
            ranked = [*self._both("ranked"), self.out["ranked_ris"]]
            to_read, notes = sheets.ranked(threshold.value if threshold else None, ranked)
            sheets.label_next(self.settings.label_next, self._both("label_next"))
            sheets.audit(self.settings.audit, self._both("audit"))
            sheets.doubtful_labels(self._both("doubtful_labels"))
            figures = {}
            if threshold is not None:
                with project.reading() as state:
                    figures = Promise(
                        threshold, to_read, self._shift(), count(state, question)
                    ).figures()
        self.out["screening"].write_text(json.dumps(figures, indent=1) + "\n")
        return notes + (figures.get("warnings", []) if texts else [])

    def _both(self, name: str) -> list[Path]:
        return [self.out[f"{name}_parquet"], self.out[f"{name}_xlsx"]]

    def _predictions(
        self,
        texts: list[str],
        labels: list[list[str]],
        probabilities: np.ndarray,
        evidence: list[list[str]],
    ) -> RunPredictions:
        """The final model's for the unlabelled texts, and the folds' for the labelled ones."""
        model, held = self.records.model, self.held
        by_class = dict(zip(held.task.classes, held.probabilities.T, strict=True))
        unseen = np.zeros(len(held.texts))
        of_held = np.column_stack([by_class.get(name, unseen) for name in model.classes_]).tolist()
        said = (held.table[name].to_pylist() for name in ("labels", "evidence"))
        both = [
            zip(texts, map(Predicted, labels, probabilities.tolist(), evidence), strict=True),
            zip(held.texts, map(Predicted, next(said), of_held, next(said)), strict=True),
        ]
        by_text = {text_digest(text): found for pairs in both for text, found in pairs}
        moment = tables.read_header(self.snapshot)["moment"]
        return RunPredictions(model.name, list(model.classes_), moment, by_text)

    @contextmanager
    def _project(self, run: RunPredictions) -> Iterator[tuple[OpenProject, Question]]:
        """The project, with the predictions. If records stream past it, a copy with them."""
        missing = set(self.records.table["file"].to_pylist())
        if self.store.exists():
            with self._opened(self.store, run) as (project, question):
                with project.reading() as state:
                    missing -= {entry.name for entry in state.imports}
                missing.discard(self.snapshot.name)
                if not missing:
                    yield project, question
                    return
        with tempfile.TemporaryDirectory(dir=self.snapshot.parent) as folder:
            copy = Path(folder, self.store.name)
            self._write_copy(copy, missing)
            with self._opened(copy, run) as opened:
                yield opened

    def _write_copy(self, copy: Path, missing: set[str]) -> None:
        """A store with what the project has, and with the records of the files that it lacks."""
        if self.store.exists():
            with closing(open_state(self.store)) as state:
                state.store.copy_to(copy)
        else:
            with new_state(copy) as state:
                state.store.set(encoder=self.encoder, mark="0" * 8)
                whole = Snapshot.read(self.snapshot)
                import_input(state, "", whole, [(self.snapshot, whole)], [])
        with closing(open_state(copy)) as state, state.changing():
            known = set(state.records.texts)
            for file, rows in candidate_rows(self.records.table).items():
                if file in missing and (new := [row for row in rows if row.text not in known]):
                    FileImport(state, Path(file), ParsedRows(new, Columns()), sha256="").run()

    @contextmanager
    def _opened(self, store: Path, run: RunPredictions) -> Iterator[tuple[OpenProject, Question]]:
        with Suggestions(store.absolute()) as project:
            with project.reading() as state:
                question = (
                    state.question(self.question)
                    if self.is_project
                    else RunInput.of(state).question_in(state)
                )
                run.write(predictions_path(project.work, state, question))
            yield project, question

    def _shift(self) -> Shift | None:
        some = np.random.default_rng(self.seed).permutation(len(self.records))[:MAX_SIDE]
        return measure_shift(
            zip(self.held.texts, self.held.groups, strict=True),
            zip(self.records.corpus(some).texts, self.records.groups(some), strict=True),
            self.seed,
        )
