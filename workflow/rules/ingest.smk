rule snapshot:
    """Take the input and returned files into the project, and copy its labels to Parquet."""
    input:
        unpack(reading.snapshot),
    output:
        snapshot=layout.data("snapshot.parquet"),
    log:
        layout.log("snapshot/{dataset}"),
    benchmark:
        layout.benchmark("snapshot/{dataset}")
    localrule: True
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(500, text=20, most=32000),
        runtime=scaled(3, text=0.05),
    params:
        job=reading.snapshot_job,
    script:
        "../scripts/snapshot.py"


rule ingest:
    """Read a dataset. Its labels and its texts go into separate files."""
    input:
        unpack(reading.ingest),
    output:
        documents=layout.data("documents.parquet"),
        labels=layout.data("labels.parquet"),
        blank=layout.data("blank.parquet"),
        pool=layout.data("pool.parquet"),
        candidates=layout.data("candidates.parquet"),
        ties=layout.data("ties.parquet"),
        answers=layout.data("answers.parquet"),
        summary=layout.data("summary.json"),
    log:
        layout.log("ingest/{dataset}"),
    benchmark:
        layout.benchmark("ingest/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(400, text=15, most=32000),
        runtime=scaled(3, text=0.05),
    params:
        job=reading.ingest_job,
    script:
        "../scripts/ingest.py"


rule metamap:
    """Export every dataset's texts for MetaMap."""
    input:
        [layout.result(f"metamap/{dataset}/index.csv") for dataset in plan.datasets],


rule metamap_texts:
    """Write a dataset's texts so that MetaMap's offsets map back to their tokens."""
    input:
        documents=layout.data("documents.parquet"),
        labels=layout.data("labels.parquet"),
    output:
        # Not the folder itself, which a rerun would empty of MetaMap's output.
        index=layout.result("metamap/{dataset}/index.csv"),
    log:
        layout.log("metamap_texts/{dataset}"),
    benchmark:
        layout.benchmark("metamap_texts/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(300, text=10),
        runtime=scaled(3, text=0.1),
    params:
        code=fingerprint("metamap_texts"),
    script:
        "../scripts/metamap_texts.py"
