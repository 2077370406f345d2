"""`make bench`: run the named benchmarks, or all, and record their figures in the docs.

Times are CPU seconds on one thread, and each is set against a peer's from the same run.
"""

import csv
import os
import sys
from importlib import import_module
from pathlib import Path

os.environ.update(
    dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
)
sys.path.insert(0, str(Path(__file__).parents[1]))

# Any module of this folder may list benchmarks.
MODULES = [
    import_module(f"bench.{path.stem}") for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))
]
BENCHMARKS = {
    benchmark.__name__.replace("_", "-"): benchmark
    for module in MODULES
    for benchmark in getattr(module, "BENCHMARKS", ())
}
RECORDS = Path(__file__).parents[2] / "docs" / "results" / "bench"


def record(name, figures):
    """Replace one benchmark's figures."""
    with (RECORDS / f"{name}.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("figure", "value"), *figures])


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
