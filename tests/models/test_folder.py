"""Model folders: those of earlier releases open, and bad ones get a clear error."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import fewlabel
from fewlabel.fetch.locate import sha256
from fewlabel.train.evidence import find_evidence
from support.stages import corpus_of

STORED = Path(__file__).parent / "format-1"
# Written by the first release: every family and level, on invented words with noisy labels.
UNSATURATED = json.loads((STORED / "unsaturated/expected.json").read_text())


@pytest.mark.parametrize("name", UNSATURATED["models"])
def test_a_format_1_model_predicts_the_same_on_every_level(name, request):
    if name == "handcrafted":
        request.getfixturevalue("spacy")
    elif name == "fasttext" or "encoder" in name:
        pytest.importorskip("fasttext" if name == "fasttext" else "transformers")
    model, corpus = fewlabel.load(STORED / "unsaturated" / name), corpus_of(*UNSATURATED["texts"])
    assert set(model.classifiers) == set(UNSATURATED["models"][name])
    for level, expected in UNSATURATED["models"][name].items():
        found = model.classify(corpus, level)
        assert found.probabilities == pytest.approx(np.array(expected["probabilities"]), abs=1e-6)
        assert found.labels.tolist() == expected["labels"]
        assert len(find_evidence(model.classifiers[level], corpus, found)) == corpus.size(level)


@pytest.mark.parametrize("name", ["multilevel", "nbow-gm", "stack", "tfidf-svm"])
def test_a_stored_model_predicts_what_it_did(name):
    folder = STORED / name
    expected, model = json.loads((STORED / "expected.json").read_text()), fewlabel.load(folder)
    assert model.classes_ == ["heart", "lung", "skin"]
    found = model.predict_proba(expected["texts"])
    assert found == pytest.approx(np.array(expected[folder.name]), abs=1e-3)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED / "stack", tmp_path / "model")


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def name_a_function(folder):
    tree = json.dumps({"class": "os.system", "state": {}})
    save_file({}, folder / "model.safetensors", metadata={"tree": tree})
    edit_manifest(folder, sha256=sha256(folder / "model.safetensors"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "manifest.json").unlink(), "no model folder"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "model.safetensors").unlink(), "is missing"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "checksum"),
        (lambda folder: edit_manifest(folder, format_version=99), "Upgrade fewlabel"),
        (name_a_function, "cannot be read"),
    ],
)
def test_a_bad_folder_is_refused(folder, damage, message):
    damage(folder)
    with pytest.raises(fewlabel.InputError, match=message):
        fewlabel.load(folder)


def test_one_string_is_not_taken_for_a_list_of_texts(folder):
    with pytest.raises(TypeError, match="list of texts"):
        fewlabel.load(folder).predict("heartab")
