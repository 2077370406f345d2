"""`fewlabel run`: write a config, and drive the packaged workflow with it."""

import errno
import json
import os
import re
import shutil
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterable
from contextlib import chdir, suppress
from pathlib import Path
from typing import IO, Any

import yaml

from fewlabel import SNAKEFILE
from fewlabel.cli.lock import sole_run
from fewlabel.cli.overlay import from_config, run_overlay
from fewlabel.cli.project_run import project_settings
from fewlabel.core.errors import InputError
from fewlabel.evaluate.display import closing_text
from fewlabel.ingest.dataset.assembly import DatasetFiles, read_dataset
from fewlabel.pipeline import last_results
from fewlabel.pipeline.directory import CONFIG, follow_rename, intake_of
from fewlabel.pipeline.job import BAD_INPUT, DISK_FULL, FAILURE, PROGRESS, WARNING
from fewlabel.pipeline.memory import locate_reference
from fewlabel.pipeline.plan import Plan
from fewlabel.text.encoders import hub

LOG = "fewlabel.log"
# More sites than this share folds, since each fold is a fit of every model.
MAX_SITE_FOLDS = 20
_TAIL_LINES = 15
_MARKED = re.compile("|".join([PROGRESS, WARNING, BAD_INPUT, FAILURE]))


def main(options: Namespace) -> int:
    """Run the workflow in `--out`, and end with the leaderboard and the paths."""
    project = None if from_config(options) else project_settings(options)
    overlay, out = run_overlay(options, project), options.out
    try:
        out.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{out}: cannot be the folder for --out ({error.strerror}).") from error
    if not shutil.disk_usage(out).free:  # Snakemake would remove results that it cannot remake
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    with sole_run(out) as marks:
        with chdir(out):
            (plan := Plan(overlay)).check_files()
            _fit_folds_to_sites(plan, overlay)
            _retry_missing_encoders(plan)
        if len(plan.datasets) == 1 or options.reviewed:
            _take_in(overlay, options)
        (out / CONFIG).write_text(
            yaml.safe_dump(overlay, sort_keys=False, allow_unicode=True), "utf-8"
        )
        cores = options.cores or _free_cores()
        command = [sys.executable, "-m", "snakemake", "--snakefile", SNAKEFILE]
        command += ["--configfile", CONFIG, "--cores", str(cores), "--rerun-incomplete"]
        command += ["--logger", "fewlabel"]
        process = subprocess.Popen(
            [*command, *options.snakemake],
            cwd=out,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env=os.environ | marks | {"PYTHONUTF8": "1"},
        )
        with process, (out / LOG).open("wb", buffering=0) as log:
            assert process.stdout is not None
            looking = bool(
                {"-n", "--dry-run", "--dryrun", "--summary", "--lint"} & {*options.snakemake}
            )
            lines = _follow(process.stdout, log, echo=looking)
    if process.returncode:
        # The workflow says this itself, unless Snakemake died first, as it may on a full disk.
        notice = last_results.notice(out / plan.layout.results, out / plan.layout.last_results())
        if notice and WARNING + notice not in lines:
            _warn([notice])
        return _explain_failure(lines, out)
    if not looking and (out / plan.layout.table("leaderboard")).exists():
        asked = bool({"target_recall", "target_precision"} & {*overlay.get("review", ())})
        print(closing_text(out / plan.layout.results, asked))
    return 0


def _fit_folds_to_sites(plan: Plan, overlay: dict[str, Any]) -> None:
    """Give each site a fold. The workflow cannot, since it plans its jobs before it reads data."""
    for name, dataset in plan.datasets.items():
        if (settings := dataset.settings).site and settings.folds is None and settings.path:
            files = DatasetFiles(
                [locate_reference(file, plan.config.sources) for file in settings.labelled_files()]
            )
            read = read_dataset(dataset.reader, settings, files, MAX_SITE_FOLDS, 0)
            folds = len({*read.strata.site_folds.values()})
            overlay["datasets"].setdefault(name, {})["folds"] = folds


def _retry_missing_encoders(plan: Plan) -> None:
    """Have an encoder's job run again if an earlier run had to do without, and it is there now."""
    for path in (Path(file) for dataset in plan.datasets for file in plan.encoders(dataset)):
        if path.exists() and (status := json.loads(path.read_text()))["missing"]:
            try:
                hub.download(status["name"], status["revision"])
                path.unlink()
            except hub.UnavailableError as error:
                print(f"warning: there is still no pretrained encoder. {error}", file=sys.stderr)


def _free_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _take_in(overlay: dict[str, Any], options: Namespace) -> None:
    """Take in the files that have come back, so that a mistake in one shows at once."""
    for file in options.reviewed:
        if not file.is_file():
            raise InputError(f"{file}: there is no such file. Check the path.")
    intake = intake_of(options.out, overlay)
    _warn(follow_rename(intake, bool(options.name)))
    _warn(intake.take_in(options.reviewed))


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"warning: {note}", file=sys.stderr)


def _follow(output: Iterable[str], log: IO[bytes], echo: bool) -> list[str]:
    """Keep all output in the log, and show the lines that are marked for the user."""
    lines = []
    for line in output:
        with suppress(OSError):  # on a full disk, Snakemake must still be heard out
            log.write(line.encode())
        if echo:
            print(line.rstrip())
        # Snakemake writes a message and its line break apart, and a job's line can come between.
        marked = _MARKED.search(line)
        lines.append(line := line[marked.start() if marked else 0 :].rstrip())
        if echo:
            continue
        if line.startswith(WARNING):
            print(f"warning: {line.removeprefix(WARNING)}", file=sys.stderr)
        elif line.startswith(PROGRESS):
            print(f"  {line.removeprefix(PROGRESS)}", file=sys.stderr)
    return lines


def _explain_failure(lines: list[str], out: Path) -> int:
    for start, status in ((BAD_INPUT, 2), (FAILURE, 1)):
        if found := [line.removeprefix(start) for line in lines if line.startswith(start)]:
            print(*(f"error: {line}" for line in dict.fromkeys(found)), sep="\n", file=sys.stderr)
            return status
    # Snakemake itself can meet a full disk anywhere, and words that in many ways.
    if any(os.strerror(errno.ENOSPC) in line for line in lines) or not shutil.disk_usage(out).free:
        print(f"error: {DISK_FULL}", file=sys.stderr)
        return 1
    print(*lines[-_TAIL_LINES:], sep="\n", file=sys.stderr)
    print(f"error: the run failed. See {out / LOG}.", file=sys.stderr)
    return 1
