import functools
import gc
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from support.encoders import tiny_encoder

# Before anything reads them: no test reaches a model hub unless `FEWLABEL_TEST_HUB` allows it, and
# none touches the user's cache.
os.environ.setdefault("HF_HUB_OFFLINE", "0" if os.environ.get("FEWLABEL_TEST_HUB") else "1")
_CACHE = tempfile.TemporaryDirectory(prefix="fewlabel-test-cache-")
os.environ["FEWLABEL_CACHE"] = _CACHE.name

# A shell has its background jobs ignore Ctrl-C, which some tests press.
signal.signal(signal.SIGINT, signal.default_int_handler)

gc.set_threshold(10_000)  # as in a job

pytest_plugins = ["support.example"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mirror():
    """The folder of real data."""
    if not os.environ.get("FEWLABEL_MIRROR"):
        pytest.skip("needs real data, and FEWLABEL_MIRROR is not set")
    return Path(os.environ["FEWLABEL_MIRROR"])


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """As in a job, so that results do not depend on the machine."""
    os.environ["OMP_NUM_THREADS"] = "1"
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def spacy(mirror):
    """The handcrafted model needs spaCy's environment, and WordNet."""
    if not os.environ.get("FEWLABEL_SPACY_PYTHON"):
        pytest.skip("needs spaCy, and FEWLABEL_SPACY_PYTHON is not set")
    from fewlabel.text.annotate import wordnet_reader

    with pytest.MonkeyPatch.context() as patch:  # it takes many seconds to read
        patch.setattr(wordnet_reader, "open_wordnet", functools.cache(wordnet_reader.open_wordnet))
        yield


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("tiny-encoder"))


@pytest.fixture(scope="session")
def hub():
    """The default encoders may be downloaded."""
    if not os.environ.get("FEWLABEL_TEST_HUB"):
        pytest.skip("needs the model hub, and FEWLABEL_TEST_HUB is not set")


@pytest.fixture
def no_hub(tmp_path, monkeypatch):
    """No network and no model in the cache: in this process, and as variables for another."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    return {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
    }


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)
