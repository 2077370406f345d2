from fewlabel.pipeline.layout import REVIEW_FILES


rule review:
    """Rank the unlabelled records, and list what to label next and what to check."""
    input:
        model=layout.result("models/{dataset}"),
        heldout=layout.result("heldout/{dataset}.parquet"),
        candidates=layout.data("candidates.parquet"),
        labels=layout.data("labels.parquet"),
        tokens=layout.data("tokens.parquet"),
        vectors=plan.record_vectors,
        summary=layout.data("summary.json"),
    output:
        **{name: layout.review(file) for name, file in REVIEW_FILES.items()},
    log:
        layout.log("review/{dataset}"),
    benchmark:
        layout.benchmark("review/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(2000, 15),
        runtime=scaled(15, 0.5),
    params:
        job=plan.review_job,
    script:
        "../scripts/review.py"
