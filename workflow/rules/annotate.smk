rule knowledge:
    """Compile WordNet, a lexicon or MetaMap's output into tables that a model can carry."""
    input:
        files=fitting.stage_files,
    output:
        source=layout.stage("knowledge"),
    log:
        layout.log("knowledge/{scope}/{key}"),
    benchmark:
        layout.benchmark("knowledge/{scope}/{key}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(900, text=15, most=16000),
        runtime=scaled(3, text=0.05),
    params:
        job=fitting.stage_job,
    script:
        "../scripts/knowledge.py"


rule annotate:
    """Give each token of a dataset its concept, or its syntax."""
    input:
        tokens=layout.data("tokens.parquet"),
        source=layout.stage("knowledge", "shared"),
    output:
        layer=layout.stage("layers", "datasets/{dataset}"),
    log:
        layout.log("annotate/{dataset}/{key}"),
    benchmark:
        layout.benchmark("annotate/{dataset}/{key}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(700, text=20, arrays=2),
        runtime=requests.annotate_minutes,
    params:
        code=fingerprint("annotate"),
    script:
        "../scripts/annotate.py"
