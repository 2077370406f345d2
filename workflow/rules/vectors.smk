rule vectors:
    """Read word vectors from a file, or train them on a training set's text."""
    input:
        unpack(fitting.training_set),
        files=fitting.stage_files,
    output:
        vectors=layout.stage("vectors"),
    log:
        layout.log("vectors/{scope}/{key}"),
    benchmark:
        layout.benchmark("vectors/{scope}/{key}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(500, text=10, most=2500),
        runtime=scaled(2, text=0.05, most=6),
    params:
        job=fitting.stage_job,
    script:
        "../scripts/vectors.py"
