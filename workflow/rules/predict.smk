from fewlabel.pipeline.dataset_plan import BLANK_ROWS


rule final_model:
    """Fit the selected model on all labelled data: one more fold, with no test documents."""
    input:
        unpack(fitting.final_model),
        summary=layout.data("summary.json"),
    output:
        model=layout.data("final/model.safetensors"),
        inner=layout.data("final/inner.safetensors"),
    log:
        layout.log("final_model/{dataset}"),
    benchmark:
        layout.benchmark("final_model/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: requests.final_threads
    resources:
        mem_mb=requests.final_memory,
        runtime=requests.final_minutes,
        gpu=requests.final_gpus,
    params:
        job=fitting.final_model_job,
    script:
        "../scripts/final_model.py"


rule save_model:
    """Write the model's folder, with its thresholds and its card."""
    input:
        unpack(results.save_model),
        model=layout.data("final/model.safetensors"),
        thresholds=layout.data("thresholds.safetensors"),
        summary=layout.data("summary.json"),
        shortcuts=layout.data("shortcuts.json"),
    output:
        model=directory(layout.result("models/{dataset}")),
    log:
        layout.log("save_model/{dataset}"),
    benchmark:
        layout.benchmark("save_model/{dataset}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(400, arrays=3),
        runtime=scaled(2),
    params:
        job=results.save_model_job,
    script:
        "../scripts/save_model.py"


rule predict:
    """Predict a file with the final model."""
    input:
        model=layout.result("models/{dataset}"),
        rows=results.to_predict,
        vectors=fitting.record_vectors,
    output:
        predictions=layout.result("predictions/{dataset}/{file}.parquet"),
    log:
        layout.log("predict/{dataset}/{file}"),
    benchmark:
        layout.benchmark("predict/{dataset}/{file}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(700, arrays=8, most=4000),
        runtime=scaled(3, text=1),
        gpu=requests.predict_gpus,
    params:
        blank_rows=lambda wildcards: wildcards.file == BLANK_ROWS,
        code=fingerprint("predict"),
    script:
        "../scripts/predict.py"
