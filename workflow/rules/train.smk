rule train:
    """Fit a model on one training set, and predict that set's test documents."""
    input:
        unpack(plan.train),
    output:
        heldout=layout.fold("heldout/{job}.parquet"),
    log:
        layout.log("train/{dataset}/{set}/{job}"),
    benchmark:
        layout.benchmark("train/{dataset}/{set}/{job}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: plan.train_threads
    resources:
        mem_mb=scaled(1200, 12),
        runtime=scaled(30, 2),
        gpu=plan.gpus,
    params:
        job=plan.train_job,
    script:
        "../scripts/train.py"
