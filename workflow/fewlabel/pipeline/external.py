"""External validation: score a saved model on new labelled data, as a run scores its folds."""

import time
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa

from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.errors import InputError
from fewlabel.core.settings import naming
from fewlabel.core.storage import tables
from fewlabel.evaluate.dataset import Evaluation
from fewlabel.evaluate.heldout import FitPredictions, widened
from fewlabel.evaluate.report.page import write_report
from fewlabel.evaluate.validation.dataset import Validation
from fewlabel.ingest.columns.labels import as_known
from fewlabel.ingest.dataset.assembly import Dataset, prepare
from fewlabel.ingest.dataset.documents import to_document
from fewlabel.ingest.dataset.outputs import IngestFiles, write_dataset
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile, quoted
from fewlabel.ingest.source_settings import SourceSettings
from fewlabel.ingest.userfile import read_labelled
from fewlabel.models.evidence import find_evidence
from fewlabel.models.saved.familiarity import Drift
from fewlabel.models.saved.folder import load_model
from fewlabel.models.saved.model import Model
from fewlabel.pipeline.config import Config
from fewlabel.pipeline.dataset_plan import dataset_name
from fewlabel.pipeline.directory import CONFIG
from fewlabel.pipeline.loading import load_config
from fewlabel.text.preprocess.corpus_file import write_corpus
from fewlabel.text.preprocess.tokens import tokenise
from fewlabel.text.split.labels import LabelTable
from fewlabel.text.split.sets import Protocol

TRAINED_ON = "seen in training"
_REMAP = ", or use --label-map"


def evaluate_model(
    folder: Path, file: Path, options: Mapping[str, Any], out: Path, quote_text: bool
) -> list[str]:
    """Score the model in `folder` on `file`, write `out/results`, and return the warnings.

    `options` say how to read the file, and `quote_text` whether the report may quote from it.
    """
    results, name, config = out / "results", dataset_name(file), load_config({})
    if (results / "models").exists() or (out / CONFIG).exists():
        raise InputError(
            f"{out}: holds a run, whose results would be replaced. Give another --out."
        )
    model = load_model(folder)
    dataset, settings = _read(model, file, options)
    corpus = tokenise([to_document(rows) for rows in dataset.labelled], model.english)
    flagged = {level: model.row_flags(corpus, level).astype(bool) for level in model.classifiers}
    if guessed := flagged["document"].sum():
        dataset.notes.append(
            f"{guessed} documents have no text, or few words that the model knows. They are "
            "scored, and never count as accepted."
        )
    _compare_with_training(model, dataset, corpus)
    with TemporaryDirectory() as work:
        files = IngestFiles(*(Path(work, field.name) for field in fields(IngestFiles)))
        write_dataset(dataset, settings, config.seed, files)
        write_corpus(corpus, tokens := Path(work, "tokens"))
        evaluation = _evaluation(name, model, corpus, LabelTable.read(files.labels), config)
        validation = Validation(evaluation, model.operating_points, flagged=flagged)
        inputs = _write_tables(evaluation.tables({}) | validation.tables(), results, name)
        write_report(
            inputs | {"labels": [files.labels], "tokens": [tokens], "summary": [files.summary]},
            {name: evaluation.protocol.model_dump() | {"external": True, "save": model.name}},
            {"quote_text": quote_text, "bootstrap": config.bootstrap, "repeats": 1}
            | {"parents": {name: getattr(model.classifiers["document"], "parents", {})}},
            results / "report.html",
        )
    return dataset.notes


def _evaluation(
    name: str, model: Model, corpus: Corpus, labels: LabelTable, config: Config
) -> Evaluation:
    """The model's predictions, as if from a run with one fold that tests every row."""
    protocol = Protocol(
        folds=1,
        inner_folds=0,
        seed=config.seed,
        score_on="test",
        multi_label=model.classifiers["document"].task_.multi_label,
        select_by=None,
    )
    levels = [level for level in labels.levels if level in model.classifiers]
    predictions = [_predict(model, corpus, level, labels.classes) for level in levels]
    return Evaluation(
        name, labels, predictions, [model.name], levels, protocol, config.bootstrap, model.name
    )


