"""A model with files missing is completed, refused or warned of, and never read in silence."""

import shutil

import pytest

from fewlabel import InputError
from fewlabel.text.encoders import hub
from fewlabel.text.encoders.pretrained import read_pretrained

COMMIT = "1" * 40


@pytest.fixture
def cached(encoder_folder, tmp_path, no_hub):
    """The tiny encoder, as the hub's cache holds a model."""
    model = tmp_path / "hub/models--some--model"
    (model / "refs").mkdir(parents=True)
    (model / "refs/main").write_text(COMMIT)
    return shutil.copytree(encoder_folder, model / "snapshots" / COMMIT)


@pytest.mark.parametrize(
    "lacking",
    ["tokenizer.json", "modules.json", "sentence_bert_config.json", "1_Pooling/config.json"],
)
def test_the_rest_of_a_cached_model_is_downloaded(cached, encoder_folder, monkeypatch, lacking):
    downloads = []

    def snapshot(name, local_files_only, **options):
        if not local_files_only:
            downloads.append(shutil.copytree(encoder_folder, cached, dirs_exist_ok=True))
        return cached

    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot)
    (cached / lacking).unlink()
    for _ in range(2):
        assert (hub.download("some/model", None) / lacking).is_file()
    assert len(downloads) == 1


def test_without_a_network_or_a_vocabulary_it_is_refused(cached):
    assert hub.download("some/model", None) == cached
    (cached / "tokenizer.json").unlink()
    with pytest.raises(hub.UnavailableError, match="only some of its files"):
        hub.download("some/model", None)
    with pytest.raises(InputError, match="no word could be read"):
        read_pretrained(cached, "it", None)


def test_missing_configs_are_told(cached, caplog):
    read_pretrained(cached, "it", None)
    assert not caplog.text
    (cached / "sentence_bert_config.json").unlink()
    read_pretrained(cached, "it", None)
    assert "has no sentence_bert_config.json" in caplog.text
    (cached / "1_Pooling/config.json").unlink()
    with pytest.raises(InputError, match=r"lacks 1_Pooling/config\.json"):
        read_pretrained(cached, "it", None)
    (cached / "modules.json").unlink()
    read_pretrained(cached, "it", None)
    assert "has no modules.json" in caplog.text


def test_a_copy_of_a_default_encoder_keeps_its_prompt(encoder_folder, monkeypatch):
    plain = read_pretrained(encoder_folder, "it", None)
    pinned = hub.Pinned(COMMIT, "mit", "query: ", hub.fingerprint(plain.weights))
    monkeypatch.setitem(hub.PINNED, "some/model", pinned)
    prompts = [read_pretrained(encoder_folder, "it", given).prompt for given in (None, "")]
    assert [plain.prompt, *prompts] == ["", "query: ", ""]


def test_e5_as_a_folder_keeps_its_prompt(request):
    request.getfixturevalue("hub")
    folder = hub.download(hub.ENGLISH, hub.PINNED[hub.ENGLISH].revision)
    assert read_pretrained(folder, "it", None).prompt == "query: "
