"""Encoders run as their config says, and as transformers would run them."""

import json
import shutil
import sqlite3

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import save_file

from fewlabel import InputError
from fewlabel.ingest.dataset.documents import Document
from fewlabel.text.encoders import cache, hub
from fewlabel.text.encoders.descriptions import describe_classes
from fewlabel.text.encoders.effort import schedule
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.encoders.network import Network
from fewlabel.text.preprocess.language import is_english
from fewlabel.text.preprocess.tokens import tokenise
from fewlabel.text.vectors.words import unit_rows
from support import synthetic
from support.encoders import write_json

TEXTS = [row["text"] for row in synthetic.documents(30)] + ["", "voab"]


@pytest.fixture
def folder(encoder_folder, tmp_path):
    return shutil.copytree(encoder_folder, tmp_path / "encoder")


def load(folder, **parameters):
    return Encoder(folder="given", **parameters).load(True, {"given": folder})


def states_of(folder, text):
    """The slow, obvious way."""
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    with torch.no_grad():
        return transformers.AutoModel.from_pretrained(folder)(**inputs).last_hidden_state[0].numpy()


@pytest.mark.parametrize(
    ("pooling", "expected"),
    [
        ({"pooling_mode_mean_tokens": True}, lambda states: states.mean(0)),
        ({"pooling_mode": "lasttoken"}, lambda states: states[-1]),
        ({"pooling_mode": "mean", "include_prompt": False}, lambda states: states[3:].mean(0)),
        (
            {"pooling_mode_max_tokens": True, "pooling_mode_cls_token": True},
            lambda states: np.append(states[0], states.max(0)),
        ),
    ],
)
def test_pooling_and_prompt_follow_the_config(folder, pooling, expected):
    write_json(folder / "1_Pooling/config.json", pooling)
    prompts = {"prompts": {"ask": "query: ", "other": "voab "}, "default_prompt_name": "ask"}
    write_json(folder / "config_sentence_transformers.json", prompts)
    encoder = load(folder, precision="float32")
    found = encoder.vectors(TEXTS[:1])[0, : encoder.widths[0]]
    assert found == pytest.approx(expected(states_of(folder, f"query: {TEXTS[0]}")), abs=3e-3)


def test_a_dense_module_is_applied(folder):
    modules = json.loads((folder / "modules.json").read_text())
    dense = {"path": "2_Dense", "type": "sentence_transformers.models.Dense"}
    write_json(folder / "modules.json", [*modules, dense])
    write_json(folder / "2_Dense/config.json", {"activation_function": "torch.nn.Tanh"})
    weight = torch.randn(5, 32) / 5
    save_file({"linear.weight": weight}, folder / "2_Dense/model.safetensors")
    encoder = load(folder, precision="float32")
    expected = np.tanh(weight.numpy() @ states_of(folder, TEXTS[0]).mean(0))
    assert encoder.vectors(TEXTS[:1])[0, : encoder.widths[0]] == pytest.approx(expected, abs=5e-3)


def test_a_long_text_is_read_whole_in_pieces_of_the_models_length(folder):
    encoder = load(folder, precision="float32")
    halves = ["voab voad " * 15, "heartab voag " * 15]
    assert encoder.splitter.split(["".join(halves)]).lengths.tolist() == [32, 32]
    whole, *pieces = encoder.vectors(["".join(halves), *halves])
    assert whole == pytest.approx(np.mean(pieces, 0), abs=1e-5)


def test_8_bits_are_near_float32_and_the_same_in_any_batch(folder):
    encoder = load(folder)
    exact, quick = (
        Network(encoder.model_, encoder.splitter, int8, "cpu") for int8 in (False, True)
    )
    together = quick.encode(encoder.splitter.split(TEXTS))
    alone = np.vstack([quick.encode(encoder.splitter.split([text])) for text in TEXTS])
    assert np.abs(together - alone).max() < 1e-6
    reference = exact.encode(encoder.splitter.split(TEXTS))
    mine, theirs = (unit_rows(side - reference.mean(0)) for side in (together, reference))
    assert (mine * theirs).sum(1).min() > 0.999
    assert (together != reference).any()


