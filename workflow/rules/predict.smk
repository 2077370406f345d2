from fewlabel.plan.dataset import OWN_ROWS


rule final_model:
    """Fit the selected model on all labelled data: one more fold, with no test documents."""
    input:
        unpack(plan.final_model),
        summary=at.data("summary.json"),
    output:
        model=directory(at.result("models/{dataset}")),
    log:
        at.log("final_model/{dataset}"),
    benchmark:
        at.benchmark("final_model/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1500, 12),
        runtime=scaled(45, 3),
    params:
        job=plan.final_model_job,
    script:
        "../scripts/final_model.py"


rule predict:
    """Predict a file with the final model."""
    input:
        model=at.result("models/{dataset}"),
        rows=plan.to_predict,
    output:
        predictions=at.result("predictions/{dataset}/{file}.parquet"),
    log:
        at.log("predict/{dataset}/{file}"),
    benchmark:
        at.benchmark("predict/{dataset}/{file}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(2000, 0),
        runtime=scaled(10, 0.5),
    params:
        own_rows=lambda wildcards: wildcards.file == OWN_ROWS,
        code=fingerprint("predict"),
    script:
        "../scripts/predict.py"
