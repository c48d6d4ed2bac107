rule simulate:
    output:
        runs="{folder}/runs/{shard}.pickle",
    log:
        "{folder}/logs/simulate.{shard}.log",
    wildcard_constraints:
        folder=any_of(plan.studies),
    conda:
        "../envs/tanglebank.yaml"
    params:
        study=plan.unit,
        fingerprint=lambda wildcards: plan.unit(wildcards).runs_fingerprint(wildcards.shard),
    script:
        "../workflow_scripts/simulate.py"
