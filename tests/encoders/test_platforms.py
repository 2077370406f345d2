"""What differs between machines: the home folder, and how a worker learns that it is alone."""

import os
import subprocess
import sys

import pytest


@pytest.mark.skipif(not os.path.isdir("/proc"), reason="needs /proc")  # noqa: PTH112
def test_a_home_that_only_looks_writable_is_not_used(tmp_path):
    home = {"HOME": "/proc/nowhere", "XDG_CACHE_HOME": "", "TMPDIR": str(tmp_path)}
    code = "import os, fewlabel; print(os.environ['XDG_CACHE_HOME'])"
    found = subprocess.check_output([sys.executable, "-c", code], env=os.environ | home, text=True)
    assert found.startswith(str(tmp_path))


def test_the_encoding_worker_ends_with_its_parent_and_not_with_its_input():
    code = "import sys, fewlabel.project.encoding as e; print(flush=True); e._end_with({})"
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        command = [sys.executable, "-c", code.format(parent.pid)]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as worker:
            worker.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                worker.wait(0.6)
            parent.kill()
            assert worker.wait(30) == 0
