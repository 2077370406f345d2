"""Model folders: those of earlier releases open, and bad ones get a clear error."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import fewlabel
from fewlabel.core.storage.compressed import sha256
from fewlabel.models.evidence import find_evidence
from fewlabel.models.saved.folder import save_model
from support.stages import config_for, corpus_of

STORED = Path(__file__).parent / "format-1"
# Written by the first release: every family and level, on invented words with noisy labels.
UNSATURATED = json.loads((STORED / "unsaturated/expected.json").read_text())


@pytest.mark.parametrize("name", UNSATURATED["models"])
def test_a_format_1_model_predicts_the_same_on_every_level(name, request):
    config_for(name, request)  # skips if an extra is missing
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


def rewritten(change):
    """Damage that comes with the right checksum."""

    def damage(folder):
        path = folder / "model.safetensors"
        with safe_open(path, "numpy") as file:
            tree, arrays = change(file.metadata()["tree"], load_file(path))
        save_file(arrays, path, metadata={"tree": tree})
        edit_manifest(folder, sha256=sha256(path))

    return damage


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "manifest.json").unlink(), "no model folder"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "model.safetensors").unlink(), "is missing"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "checksum"),
        (lambda folder: edit_manifest(folder, format_version=99), "Upgrade fewlabel"),
        (name_a_function, "cannot be read"),
        (lambda folder: edit_manifest(folder, format_version="1"), "damaged"),
        (lambda folder: edit_manifest(folder, format_version=0), "damaged"),
        (lambda folder: edit_manifest(folder, format_version=2), "damaged"),
        (lambda folder: edit_manifest(folder, classes=["a"]), "damaged"),
        (lambda folder: (folder / "manifest.json").write_text("[1]"), "damaged"),
        (rewritten(lambda tree, arrays: (tree.replace('"biases_"', '"x"'), arrays)), "damaged"),
        (rewritten(lambda tree, arrays: (tree, {k: v[:1] for k, v in arrays.items()})), "damaged"),
    ],
)
def test_a_bad_folder_is_refused(folder, damage, message):
    damage(folder)
    with pytest.raises(fewlabel.InputError, match=message):
        fewlabel.load(folder)


def test_one_string_is_not_taken_for_a_list_of_texts(folder):
    with pytest.raises(TypeError, match="list of texts"):
        fewlabel.load(folder).predict("heartab")


def test_a_migrated_model_is_saved_in_the_current_format_for_others_to_read(folder, tmp_path):
    old, umask = fewlabel.load(folder), os.umask(0o022)
    try:
        save_model(old, tmp_path / "new")
    finally:
        os.umask(umask)
    assert {path.stat().st_mode & 0o777 for path in (tmp_path / "new").iterdir()} == {0o644}
    assert json.loads((tmp_path / "new/manifest.json").read_text())["format_version"] == 4
    assert b"Stack" not in (tmp_path / "new/model.safetensors").read_bytes()
    texts = UNSATURATED["texts"]
    assert (fewlabel.load(tmp_path / "new").predict_proba(texts) == old.predict_proba(texts)).all()


@pytest.mark.parametrize("kind", [dict, pd.DataFrame])
def test_a_table_is_read_by_the_models_text_columns_or_refused(folder, kind):
    model = fewlabel.load(folder)
    model.columns["text"] = ["title", "abstract"]
    table = kind({"n": [1, 2], "abstract": ["lungab voab", None], "title": ["Voad", "heartab"]})
    expected = model.predict_proba(["Voad\n\nlungab voab", "heartab"])
    assert (model.predict_proba(table) == expected).all()
    with pytest.raises(fewlabel.InputError, match="no column 'abstract'"):
        model.predict(kind({"title": ["heartab"]}))


@pytest.mark.parametrize("name", ["stack-encoder", "student"])
def test_a_format_3_model_predicts_the_same_also_when_saved_again(name, tmp_path):
    folder = STORED.with_name("format-3")
    expected = json.loads((folder / "expected.json").read_text())
    save_model(fewlabel.load(folder / name), tmp_path)
    for model in map(fewlabel.load, (folder / name, tmp_path)):
        found = model.predict_proba(expected["texts"])
        assert found == pytest.approx(np.array(expected[name]["probabilities"]), abs=1e-4)
        assert model.predict(expected["texts"]) == expected[name]["labels"]
        assert model.classifiers["document"].clone().keywords == {}
