"""The CPU time of one decision and the next offer, and the peak memory, in a large project."""

import json
import multiprocessing
import sys
import time

import numpy as np

from fewlabel import Project
from fewlabel.pipeline.job import peak_megabytes
from fewlabel.text.encoders.encoder import Encoder


def prepare():
    """Random vectors take as long to rank as real ones, and spare hours of encoding."""
    random = np.random.default_rng(0)
    Encoder.vectors = lambda self, texts: random.standard_normal(
        (len(texts), sum(self.widths)), "f"
    )
    with Project.create("project", job["file"], criteria="") as made:
        made.vectors.encode()


job = json.load(sys.stdin)
# In a process of its own, as a project's encoder is.
(child := multiprocessing.get_context("fork").Process(target=prepare)).start()
child.join()
assert child.exitcode == 0
project = Project("project")
labels, seconds = ["include" if flag else "exclude" for flag in job["included"]], []
for number in range(500):
    project.label(str(number + 1), labels[number])
for _ in range(15):
    (id_,) = project.next(10)["id"][:1]
    start = time.process_time()
    project.label(id_, labels[int(id_) - 1])
    project.next(10)
    seconds.append(time.process_time() - start)
print(json.dumps({"seconds": np.median(seconds), "megabytes": peak_megabytes()}))
