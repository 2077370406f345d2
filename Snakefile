# fewlabel: text classification where labels are scarce. config.yaml holds the defaults.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# In a clone, the workflow and its scripts run the library beside them, whatever is installed.
library = Path(workflow.current_basedir.get_path_or_uri(False), "workflow")
if (library / "fewlabel").is_dir():
    sys.path.insert(0, str(library))

from fewlabel.pipeline.fingerprint import fingerprint
from fewlabel.pipeline.resources import Requests, scaled
from fewlabel.pipeline.jobs.fitting import Fitting
from fewlabel.pipeline.jobs.reading import Reading
from fewlabel.pipeline.jobs.results import Results
from fewlabel.pipeline.start import plan_run, point_to_last_results, show_results, speed_up

plan = plan_run(config, as_module=len(workflow.included_stack) > 1)
layout, requests = plan.layout, Requests(plan, workflow.resource_settings.cores or 1)
reading, fitting = Reading(plan), Fitting(plan)
results = Results(plan, reading, fitting)


wildcard_constraints:
    dataset="[^/]+",
    set=r"final|fold\d+(-repeat\d+)?",
    key="[^/]+",
    job="[^/]+",
    model="[^/]+",
    shard=r"\d+",
    seed=r"\d+",
    file="[^/]+",


rule all:
    default_target: True
    input:
        plan.targets(),


include: "workflow/rules/fetch.smk"
include: "workflow/rules/ingest.smk"
include: "workflow/rules/preprocess.smk"
include: "workflow/rules/split.smk"
include: "workflow/rules/annotate.smk"
include: "workflow/rules/vectors.smk"
include: "workflow/rules/cluster.smk"
include: "workflow/rules/embed.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/encode.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/curves.smk"
include: "workflow/rules/predict.smk"
include: "workflow/rules/review.smk"
include: "workflow/rules/validate.smk"
include: "workflow/rules/report.smk"


report: "workflow/report/workflow.rst"


onstart:
    speed_up(workflow)


onsuccess:
    show_results(plan)


onerror:
    point_to_last_results(plan)
