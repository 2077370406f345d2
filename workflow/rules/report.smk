rule report:
    """Write one self-contained page about the whole run."""
    input:
        unpack(results.report),
    output:
        page=report(
            layout.result("report.html"),
            caption="../report/page.rst",
            category="Results",
            labels={"what": "report"},
        ),
    log:
        layout.log("report"),
    benchmark:
        layout.benchmark("report")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(600, text=13),
        runtime=scaled(2, text=0.007),
    params:
        job=results.report_job,
        parents={name: own.settings.parents for name, own in plan.datasets.items()},
    script:
        "../scripts/report.py"
