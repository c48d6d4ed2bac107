rule rates:
    input:
        runs=rules.simulate.output.runs,
    output:
        data="{folder}/data/{shard}.pickle",
    log:
        "{folder}/logs/rates.{shard}.log",
    wildcard_constraints:
        folder=any_of(plan.studies),
    group:
        "data"
    conda:
        "../envs/tanglebank.yaml"
    resources:
        **requests(plan.simulation_needs),
    params:
        study=plan.unit,
        fingerprint=lambda wildcards: plan.unit(wildcards).data_fingerprint(wildcards.shard),
    script:
        "../workflow_scripts/rates.py"
