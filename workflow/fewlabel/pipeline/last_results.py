"""Keep a copy of the results of the last finished run.

Snakemake removes a job's outputs before it starts the job, so a run that fails takes earlier
results with it. The kept files are hard links where the file system has them, and cost no space.
"""

import filecmp
import os
import shutil
from collections.abc import Iterable
from pathlib import Path


def keep(targets: Iterable[str], results: Path, folder: Path) -> None:
    """Replace `folder` with the targets as they are now, laid out as under `results`."""
    fresh = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(fresh, ignore_errors=True)
    fresh.mkdir(parents=True)
    for target in map(Path, targets):
        for file in filter(Path.is_file, [target, *target.rglob("*")]):
            kept = fresh / file.relative_to(results)
            kept.parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(file, kept)
            except OSError:
                shutil.copy2(file, kept)
    shutil.rmtree(folder, ignore_errors=True)
    fresh.rename(folder)


def notice(results: Path, folder: Path) -> str | None:
    """A message that points to the copy, if `results` no longer matches it."""
    for kept in filter(Path.is_file, folder.rglob("*")):
        file = results / kept.relative_to(folder)
        if not (file.is_file() and filecmp.cmp(file, kept)):
            return f"the results of the last finished run are whole in {folder.resolve()}."
    return None
