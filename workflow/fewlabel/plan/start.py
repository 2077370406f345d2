"""The two ends of a run, as the Snakefile sees them."""

import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fewlabel import bundle
from fewlabel.errors import InputError
from fewlabel.evaluate.display import closing_text
from fewlabel.job import BAD_INPUT, WARNING
from fewlabel.plan.returned import edited_files, keep_copy
from fewlabel.plan.run import Plan


def plan_run(config: Mapping[str, Any]) -> Plan:
    """The plan, or a plain message and exit status 2."""
    if bundle.IN_CLONE:  # scripts inherit this, and so run the library beside them
        search = [str(bundle.LIBRARY.parent), os.getenv("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, search))
    if Path(sys.executable).exists():  # Snakemake puts it into shell commands unquoted
        sys.executable = shlex.quote(sys.executable)
    try:
        return Plan(config)
    except InputError as error:
        print(*(BAD_INPUT + line for line in str(error).splitlines()), sep="\n", file=sys.stderr)
        sys.exit(2)


def keep_edits(plan: Plan) -> None:
    """Copy the files for review that someone has filled in, before the run writes new ones."""
    for dataset in plan.datasets:
        for file in edited_files(Path(plan.at.review("", dataset))):
            if copy := keep_copy(file, dataset):
                notice = f"{file} was edited, and is kept as {copy}. The next run merges it."
                print(WARNING + notice, file=sys.stderr)


def show_results(plan: Plan) -> None:
    """Print the leaderboard and where the results are, if the run got that far."""
    if Path(plan.at.table("leaderboard")).exists():
        print(closing_text(Path(plan.at.results)))
