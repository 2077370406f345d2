"""The CPU time of one decision and the next offer, and the peak memory, in a large project."""

import json
import sys
import time

import numpy as np

from fewlabel import Project
from fewlabel.pipeline.job import peak_megabytes

job = json.load(sys.stdin)
project = Project.create("project", job["file"], criteria="")
# Random vectors take as long to rank as real ones, and spare hours of encoding.
project._vectors.folder.mkdir(parents=True)
for path, rows in zip(project._vectors._paths(), (len(job["included"]), 2), strict=True):
    np.save(path, np.random.default_rng(0).standard_normal((rows, 1536), np.float32) / 39)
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
