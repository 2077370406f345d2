"""The first fit after installing compiles the kernels, and later ones read them from a cache."""

import sys

import pytest

from support import synthetic
from support.commands import run
from support.stages import ROOT

FIT = """
import sys, zlib
from pathlib import Path
from support.stages import prepare

path = Path(sys.argv[1])
prepared = prepare(path, path.with_name(sys.argv[2]), sys.argv[3:])
context, test = prepared.fold()
for name, model in prepared.dataset.models.items():
    found = model.fit(context, "document").predict(test).probabilities
    print("bits of", name, zlib.crc32(found.tobytes()))
"""


@pytest.mark.slow
def test_new_and_cached_kernels_give_the_same_bits(tmp_path):
    path = synthetic.save(synthetic.documents(120), tmp_path / "data.csv")
    names, env = ["nbow-gm", "dcnn", "multilevel"], {"NUMBA_CACHE_DIR": str(tmp_path / "numba")}
    first, second = (
        run(sys.executable, "-c", FIT, path, folder, *names, cwd=ROOT / "tests", env=env)
        for folder in ("first", "second")
    )
    assert first.count("bits of") == len(names)
    assert first == second