def test_each_distinct_text_is_encoded_once_and_the_cache_is_bounded(folder, monkeypatch, tmp_path):
    monkeypatch.setenv("FEWLABEL_CACHE", str(tmp_path))
    counts, encode = [], Network.encode
    monkeypatch.setattr(
        Network,
        "encode",
        lambda self, pieces: counts.append(len(pieces.ids)) or encode(self, pieces),
    )
    first = load(folder).vectors(TEXTS[:3] * 2)
    moved = shutil.move(folder, tmp_path / "elsewhere")
    assert (load(moved).vectors(TEXTS[:4])[:3] == first[:3]).all()
    monkeypatch.setattr(cache, "MAX_VECTORS", 2)
    load(moved, prompt="query: ").vectors(TEXTS[:2])
    assert counts == [3, 1, 2]
    path = tmp_path / "vectors/vectors.sqlite"
    assert sqlite3.connect(path).execute("SELECT count(*) FROM vectors").fetchone() == (2,)
    path.write_bytes(b"damaged" * 100)
    assert (load(moved).vectors(TEXTS[:3]) == first[:3]).all()


def ask_for_code(folder):
    config = json.loads((folder / "config.json").read_text())
    write_json(folder / "config.json", config | {"auto_map": {"AutoModel": "mine.Model"}})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (ask_for_code, "would run its own code"),
        (lambda f: write_json(f / "modules.json", [{"path": "", "type": "a.B"}]), "its own code"),
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "can run code"),
        (lambda f: (f / "config.json").unlink(), "has no config.json"),
        (lambda f: (f / "model.safetensors").write_bytes(b"cut"), "cannot be read as an encoder"),
        (lambda f: save_file({"a": torch.ones(1)}, f / "model.safetensors"), "weights lack"),
    ],
)
def test_a_bad_folder_is_refused(folder, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message):
        load(folder)


def test_a_name_that_cannot_be_had_is_an_error(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=r"nobody/nothing: .*--encoder"):
        Encoder(name="nobody/nothing").load(True, {})
    with pytest.raises(InputError, match="no such folder"):
        hub.encoder_settings("./gone")


def test_only_names_that_mean_something_describe_a_class():
    names = ["0", "yes", "class_3", "B", "adverse_event", "sci.Med", "cardLinking", "心臓", "1"]
    described = ["", "", "", "", "adverse event", "sci.Med", "card Linking", "心臓", "A trial"]
    assert describe_classes(names, {"1": "A trial"}) == described


def test_fine_tuning_stays_within_its_budget():
    assert schedule("quick", np.full(200, 15)) is None
    assert schedule("normal", np.full(200, 300)) is None
    for effort, budget, rows in (("normal", 40_000, 200), ("thorough", 1_500_000, 10**6)):
        plan = schedule(effort, np.full(rows, 15))
        assert 0 < plan.folds * plan.tokens <= budget


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Heart size normal. No pleural effusion. Lungs clear.", True),
        ("TNF-α and IL-1β rose in the Müller glia of mice that were fed.", True),
        ("Die Regierung hat am Montag ein Gesetz beschlossen, das nicht gilt.", False),
        ("El paciente no tiene fiebre ni dolor en la espalda.", False),
        ("患者は発熱していない。", False),
    ],
)
def test_the_language_is_told(text, english):
    assert is_english([text] * 20) == english


def test_other_languages_keep_their_words_and_their_ordinals():
    corpus = tokenise([Document("Er will am 3. Mai z. B. Wien sehen. Also gut.")], english=False)
    assert corpus.row_texts("sentence") == ["Er will am 3. Mai z. B. Wien sehen.", "Also gut."]
    assert {corpus.words.forms[form] for form in np.flatnonzero(corpus.words.stop)} == {"."}
