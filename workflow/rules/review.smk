from fewlabel.plan.layout import REVIEW_FILES


rule review:
    """Rank the unlabelled records, and list what to label next and what to check."""
    input:
        model=at.result("models/{dataset}"),
        heldout=at.result("heldout/{dataset}.parquet"),
        candidates=at.data("candidates.parquet"),
        labels=at.data("labels.parquet"),
        tokens=at.data("tokens.parquet"),
        summary=at.data("summary.json"),
    output:
        **{name: at.review(file) for name, file in REVIEW_FILES.items()},
    log:
        at.log("review/{dataset}"),
    benchmark:
        at.benchmark("review/{dataset}")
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
