# An analysis's jobs depend on what its data hold, and in an imported workflow another rule may
# make those. They are read and checked once this has passed.
checkpoint await_data:
    input:
        launch.awaited_files,
    output:
        touch(".snakemake/tanglebank/{analysis}/made"),
    wildcard_constraints:
        analysis=launch.awaited_analyses,
    localrule: True


rule download:
    input:
        launch.guard("download"),
    output:
        file="{folder}/{name}",
    log:
        "{folder}/logs/tanglebank/{name}.log",
    wildcard_constraints:
        folder=workload.download_folders,
        name=workload.downloads,
    # Compute nodes are often offline.
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        # The same bytes from elsewhere need no rerun, and Snakemake does not track a parameter
        # whose function takes `output`.
        source=lambda wildcards, output: workload.published_dir,
        key=lambda wildcards: FILES[wildcards.name].sha256,
    script:
        "../workflow_scripts/download.py"


rule simulate:
    input:
        launch.guard("simulate"),
        published=lambda wildcards: workload.study(wildcards).published_files(),
    output:
        runs="{folder}/runs/{shard}.npz",
    log:
        "{folder}/logs/tanglebank/simulate.{shard}.log",
    wildcard_constraints:
        folder=workload.study_folders,
    group:
        "data"
    conda:
        "../envs/tanglebank.yaml"
    resources:
        **requests(workload.simulation_needs, workload.memory_gb, in_turn=2),
    params:
        study=workload.study,
        key=lambda wildcards: workload.study(wildcards).runs_key(wildcards.shard),
        owner=workload.owner,
    script:
        "../workflow_scripts/simulate.py"


rule rates:
    input:
        launch.guard("rates"),
        runs="{folder}/runs/{shard}.npz",
    output:
        data="{folder}/data/{shard}.npz",
    log:
        "{folder}/logs/tanglebank/rates.{shard}.log",
    wildcard_constraints:
        folder=workload.study_folders,
    group:
        "data"
    conda:
        "../envs/tanglebank.yaml"
    resources:
        **requests(workload.simulation_needs, workload.memory_gb, in_turn=2),
    params:
        study=workload.study,
        key=lambda wildcards: workload.study(wildcards).observed_key(wildcards.shard),
        owner=workload.owner,
    script:
        "../workflow_scripts/rates.py"
