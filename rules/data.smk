rule simulate:
    input:
        lambda wildcards: plan.unit(wildcards).published_files(),
    output:
        runs="{folder}/runs/{shard}.pickle",
    log:
        "{folder}/logs/simulate.{shard}.log",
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
        fingerprint=lambda wildcards: plan.unit(wildcards).runs_fingerprint(wildcards.shard),
    script:
        "../workflow_scripts/simulate.py"


rule download:
    output:
        file=f"{plan.downloads}/{{name}}",
    log:
        f"{plan.downloads}/logs/{{name}}.log",
    wildcard_constraints:
        name=any_of(FILES),
    # Compute nodes are often offline.
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        # Snakemake does not track a Path, and the same bytes from elsewhere need no rerun.
        folder=plan.published_dir,
    script:
        "../workflow_scripts/download.py"
