rule curve:
    """Fit a model on nested budgets of one training set's labels."""
    input:
        unpack(plan.curve),
    output:
        heldout=at.fold("curve/{model}.seed{seed}.parquet"),
    log:
        at.log("curve/{dataset}/{set}/{model}/seed{seed}"),
    benchmark:
        at.benchmark("curve/{dataset}/{set}/{model}/seed{seed}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1500, 15),
        runtime=scaled(45, 3),
    params:
        job=plan.curve_job,
    script:
        "../scripts/curve.py"


rule score_curves:
    """Score a dataset's learning curves."""
    input:
        labels=at.data("labels.parquet"),
        heldout=plan.curve_files,
    output:
        table=at.data("tables/learning_curve.parquet"),
    log:
        at.log("score_curves/{dataset}"),
    benchmark:
        at.benchmark("score_curves/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 30),
        runtime=scaled(10, 0.5),
    params:
        job=plan.score_curves_job,
    script:
        "../scripts/score_curves.py"
