"""ONNX Runtime gives what transformers gives, and torch runs what it cannot."""

import json
import pickle
import shutil

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from fewlabel.text.encoders import onnx_transformer
from fewlabel.text.encoders.architectures import known_architecture
from fewlabel.text.encoders.network import Network, open_transformer
from fewlabel.text.encoders.onnx_transformer import OnnxTransformer
from fewlabel.text.encoders.pieces import Splitter
from fewlabel.text.encoders.pretrained import read_pretrained
from fewlabel.text.encoders.torch_transformer import TorchTransformer
from support.encoders import write_json

SIZES = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "vocab_size": 50}
TEXTS = ["voab heartab voad", "lungab", ""]


def network_of(folder, int8=False):
    model = read_pretrained(folder, "it", None)
    return Network(model, Splitter(model, 128), int8, "cpu")


def encoded(network):
    return network.encode(network.splitter.split(TEXTS))


@pytest.mark.parametrize(
    "kind", ["bert", "roberta", "xlm-roberta", "camembert", "mpnet", "distilbert"]
)
def test_each_architecture_gives_the_states_that_transformers_gives(kind):
    torch.manual_seed(0)
    inner = {"hidden_dim" if kind == "distilbert" else "intermediate_size": 64}
    peer = transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(kind, **SIZES | inner)
    )
    for values in peer.eval().requires_grad_(False).parameters():
        values += 0.2 * torch.randn_like(values)
    config = json.loads(peer.config.to_json_string(use_diff=False))
    # Only the weights that it says it needs, one of them with a change to make up for.
    names = list(known_architecture(config).weight_names(config))
    weights = {name: peer.state_dict()[name].numpy().copy() for name in names}
    changed = names[-4].removesuffix(".weight")
    changes = {changed: weights[names[-4]] / 2}
    weights[names[-4]] /= 2
    # Long enough for MPNet's farthest bucket, and with the padding token among the rest.
    ids = np.random.default_rng(0).integers(50, size=(2, 150))
    expected = peer(torch.from_numpy(ids), output_hidden_states=True).hidden_states[2:]
    for calibration, tolerance in ((None, 1e-4), (ids[0], 0.2)):
        ours = open_transformer(config, weights, changes, calibration)
        assert isinstance(ours, OnnxTransformer)
        for found, wanted in zip(ours.states(ids), expected, strict=True):
            assert np.abs(found - wanted.numpy()).max() < tolerance


def test_another_architecture_runs_on_torch(encoder_folder, tmp_path):
    folder = shutil.copytree(encoder_folder, tmp_path / "encoder")
    config = json.loads((folder / "config.json").read_text())
    write_json(folder / "config.json", config | {"hidden_act": "gelu_new"})
    network = network_of(folder)
    assert isinstance(network.transformer, TorchTransformer)
    assert encoded(network) == pytest.approx(encoded(network_of(encoder_folder)), abs=1e-3)


@pytest.mark.parametrize(
    ("prefix", "kind", "tolerance"), [("bert.", torch.float32, 1e-6), ("", torch.bfloat16, 0.05)]
)
def test_weights_saved_another_way_are_read(encoder_folder, tmp_path, prefix, kind, tolerance):
    path = shutil.copytree(encoder_folder, tmp_path / "encoder") / "model.safetensors"
    save_file({prefix + name: own.to(kind) for name, own in load_file(path).items()}, path)
    expected = encoded(network_of(encoder_folder))
    assert encoded(network_of(path.parent)) == pytest.approx(expected, abs=tolerance)


def test_cpus_whose_signed_kernel_overflows_get_the_same_vectors(encoder_folder, monkeypatch):
    expected = encoded(network_of(encoder_folder, int8=True))
    monkeypatch.setattr(onnx_transformer, "signed_weights_are_exact", lambda: False)
    assert (encoded(network_of(encoder_folder, int8=True)) == expected).all()


def test_a_network_that_has_run_can_go_to_another_process(encoder_folder):
    expected = encoded(network := network_of(encoder_folder, int8=True))
    assert (encoded(pickle.loads(pickle.dumps(network))) == expected).all()
