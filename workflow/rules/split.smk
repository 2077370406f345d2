rule split:
    """Write one training set, without the labels of its test documents."""
    input:
        labels=layout.data("labels.parquet"),
        ties=layout.data("ties.parquet"),
    output:
        set=layout.fold("set.parquet"),
    log:
        layout.log("split/{dataset}/{set}"),
    benchmark:
        layout.benchmark("split/{dataset}/{set}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(350, text=200),
        runtime=scaled(2, text=1),
    params:
        job=reading.split_job,
    script:
        "../scripts/split.py"
