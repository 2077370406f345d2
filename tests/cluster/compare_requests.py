"""Compare what each rule asks for with what its jobs used, in the folder of a finished run.

python tests/cluster/compare_requests.py --configfile resources/studies/hallmarks.yaml

The arguments go to Snakemake. Schedulers count whole minutes, so a shorter job counts as one.
"""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

from fewlabel import SNAKEFILE

JOB = re.compile(r"(?m)^(?:local)?rule (\w+):\n((?:    .*\n)+)")


def ratios(arguments):
    command = ["snakemake", "--snakefile", SNAKEFILE, "--dry-run", "--forceall", *arguments]
    for rule, job in JOB.findall(subprocess.check_output(command, text=True)):
        file = re.search(r"benchmark: (.*)", job)
        if file and Path(file[1]).exists():
            used = pd.read_csv(file[1], sep="\t", na_values="-").iloc[0]
            memory, minutes = (
                int(re.search(rf"{key}=(\d+)", job)[1]) for key in ("mem_mb", "runtime")
            )
            # The memory of a job of under a second is sampled before it has started.
            memory = memory / used.max_rss if used.cpu_time > 1 else None
            yield rule, file[1], memory, minutes / max(used.cpu_time / 60, 1)


if __name__ == "__main__":
    found = pd.DataFrame(ratios(sys.argv[1:]), columns=["rule", "job", "memory", "time"])
    print(found.groupby("rule")[["memory", "time"]].agg(["min", "max"]).round(1))
