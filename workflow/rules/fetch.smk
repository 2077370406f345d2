rule fetch:
    """Link a named resource from the mirror or the cache, downloading it if need be."""
    output:
        file=layout.resource(),
    log:
        layout.log("fetch/{resource}/{file}"),
    benchmark:
        layout.benchmark("fetch/{resource}/{file}")
    localrule: True
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(150),
        runtime=scaled(120),
    params:
        job=reading.fetch_job,
    script:
        "../scripts/fetch.py"
