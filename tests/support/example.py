"""One run of the bundled example, shared by all tests that need it."""

import hashlib
import shutil
import tempfile
from pathlib import Path

import pytest

from support.commands import run
from support.stages import ROOT

BUNDLED = ["Snakefile", "config.yaml", "workflow", "resources", "envs"]


@pytest.fixture(scope="session")
def example():
    """A folder with `clone`, a copy of the workflow, and `run`, where `make example` ran.

    It is kept while the workflow is unchanged, so `make test-slow` need not run it again.
    """
    files = [own for name in BUNDLED for own in [ROOT / name, *sorted((ROOT / name).rglob("*"))]]
    content = [
        own.read_bytes() for own in files if own.is_file() and "__pycache__" not in own.parts
    ]
    digest = hashlib.sha256(b"".join([bytes(ROOT), *content])).hexdigest()[:12]
    folder = Path(tempfile.gettempdir(), f"fewlabel-example-{digest}")
    if not (folder / "output.txt").exists():
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "clone").mkdir(parents=True)
        for name in BUNDLED:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy2)(
                ROOT / name, folder / "clone" / name
            )
        (folder / "run").mkdir()
        command = ["fewlabel", "run", "--config", folder / "clone/config.yaml", "--out", "."]
        variables = {"FEWLABEL_MIRROR": "", "PYTHONPATH": str(folder / "clone/workflow")}
        output = run(*command, "--cores", "2", cwd=folder / "run", env=variables)
        (folder / "output.txt").write_text(output)
    return folder
