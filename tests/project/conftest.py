import pytest

from fewlabel import Project
from support import synthetic


@pytest.fixture
def records():
    return synthetic.screening(120, 10)


@pytest.fixture
def screening(records, tmp_path):
    """A project without labels, and each record's right ones."""
    path = synthetic.save([row | {"included": ""} for row in records], tmp_path / "search.csv")
    truth = {row["doi"]: ["include" if row["included"] == "1" else "exclude"] for row in records}
    with Project.create(tmp_path / "project", path, criteria="", encoder=False) as project:
        yield project, truth
