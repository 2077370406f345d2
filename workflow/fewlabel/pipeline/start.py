"""What the Snakefile calls at the start of a run, and at its end."""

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
from fewlabel.pipeline.job import BAD_INPUT, RUN_FOLDER, WARNING
from fewlabel.pipeline.plan import Plan


def plan_run(config: Mapping[str, Any], as_module: bool) -> Plan:
    """Plan the run. If the config is wrong, print what is wrong and exit with status 2."""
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


def speed_up(workflow: Any) -> None:
    """Take out of a local run the overhead that only a cluster needs."""
    if not workflow.local_exec:
        return
    # Under Snakemake's limit on submissions, each finished job adds a timer that looks at all
    # waiting jobs every second. In a study that soon takes half a core.
    workflow.scheduler.job_rate_limiter = None
    # Plain Snakemake starts each job anew, so its logs show what the job would use on a cluster.
    if RUN_FOLDER in os.environ and sys.platform == "linux":
        from fewlabel.pipeline.forking import fork_jobs

        fork_jobs({job.rule.name for job in workflow.dag.needrun_jobs()})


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
