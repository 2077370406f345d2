rule embed:
    """Train words, sentences, documents and classes into one vector space."""
    input:
        unpack(fitting.training_set),
    output:
        embedding=layout.stage("embed"),
    log:
        layout.log("embed/{scope}/{key}"),
    benchmark:
        layout.benchmark("embed/{scope}/{key}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(600, text=40),
        runtime=scaled(2, text=0.1),
    params:
        job=fitting.stage_job,
    script:
        "../scripts/embed.py"
