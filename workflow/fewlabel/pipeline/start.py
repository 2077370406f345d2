"""The two ends of a run, as the Snakefile sees them."""

import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fewlabel.core import bundle
from fewlabel.core.errors import InputError
from fewlabel.evaluate.display import closing_text
from fewlabel.pipeline import last_results
from fewlabel.pipeline.job import BAD_INPUT, WARNING
from fewlabel.pipeline.plan import Plan


def plan_run(config: Mapping[str, Any], as_module: bool) -> Plan:
    """The plan, or a plain message and exit status 2."""
    if bundle.IN_CLONE:  # scripts inherit this, and so run the library beside them
        search = [str(bundle.LIBRARY.parent), os.getenv("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, search))
    if Path(sys.executable).exists():  # Snakemake puts it into shell commands unquoted
        sys.executable = f'"{sys.executable}"' if os.name == "nt" else shlex.quote(sys.executable)
    try:
        plan = Plan(config)
        if not as_module:  # there, other rules may be about to make the files
            plan.check_files()
        return plan
    except InputError as error:
        print(*(BAD_INPUT + line for line in str(error).splitlines()), sep="\n", file=sys.stderr)
        sys.exit(2)


def lift_rate_limit(workflow: Any) -> None:
    """Drop Snakemake's limit on submissions in a local run, which has no scheduler to spare.

    Under it, each finished job adds a timer that looks at all waiting jobs every second. In a study
    that soon takes half a core.
    """
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


def show_results(plan: Plan) -> None:
    """Print the leaderboard and where the results are, and keep them, if the run got that far."""
    results = Path(plan.layout.results)
    if Path(plan.layout.table("leaderboard")).exists():
        print(closing_text(results))
    if all(Path(target).exists() for target in plan.targets()):
        try:
            last_results.keep(plan.targets(), results, Path(plan.layout.last_results()))
        except OSError as error:
            print(f"{WARNING}no spare copy of the results is kept: {error}", file=sys.stderr)


def point_to_last_results(plan: Plan) -> None:
    """After a failure, say where the results are that the run has removed or replaced."""
    if notice := last_results.notice(Path(plan.layout.results), Path(plan.layout.last_results())):
        print(WARNING + notice, file=sys.stderr)
