rule preprocess:
    """Split the labelled and the unlabelled texts into sentences and tokens."""
    input:
        documents=at.data("documents.parquet"),
        pool=at.data("pool.parquet"),
    output:
        tokens=at.data("tokens.parquet"),
        pool=at.data("pool_tokens.parquet"),
        counts=at.data("counts.json"),
    log:
        at.log("preprocess/{dataset}"),
    benchmark:
        at.benchmark("preprocess/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(600, 60),
        runtime=scaled(5, 0.1),
    params:
        code=fingerprint("preprocess"),
    script:
        "../scripts/preprocess.py"
