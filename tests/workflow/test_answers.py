"""A run on a project that has a language model's answers."""

import html
import json
import re

import pyarrow.parquet as pq
import pytest

import fewlabel
from fewlabel.core.fitting import FitContext
from fewlabel.core.labels import infer_task
from fewlabel.ingest.dataset.answers import ModelAnswers, read_answers
from fewlabel.ingest.dataset.assembly import DatasetFiles, read_dataset
from fewlabel.ingest.dataset.snapshot import Snapshot
from fewlabel.ingest.duplicates.identity import text_digest
from fewlabel.ingest.reader import ProjectReader
from fewlabel.ingest.rows import Columns, Row
from fewlabel.ingest.source_settings import SourceSettings
from fewlabel.models.answers.taught import with_answers
from fewlabel.models.live.family import Live
from fewlabel.text.split.memory import training_set
from support import synthetic
from support.in_process import QUICK, run_fewlabel
from support.language_model import Server
from support.stages import corpus_of

# For each class, a word that only unlabelled texts have.
LATE = {"heart": "angina", "lung": "wheeze", "skin": "eczema"}
ROWS = [
    row | {"text": f"{row['text']} {LATE[row['label']] * (at >= 30)}".strip()}
    for at, row in enumerate(synthetic.documents(210))
]


def test_the_saved_model_learns_from_answers_and_the_reports_say_how(tmp_path):
    given = [row | {"label": row["label"] * (at < 30)} for at, row in enumerate(ROWS)]
    truth, out = {row["text"]: row["label"] for row in ROWS}, tmp_path / "out"
    path = synthetic.save(given, tmp_path / "texts.csv")
    made = fewlabel.Project.create(out, path, encoder=False)
    with made as project, Server(lambda text, _: truth[text]) as server:
        project.ask(server.url, "small", prompt="Name the <b>organ</b>.")
    run_fewlabel("run", "--out", "out", "--models", "stack", *QUICK, cwd=tmp_path, status=0)

    (folder,) = (out / "results/models").iterdir()
    assert fewlabel.load(folder).predict(LATE.values()) == [[name] for name in LATE]
    assert json.loads((folder / "manifest.json").read_text())["choices"]["document"]["answers"]
    # The jobs that fit get no labelled text's answer, and the prompt's examples are not scored.
    data = out / "work/datasets" / folder.name
    answered = read_answers(data / "answers.parquet")["small"].keys()
    assert answered == {text_digest(row["text"]) for row in ROWS[30:]}
    labels = pq.read_table(data / "labels.parquet").to_pylist()
    assert [row["id"] for row in labels if not row["scored"]] == ["d0", "d1", "d2"]

    card = (folder / "README.md").read_text()
    report = html.unescape(next((out / "results").rglob("report.html")).read_text())
    for text in (card, report):
        assert re.search(r"model small was asked about 207 records on \d{4}-.*version 1", text)
        assert "On 27 records that came labelled" in text
        assert "were not scored: 3." in text
    assert r"> Name the \<b\>organ\</b\>." in card
    assert not any(row["text"] in card for row in ROWS)


@pytest.mark.parametrize("answers", ["random", "wrong"])
def test_useless_answers_leave_the_model_as_it_was(answers):
    names = synthetic.CLASSES
    rows = [Row("", r["text"], (r["label"],) if at < 30 else None) for at, r in enumerate(ROWS)]
    training = training_set(rows, infer_task([(n,) for n in names], None, False, None), seed=0)
    shifts = [at // 3 if answers == "random" else 1 for at in range(len(ROWS))]
    labels = [[names[(at + shift) % 3]] for at, shift in enumerate(shifts)]
    training.answers = {"m": dict(zip((text_digest(r["text"]) for r in ROWS), labels, strict=True))}
    model, corpus = Live(encoder=None), corpus_of(*LATE.values(), ROWS[0]["text"])
    alone, taught = (
        one.clone().fit(FitContext(training), "document").predict(corpus).probabilities
        for one in (model, with_answers(model, training))
    )
    assert (alone == taught).all()


@pytest.mark.parametrize(("labelled", "used"), [(30, True), (12, False)])
def test_no_scored_label_is_in_the_group_of_an_example(tmp_path, labelled, used):
    rows = [
        Row(row["id"], row["text"], (row["label"],), group=str(at // 2))
        for at, row in enumerate(ROWS[:labelled])
    ]
    answers = ModelAnswers("m", "", {}, [text_digest(rows[at].text) for at in (0, 5)])
    Snapshot(rows, Columns(group="g"), answers=[answers]).write(path := tmp_path / "snapshot")
    dataset = read_dataset(ProjectReader(), SourceSettings(), DatasetFiles([path], (), path), 2, 0)
    unscored = [at for at, scored in enumerate(dataset.scored()) if not scored]
    assert (unscored, bool(dataset.answers)) == ([0, 1, 4, 5] * used, used)
