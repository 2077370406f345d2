# Parts are the fitted stages that models share. One that learns nothing from a training set is
# fitted once, in the scope "shared"; the others, in the scope of each set.


rule vectors:
    """Read word vectors, or train them."""
    input:
        unpack(plan.fit_part),
    output:
        part=at.part("vectors"),
    log:
        at.log("vectors/{scope}/{part}"),
    benchmark:
        at.benchmark("vectors/{scope}/{part}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1500, 15),
        runtime=scaled(30, 2),
    params:
        job=plan.part_job,
    script:
        "../scripts/fit_part.py"


# Cluster word vectors, for every K at once.
use rule vectors as cluster with:
    output:
        part=at.part("cluster"),
    log:
        at.log("cluster/{scope}/{part}"),
    benchmark:
        at.benchmark("cluster/{scope}/{part}")


# Compile WordNet, a lexicon or MetaMap's output into tables that a model can carry.
use rule vectors as knowledge with:
    output:
        part=at.part("knowledge"),
    log:
        at.log("knowledge/{scope}/{part}"),
    benchmark:
        at.benchmark("knowledge/{scope}/{part}")


# Train the multi-level embedding.
use rule vectors as embed with:
    output:
        part=at.part("embed"),
    log:
        at.log("embed/{scope}/{part}"),
    benchmark:
        at.benchmark("embed/{scope}/{part}")


# Infer sentence and document vectors, and solve CLASS-SIM's transport problems.
use rule vectors as features with:
    output:
        part=at.part("features"),
        layer=at.part("layers"),
    log:
        at.log("features/{scope}/{part}"),
    benchmark:
        at.benchmark("features/{scope}/{part}")
    wildcard_constraints:
        scope="datasets/[^/]+/[^/]+",


rule annotate:
    """Give each token of a dataset its concept, or its syntax."""
    input:
        tokens=at.data("tokens.parquet"),
        part=at.part("knowledge", "shared"),
    output:
        layer=at.part("layers", "datasets/{dataset}"),
    log:
        at.log("annotate/{dataset}/{part}"),
    benchmark:
        at.benchmark("annotate/{dataset}/{part}")
    conda:
        "../../envs/fewlabel.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 25),
        runtime=scaled(20, 3),
    params:
        code=fingerprint("annotate"),
    script:
        "../scripts/annotate.py"
