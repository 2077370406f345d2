"""`make bench`: run the named benchmarks, or all, and record their figures in the docs.

Times are CPU seconds on one thread, and each is set against a peer's from the same run.
"""

import csv
import os
import sys
from pathlib import Path

os.environ.update(
    dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
)
sys.path.insert(0, str(Path(__file__).parents[1]))

from bench import (
    few_labels,
    labelling,
    page,
    paper_models,
    projects,
    protocol,
    scaling,
    speed,
    validation,
)

MODULES = speed, protocol, few_labels, paper_models, labelling, projects, page, scaling, validation
BENCHMARKS = {
    own.__name__.replace("_", "-"): own for module in MODULES for own in module.BENCHMARKS
}
RECORD = Path(__file__).parents[2] / "docs" / "results" / "bench.csv"


def record(name, figures):
    """Replace one benchmark's rows."""
    with RECORD.open(newline="") as file:
        header, *rows = csv.reader(file)
    rows = [row for row in rows if row[0] != name] + [[name, *figure] for figure in figures]
    with RECORD.open("w", newline="") as file:
        rows.sort(key=lambda row: row[0])
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def main(names):
    if not os.environ.get("FEWLABEL_MIRROR"):
        sys.exit("The benchmarks need real data. Set FEWLABEL_MIRROR: see docs/data.md.")
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"There is no benchmark {unknown.pop()}. Choose from: {', '.join(BENCHMARKS)}.")
    for name in names or BENCHMARKS:
        print(f"\n{name}: {' '.join(BENCHMARKS[name].__doc__.split())}", flush=True)
        figures = []
        for what, value in BENCHMARKS[name]():
            print(f"  {what}: {value}", flush=True)
            figures.append((what, value))
        record(name, figures)


main(sys.argv[1:])
