rule cluster:
    """Cluster word vectors, for every K at once."""
    input:
        vectors=plan.earlier_stages,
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
        mem_mb=scaled(1500, 15),
        runtime=scaled(30, 2),
    params:
        job=plan.stage_job,
    script:
        "../scripts/cluster.py"
