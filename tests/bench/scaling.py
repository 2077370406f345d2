"""Time and memory at ten times the size, from real runs of the workflow."""

import json
import random
import re
import sys
from pathlib import Path

from bench.data import SCRATCH, first_fold
from fewlabel.ingest.dataset.clinical import Cleaning
from fewlabel.models.saved.folder import save_model
from fewlabel.models.saved.model import fit_model
from support.commands import run, snakemake

_PEAK = (
    "import sys; from fewlabel import cli; from fewlabel.pipeline import job; "
    "status = cli.main(sys.argv[1:]); "
    "print(job.peak_megabytes()); sys.exit(status)"
)
# The rules that read no dataset.
_OF_FIXED_SIZE = {"fetch", "knowledge"}


def _write(path, count, sentences, labelled=True):
    """Documents of random PubMed sentences, whose class is whether they mention patients."""
    pool = first_fold("benchmarks", "hallmarks")[1].training.unlabelled.row_texts("sentence")
    draw = random.Random(0)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        for at in range(count):
            text = " ".join(draw.choices(pool, k=sentences))
            label = {"label": int("patient" in text), "split": "train" if at % 5 else "test"}
            print(json.dumps({"text": text} | (label if labelled else {})), file=file)
    return str(path)


def _usage(folder, dataset, *targets):
    """Each stage's CPU seconds and peak megabytes, as its jobs' logs give them."""
    config = {"datasets": {"data": {"split": "split", **dataset}}, "learning_curve": {"seeds": 0}}
    snakemake(folder, *targets, "--cores", "1", config=config)
    found = {}
    for log in sorted((folder / "work/logs").rglob("*.log")):
        rule = log.relative_to(folder / "work/logs").parts[0].removesuffix(".log")
        name = f"{rule} {log.stem}" if rule == "train" else rule
        if rule in _OF_FIXED_SIZE:
            continue
        seconds, megabytes = re.findall(r"Used (\S+) CPU seconds and (\d+) MB", log.read_text())[0]
        before = found.get(name, (0, 0))
        found[name] = before[0] + float(seconds), max(before[1], int(megabytes))
    return found


def scaling():
    """Each stage's growth in time and in memory from 10,000 to 100,000 documents of three
    sentences; for the papers' models, from 1,000 to 10,000."""
    done, scores = set(), ["results/heldout/data.parquet"]
    # `stack` runs alone, or the final model might be another at each size.
    for size, models, targets in (
        (10_000, ["stack"], []),
        (10_000, ["tfidf-svm"], scores),
        (1_000, ["nbow-gm", "multilevel"], scores),
    ):
        usage = []
        for count in (size, 10 * size):
            folder = Path(SCRATCH.name, f"{size}-{count}")
            data, new = folder / "data.jsonl", folder / "new.jsonl"
            if not folder.exists():
                _write(data, count, 3)
                _write(new, count // 5, 3, False)
            dataset = {"path": str(data), "unlabelled": str(new), "predict": str(new)}
            dataset |= {"models": models, "concepts": ["clusters", "wordnet"]}
            dataset |= {"learning_curve": {"seeds": 1, "budgets": [count // 10]}}
            usage.append(_usage(folder, dataset, *targets))
        for stage in (own for own in usage[0] if own not in done):
            (seconds, megabytes), (later, larger) = (own[stage] for own in usage)
            time = f"time × {later / seconds:.1f} (to {later:.1f} s)"
            yield stage, f"{time}, memory × {larger / megabytes:.1f} (to {larger} MB)"
        done |= usage[0].keys()


def large_pool():
    """A run of `stack` with 1,000 labelled and a million unlabelled abstracts of nine sentences."""
    folder = Path(SCRATCH.name, "pool")
    dataset = {"path": _write(folder / "data.jsonl", 1000, 9), "models": ["stack"]}
    usage = _usage(
        folder, dataset | {"unlabelled": [_write(folder / "pool.jsonl", 10**6, 9, False)]}
    )
    stage = max(usage, key=lambda name: usage[name][1])
    summary = json.loads((folder / "work/datasets/data/summary.json").read_text())
    yield f"peak memory, in {stage}", f"{usage[stage][1]} MB"
    yield "abstracts sampled for training", summary["unlabelled_used"]


def streaming():
    """Peak memory of `fewlabel predict` with `stack`, on rows of one sentence."""
    (models, context), folder = first_fold("benchmarks", "bannach-brown"), Path(SCRATCH.name)
    save_model(fit_model("stack", models["stack"], context, {}, Cleaning()), folder / "model")
    for count in (10**4, 10**6):
        arguments = [folder / "model", _write(folder / "rows.jsonl", count, 1, False)]
        output = run(
            sys.executable, "-c", _PEAK, "predict", *arguments, "--out", folder / "out.parquet"
        )
        yield f"{count:,} rows", f"{output.split()[-1]} MB"


BENCHMARKS = [streaming, scaling, large_pool]
