from fewlabel.evaluate.schemas import DATASET_TABLES, JOINED_TABLES


rule evaluate:
    """Score a dataset's held-out predictions."""
    input:
        labels=layout.data("labels.parquet"),
        counts=layout.data("counts.json"),
        heldout=fitting.heldout,
    output:
        **{name: layout.data(f"tables/{name}.parquet") for name in [*DATASET_TABLES, "resamples"]},
        heldout=layout.result("heldout/{dataset}.parquet"),
    log:
        layout.log("evaluate/{dataset}"),
    benchmark:
        layout.benchmark("evaluate/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(500, text=15),
        runtime=scaled(2, text=0.02),
    params:
        job=results.evaluate_job,
    script:
        "../scripts/evaluate.py"


rule collect:
    """Join the datasets' tables."""
    input:
        **{name: plan.each(f"tables/{name}.parquet") for name in JOINED_TABLES},
    output:
        **{
            name: report(
                layout.table(name),
                caption="../report/table.rst",
                category="Tables",
                labels={"table": name},
            )
            for name in JOINED_TABLES
        },
    log:
        layout.log("collect"),
    benchmark:
        layout.benchmark("collect")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(250, text=5),
        runtime=scaled(2),
    params:
        code=fingerprint("collect"),
    script:
        "../scripts/collect.py"


rule reproduce:
    """Set a study's published figures beside the measured ones, and test its claims."""
    input:
        published=lambda wildcards: plan.path(plan.config.study.published),
        measured=[layout.table("leaderboard"), layout.table("facts")],
        resamples=plan.each("tables/resamples.parquet"),
    output:
        reproduction=layout.table("reproduction"),
        claims=layout.table("claims"),
    log:
        layout.log("reproduce"),
    benchmark:
        layout.benchmark("reproduce")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(300, text=20),
        runtime=scaled(2),
    params:
        job=results.study_job,
    script:
        "../scripts/reproduce.py"


rule run_config:
    """Record the merged config, with versions and the checksums of the inputs."""
    input:
        files=[plan.path(file) for file in plan.references()],
    output:
        config=layout.result("run_config.yaml"),
    log:
        layout.log("run_config"),
    benchmark:
        layout.benchmark("run_config")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(150),
        runtime=scaled(2, text=0.001),
    params:
        config=lambda wildcards: plan.config.model_dump(mode="json"),
        files=lambda wildcards: plan.references(),
        code=fingerprint("run_config"),
    script:
        "../scripts/run_config.py"
