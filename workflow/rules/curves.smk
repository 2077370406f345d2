rule curve:
    """Fit a model on nested budgets of one training set's labels."""
    input:
        unpack(fitting.curve),
    output:
        heldout=layout.fold("curve/{model}.seed{seed}.parquet"),
    log:
        layout.log("curve/{dataset}/{set}/{model}/seed{seed}"),
    benchmark:
        layout.benchmark("curve/{dataset}/{set}/{model}/seed{seed}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=requests.curve_memory,
        runtime=requests.curve_minutes,
        gpu=requests.curve_gpus,
    params:
        job=fitting.curve_job,
    script:
        "../scripts/curve.py"


rule score_curves:
    """Score a dataset's learning curves."""
    input:
        labels=layout.data("labels.parquet"),
        heldout=results.curve_files,
    output:
        table=layout.data("tables/learning_curve.parquet"),
    log:
        layout.log("score_curves/{dataset}"),
    benchmark:
        layout.benchmark("score_curves/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(400, text=10),
        runtime=scaled(3),
    params:
        job=results.score_curves_job,
    script:
        "../scripts/score_curves.py"
