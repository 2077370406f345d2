rule cluster:
    """Cluster word vectors, for every K at once."""
    input:
        vectors=fitting.earlier_stages,
    output:
        clusters=layout.stage("cluster"),
    log:
        layout.log("cluster/{scope}/{key}"),
    benchmark:
        layout.benchmark("cluster/{scope}/{key}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(600, arrays=4),
        runtime=scaled(3),
    params:
        job=fitting.stage_job,
    script:
        "../scripts/cluster.py"
