rule ingest:
    """Read a dataset. Its labels and its texts go into separate files."""
    input:
        unpack(plan.ingest),
    output:
        documents=at.data("documents.parquet"),
        labels=at.data("labels.parquet"),
        blank=at.data("blank.parquet"),
        pool=at.data("pool.parquet"),
        ties=at.data("ties.parquet"),
        summary=at.data("summary.json"),
    log:
        at.log("ingest/{dataset}"),
    benchmark:
        at.benchmark("ingest/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 20),
        runtime=scaled(10, 0.2),
    params:
        job=plan.ingest_job,
    script:
        "../scripts/ingest.py"
