import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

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
