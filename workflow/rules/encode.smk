rule encoder:
    """Get a pretrained encoder from the hub or a folder, and estimate the run's time."""
    input:
        files=fitting.stage_files,
        tokens=layout.data("tokens.parquet"),
        pool=layout.data("pool_tokens.parquet"),
        candidates=layout.data("candidates.parquet"),
    output:
        encoder=layout.stage("encoder", "datasets/{dataset}"),
        status=layout.encoder_status(),
    log:
        layout.log("encoder/{dataset}/{key}"),
    benchmark:
        layout.benchmark("encoder/{dataset}/{key}")
    priority: 2
    localrule: True
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1600, text=10, most=8000),
        runtime=scaled(30),
        # For the estimate. As parameters, a change to them would encode again.
        fits=fitting.fits,
        effort=plan.config.effort,
    params:
        job=fitting.encoder_job,
    script:
        "../scripts/encoder.py"


rule encode:
    """Encode one shard of a dataset's distinct texts."""
    input:
        encoder=layout.stage("encoder", "datasets/{dataset}"),
        tokens=layout.data("tokens.parquet"),
        pool=layout.data("pool_tokens.parquet"),
        candidates=layout.data("candidates.parquet"),
    output:
        training=layout.shard("training"),
        records=layout.shard("records"),
    log:
        layout.log("encode/{dataset}/{key}/{shard}"),
    benchmark:
        layout.benchmark("encode/{dataset}/{key}/{shard}")
    priority: 1
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1500, text=10, arrays=2),
        runtime=scaled(3, text=1),
        gpu=requests.encode_gpus,
    params:
        job=fitting.encode_job,
    script:
        "../scripts/encode.py"
