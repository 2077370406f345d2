import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mirror():
    """The folder of real data."""
    if not os.environ.get("FEWLABEL_MIRROR"):
        pytest.skip("needs real data, and FEWLABEL_MIRROR is not set")
    return Path(os.environ["FEWLABEL_MIRROR"])
