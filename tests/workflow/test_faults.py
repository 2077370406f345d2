"""Real kills and a really full disk."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest

from support import synthetic
from support.commands import ENVIRONMENT, results_of, run


@pytest.mark.slow
def test_the_example_survives_ten_kills(example, tmp_path):
    files = example / "clone/resources/example"
    command = ["fewlabel", "run", files / "abstracts.csv", "--out", tmp_path, "--name", "example"]
    command += ["--document", "abstract", "--predict", files / "new.csv", "--models"]
    command += ["bow-svm,tfidf-svm,nbow-gm,multilevel,stack"]
    command += ["--lexicon", files / "lexicon.tsv", "--cores", "2", "--", "--config", "folds=3"]
    command += ["learning_curve={models: [tfidf-svm, stack], seeds: 2}"]
    logs, draw = tmp_path / "work/logs", random.Random(0)
    # A moment is a number of jobs started and a delay, so that it suits a machine of any speed.
    jobs = len(list((example / "run/work/logs").rglob("*.log")))
    for started in sorted(draw.sample(range(jobs - 5), 10)):
        process = subprocess.Popen(command, env=ENVIRONMENT, start_new_session=True)
        since = time.time()
        while process.poll() is None:
            times = [own.stat().st_mtime for own in list(logs.rglob("*.log")) if own.exists()]
            if len(times) > started and max(times) > since:
                break
            time.sleep(0.05)
        time.sleep(draw.random())
        os.killpg(process.pid, signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL
    run(*command)
    assert results_of(tmp_path) == results_of(example / "run")


def content(folder):
    files = (own for own in folder.rglob("*") if own.is_file())
    return {own.relative_to(folder): own.read_bytes() for own in files}


def test_a_full_disk_is_named_and_earlier_results_stay_whole(small_disk, tmp_path):
    data = synthetic.save(synthetic.documents(40), tmp_path / "data.csv")
    out, filler = small_disk / "run", small_disk / "filler"
    command = ["fewlabel", "run", data, "--out", out, "--models", "bow-svm", "--cores", "1"]
    quick = ["--", "--config", "folds=2", "learning_curve={seeds: 0}"]
    run(*command, *quick)
    earlier = content(out / "results")

    # With no room the run cannot start. With a little it fails on the way, and Snakemake may die
    # before it calls the workflow's `onerror`. With --no-hooks that call is sure to be left out.
    for room, hooks in ((0, []), (40_000, []), (12_000, []), (12_000, ["--no-hooks"])):
        filler.unlink(missing_ok=True)
        filler.write_bytes(bytes(shutil.disk_usage(small_disk).free - room))
        output = run(*command, "--no-quotes", *quick, *hooks, status=1)
        assert "the disk is full" in output
        assert "Traceback" not in output
        assert (content(out / "results") == earlier) == (room == 0)
        assert output.count(f"whole in {out.resolve()}/work/last-results") == (room > 0)
    kept = {path: own for path, own in earlier.items() if path.name != ".checksums.json"}
    assert content(out / "work/last-results") == kept

    filler.unlink()
    run(*command, "--no-quotes", *quick)
    assert "No word of your texts" in (out / "results/report.html").read_text()


def test_caches_move_out_of_a_home_that_cannot_be_written(tmp_path):
    (tmp_path / "home").write_text("A file, in which not even root can make a folder.")
    code = "import os, fewlabel, numba; print(os.environ['XDG_CACHE_HOME'], numba.config.CACHE_DIR)"
    home = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": "", "TMPDIR": str(tmp_path)}
    folders = run(sys.executable, "-c", code, env=home).split()
    assert [own.startswith(str(tmp_path / "fewlabel-cache-")) for own in folders] == [True, True]
