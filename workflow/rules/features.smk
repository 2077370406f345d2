rule features:
    """Infer sentence and document vectors, and solve CLASS-SIM's transport problems."""
    input:
        unpack(fitting.training_set),
        embedding=fitting.earlier_stages,
    output:
        features=layout.stage("features"),
        layer=layout.stage("layers"),
    log:
        layout.log("features/{scope}/{key}"),
    benchmark:
        layout.benchmark("features/{scope}/{key}")
    wildcard_constraints:
        scope="datasets/[^/]+/[^/]+",
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(700, text=40, arrays=4),
        runtime=scaled(2, text=0.1),
    params:
        job=fitting.stage_job,
    script:
        "../scripts/features.py"
