"""The live model as a family, alone and as a stack's partner."""

import numpy as np
import pandas as pd
import pytest

import fewlabel
from fewlabel import Project, TextClassifier
from fewlabel.core.fitting import FitContext
from fewlabel.core.labels import infer_task, label_lists
from fewlabel.ingest.rows import Row
from fewlabel.models.live.family import Live
from fewlabel.models.live.learner import folds_by_order
from fewlabel.models.stack.model import Stack
from fewlabel.text.annotate.lexicon import Lexicon
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.split.memory import training_set
from support import synthetic
from support.findings import FINDINGS, reports
from support.stages import corpus_of

TEXTS, LABELS = reports(200)
DENIED, FOUND = "The aorta is tortuous. There is no nodule.", "There is a small nodule."


def screening_case():
    rows = synthetic.screening(150, 6)
    texts = [f"{row['title']}\n\n{row['abstract']}{' voab' * 100}" for row in rows]
    labels = [("include" if row["included"] == "1" else "exclude",) for row in rows]
    return texts, labels, {"criteria": "heartab heartad"}


def coding_case():
    return TEXTS, LABELS, {"classes": sorted(FINDINGS), "multi_label": True}


@pytest.mark.parametrize("encoded", [False, True])
@pytest.mark.parametrize("case", [screening_case, coding_case])
def test_the_family_and_a_projects_kept_model_agree(case, encoded, encoder_folder, tmp_path):
    texts, labels, question = case()
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "records.csv", index=False)
    with Project.create(tmp_path, tmp_path / "records.csv", **question) as project:
        project.use_encoder(encoder_folder if encoded else None)
        project.prepare()
        for number in range(40):
            project.label(str(number + 1), labels[number])
            if number % 10 == 0:
                project.next(1)
        with project.model(None) as (_, learner, examples):
            assert (examples.vectors is not None) == encoded
            expected = learner.probabilities(examples, np.arange(40, len(texts)))
            flags = learner.decide(examples, expected)

    task = infer_task(labels, examples.positive, examples.multi_label, None)
    rows = [Row("", text, labels[n] if n < 40 else None) for n, text in enumerate(texts)]
    training = training_set(rows, task, examples.seed)
    # The folds bear on the calibration of a ranking.
    training.labelled.folds = lambda count, seed: folds_by_order(40)
    family = Live(
        encoder=Encoder(folder=str(encoder_folder)) if encoded else None,
        descriptions=dict(examples.classes),
    )
    context = FitContext(training, {str(encoder_folder): encoder_folder})
    found = family.fit(context, "document").predict(corpus_of(*texts[40:]))
    columns = [task.classes.index(name) for name in examples.classes]
    assert found.probabilities[:, columns] == pytest.approx(expected, abs=2e-3)
    assert (found.labels[:, columns] == flags).all()


@pytest.mark.parametrize("model", ["live", "stack-encoder"])
@pytest.mark.parametrize("count", [0, 30])
def test_a_denied_finding_is_none_and_a_keyword_is_one(model, count, encoder_folder, tmp_path):
    keywords = {name: ["fluid"] * (name == "effusion") for name in FINDINGS}
    classifier = TextClassifier(model, encoder=encoder_folder, keywords=keywords, multi_label=True)
    classifier.fit(TEXTS[:count], LABELS[:count], TEXTS[count:]).save(tmp_path)
    texts = [DENIED, FOUND, "There is a small fluid. There is a small fracture."]
    assert classifier.predict(texts) == [[], ["nodule"], ["effusion", "fracture"]]
    assert classifier.flags([FOUND, "Zebras graze."]) == [None, "unknown words"]
    assert classifier.explain([FOUND])[0][0] == "nodule"
    assert (fewlabel.load(tmp_path).predict_proba(texts) == classifier.predict_proba(texts)).all()


def test_denied_names_count_with_one_label_a_text_too(encoder_folder):
    descriptions = {"nodule": "", "no nodule": ""}
    model = TextClassifier(descriptions=descriptions, encoder=encoder_folder).fit([], [], TEXTS)
    assert model.predict([DENIED, FOUND]).tolist() == ["no nodule", "nodule"]


def test_a_lexicons_terms_are_keywords_of_the_class_that_their_concept_names(tmp_path):
    (tmp_path / "terms.tsv").write_text("fluid\tEffusion\ncatheter\tDevice\n")
    lexicon = Lexicon(path="terms")
    rows, task = [Row("", text) for text in TEXTS], infer_task([], None, True, None, [*FINDINGS])
    context = FitContext(training_set(rows, task, 0), {"terms": tmp_path / "terms.tsv"})
    stack = Stack(concepts={"terms": lexicon}).fit(context, "document")
    found = stack.predict(corpus_of("A small fluid.", "No fluid.", "There is a catheter."))
    assert label_lists(found.labels, task.classes) == [["effusion"], [], []]


def test_parents_are_classes_that_a_text_may_have_alone(encoder_folder):
    rows = synthetic.documents(90)
    names = {"heart": "chest > heart", "lung": "chest > lung", "skin": "skin"}
    texts, labels = [row["text"] for row in rows], [names[row["label"]] for row in rows]
    parents = {"chest > heart": "chest", "chest > lung": "chest"}
    model = TextClassifier(encoder=encoder_folder, parents=parents)
    assert model.fit(texts[:30], labels[:30], texts[30:]).score(texts, labels) > 0.95
    assert model.classes_.tolist() == ["chest", *parents, "skin"]
    labels = ["chest" if label == "chest > lung" else label for label in labels]
    assert model.fit(texts[:30], labels[:30], texts[30:]).score(texts, labels) > 0.95


def test_a_stack_takes_the_partner_only_for_the_tasks_that_it_helps(encoder_folder):
    rows = synthetic.documents(90)
    texts, even = [row["text"] for row in rows], [row["label"] for row in rows]
    uneven = [label if label == "heart" or n < 6 else None for n, label in enumerate(even)]

    def fitted(labels, **parameters):
        model = {"family": "stack", "encoder": {"folder": str(encoder_folder)}, **parameters}
        return TextClassifier(model).fit(texts, labels).model_.classifiers["document"]

    assert "live" not in fitted(even).choices_
    assert "live" not in fitted(uneven, without=["live"]).choices_
    assert 0 < fitted(uneven).choices_["live"] < 1


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"model": "tfidf-svm", "keywords": {"nodule": ["lump"]}}, "reads no `keywords`"),
        ({"model": "stack", "keywords": {"nodule": "lump"}}, "a list of strings"),
    ],
)
def test_keywords_that_cannot_be_used_are_refused(parameters, message):
    with pytest.raises(fewlabel.InputError, match=message):
        TextClassifier(**parameters).fit(TEXTS, LABELS)


def test_without_an_encoder_the_live_model_reads_descriptions_as_words():
    described = {name.upper(): " ".join(words) for name, words in synthetic.TELLING.items()}
    rows = synthetic.documents(30)
    texts, labels = [row["text"] for row in rows], [row["label"].upper() for row in rows]
    model = TextClassifier({"family": "live", "encoder": None}, described).fit([], [], texts)
    assert model.score(texts, labels) == 1
