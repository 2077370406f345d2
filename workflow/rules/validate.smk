from fewlabel.evaluate.schemas import VALIDATION_TABLES


rule validate:
    """Choose the final model's thresholds, and score thresholds and subgroups on test rows."""
    input:
        unpack(results.validate),
        labels=layout.data("labels.parquet"),
        tokens=layout.data("tokens.parquet"),
        heldout=fitting.heldout,
    output:
        **{name: layout.data(f"tables/{name}.parquet") for name in VALIDATION_TABLES},
        thresholds=layout.data("thresholds.safetensors"),
        shortcuts=layout.data("shortcuts.json"),
    log:
        layout.log("validate/{dataset}"),
    benchmark:
        layout.benchmark("validate/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(450, text=3),
        runtime=scaled(2, text=0.006),
    params:
        evaluation=results.evaluate_job,
        job=results.validate_job,
    script:
        "../scripts/validate.py"


rule prevalence:
    """Estimate each class's share of the unlabelled records, and of all a project's."""
    input:
        unpack(results.prevalence),
    output:
        table=layout.data("tables/prevalence.parquet"),
    log:
        layout.log("prevalence/{dataset}"),
    benchmark:
        layout.benchmark("prevalence/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(500, text=40, arrays=2),
        runtime=scaled(2, text=0.2),
    params:
        job=results.prevalence_job,
        review=results.review_job,
    script:
        "../scripts/prevalence.py"
