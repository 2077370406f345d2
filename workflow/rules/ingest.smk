rule ingest:
    """Read a dataset. Its labels and its texts go into separate files."""
    input:
        unpack(plan.ingest),
    output:
        documents=at.data("documents.parquet"),
        labels=at.data("labels.parquet"),
        blank=at.data("blank.parquet"),
        pool=at.data("pool.parquet"),
        candidates=at.data("candidates.parquet"),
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


rule metamap:
    """Export every dataset's texts for MetaMap."""
    input:
        [at.result(f"metamap/{dataset}/index.csv") for dataset in plan.datasets],


rule metamap_texts:
    """Write a dataset's texts so that MetaMap's offsets map back to their tokens."""
    input:
        documents=at.data("documents.parquet"),
        labels=at.data("labels.parquet"),
    output:
        # Not the folder itself, which a rerun would empty of MetaMap's output.
        index=at.result("metamap/{dataset}/index.csv"),
    log:
        at.log("metamap_texts/{dataset}"),
    benchmark:
        at.benchmark("metamap_texts/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(500, 10),
        runtime=scaled(10, 0.1),
    params:
        code=fingerprint("metamap_texts"),
    script:
        "../scripts/metamap_texts.py"
