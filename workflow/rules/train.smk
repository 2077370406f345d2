rule train:
    """Fit a model on one training set, and predict that set's test documents."""
    input:
        unpack(fitting.train),
    output:
        heldout=layout.fold("heldout/{job}.parquet"),
    log:
        layout.log("train/{dataset}/{set}/{job}"),
    benchmark:
        layout.benchmark("train/{dataset}/{set}/{job}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: requests.train_threads
    resources:
        mem_mb=requests.train_memory,
        runtime=requests.train_minutes,
        gpu=requests.train_gpus,
    params:
        job=fitting.train_job,
    script:
        "../scripts/train.py"
