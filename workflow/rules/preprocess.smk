rule preprocess:
    """Split the labelled and the unlabelled texts into sentences and tokens."""
    input:
        documents=layout.data("documents.parquet"),
        pool=layout.data("pool.parquet"),
    output:
        tokens=layout.data("tokens.parquet"),
        pool=layout.data("pool_tokens.parquet"),
        counts=layout.data("counts.json"),
    log:
        layout.log("preprocess/{dataset}"),
    benchmark:
        layout.benchmark("preprocess/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(350, text=35),
        runtime=scaled(3, text=0.05),
    params:
        code=fingerprint("preprocess"),
    script:
        "../scripts/preprocess.py"