def _write_tables(made: dict[str, pa.Table], results: Path, name: str) -> dict[str, list[Path]]:
    """Replace those of an earlier evaluation. Returns the files, as the report takes them."""
    for earlier in results.glob("heldout/*.parquet"):
        earlier.unlink()
    del made["resamples"]
    paths = {table: results / "tables" / f"{table}.parquet" for table in made}
    paths["heldout"] = results / "heldout" / f"{name}.parquet"
    tables.write_each(made, paths)
    return {"heldout": [paths.pop("heldout")], "tables": list(paths.values())}


def _read(model: Model, file: Path, options: Mapping[str, Any]) -> tuple[Dataset, SourceSettings]:
    """The file as a dataset, with its labels spelled as the model's classes."""
    task = model.classifiers["document"].task_
    positive = None if task.positive is None else task.classes[task.positive]
    with naming("", SourceSettings.model_fields):
        settings = SourceSettings(
            **options,
            **model.cleaning.parameters(),
            descriptions=dict.fromkeys(task.classes, ""),
        )
    parsed = read_labelled(model.source(file, Columns(**options)))
    source = InputFile(file, parsed.columns, parsed.notes)
    for row in parsed.rows:
        row.labels = as_known(source, row.labels, task.classes, positive, row.place, _REMAP)
        if not task.multi_label and row.labels and row.labels[1:] and row.document is None:
            raise source.error(
                f"the row has the labels {quoted(row.labels)}, and the model gives one to a row. "
                f"Keep one{_REMAP}.",
                row.place,
            )
    parsed.columns = parsed.columns.model_copy(update={"positive": positive})
    dataset = prepare(parsed, settings, file, 1, 0)
    given = {label for rows in dataset.labelled for row in rows for label in row.labels or ()}
    if given and not given & {*task.classes}:
        raise InputError(
            f"{file}: its labels are {quoted(sorted(given))}, and the model's "
            f"{quoted(task.classes)}. Name the right column with --label, or use --label-map."
        )
    if absent := [name for name in task.classes if name not in given]:
        dataset.notes.append(
            f"No row has the label {quoted(absent)}. Scores that rest on such rows are not "
            "defined, and are given as 0 in the leaderboard."
        )
    if dataset.blank:
        dataset.notes.append(f"{len(dataset.blank)} rows have no label, and are not scored.")
        dataset.blank = []
    return dataset, settings


def _compare_with_training(model: Model, dataset: Dataset, corpus: Corpus) -> None:
    """Warn of text that is unlike the training text. Rows seen in training become a subgroup."""
    if model.familiarity is None:
        dataset.notes.append(
            "This model is of an older format, and cannot tell which rows it was trained on."
        )
        return
    (drift := Drift(model.familiarity)).add(corpus)
    dataset.notes += drift.notes()
    seen = model.familiarity.trained_on(corpus.texts) & corpus.has_words("document")
    if seen.any():
        dataset.notes.append(
            f"The model was trained on {seen.sum()} of these {len(seen)} documents (first: id "
            f"{dataset.labelled[int(seen.argmax())][0].id}), which flatters its scores."
        )
        if not seen.all():
            dataset.notes[-1] += f" The subgroup `{TRAINED_ON}: no` has the scores of the rest."
        dataset.strata.values[TRAINED_ON] = np.where(seen, "yes", "no").tolist()


def _predict(model: Model, corpus: Corpus, level: Level, classes: list[str]) -> FitPredictions:
    start, classifier = time.process_time(), model.classifiers[level]
    prediction = classifier.predict(corpus)
    fit = {
        "model": model.name,
        "level": level,
        "n_train": 0 if model.familiarity is None else len(model.familiarity.digests_),
        "seconds": time.process_time() - start,
        "dev_score": classifier.dev_score_,
    } | {"fold": 0, "repeat": 0, "k": None, "lacks_encoder": False, "choices": {}, "facts": {}}
    evidence = pa.array(find_evidence(classifier, corpus, prediction), tables.STRINGS)
    prediction = widened(prediction, model.classes_, classes)
    return FitPredictions(fit, np.arange(corpus.size(level), dtype=np.int32), prediction, evidence)
