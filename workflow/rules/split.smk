rule split:
    """Write one training set, without the labels of its test documents."""
    input:
        labels=at.data("labels.parquet"),
        ties=at.data("ties.parquet"),
    output:
        set=at.fold("set.parquet"),
    log:
        at.log("split/{dataset}/{set}"),
    benchmark:
        at.benchmark("split/{dataset}/{set}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(500, 200),
        runtime=scaled(5, 1),
    params:
        job=plan.split_job,
    script:
        "../scripts/split.py"
