from fewlabel.pipeline.layout import EDITABLE_FILES, FIXED_FILES


rule review:
    """Return the predictions to the project, and export what to read, label and check."""
    input:
        model=layout.result("models/{dataset}"),
        heldout=layout.result("heldout/{dataset}.parquet"),
        candidates=layout.data("candidates.parquet"),
        labels=layout.data("labels.parquet"),
        tokens=layout.data("tokens.parquet"),
        vectors=fitting.record_vectors,
        snapshot=layout.data("snapshot.parquet"),
    output:
        **{name: layout.review(file) for name, file in FIXED_FILES.items()},
        **{name: layout.data(f"review/{file}") for name, file in EDITABLE_FILES.items()},
        predicted=layout.data("predicted.json"),
    log:
        layout.log("review/{dataset}"),
    benchmark:
        layout.benchmark("review/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1200, text=30, arrays=8),
        runtime=scaled(6, text=0.1),
        gpu=requests.predict_gpus,
    params:
        job=results.review_job,
    script:
        "../scripts/review.py"


rule publish:
    """Put the files to fill in into the results, after keeping any edit of the earlier ones."""
    input:
        **{name: layout.data(f"review/{file}") for name, file in EDITABLE_FILES.items()},
    output:
        # Snakemake removes other outputs before it starts a job.
        **{name: update(layout.review(file)) for name, file in EDITABLE_FILES.items()},
    log:
        layout.log("publish/{dataset}"),
    benchmark:
        layout.benchmark("publish/{dataset}")
    localrule: True
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(150),
        runtime=scaled(2),
    params:
        code=fingerprint("publish"),
    script:
        "../scripts/publish.py"
