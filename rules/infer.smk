# The key covers the values in an analysis's data file. That file is no input here, so that to
# rename it, or save it in another form, fits nothing again.
for method in METHODS:

    rule:
        name:
            f"infer_{method}"
        input:
            launch.guard(f"infer_{method}"),
            earlier_stages=workload.fit_inputs,
        output:
            result="{folder}/fits/{variant}/{block}.npz",
            edges="{folder}/fits/{variant}/{block}.tsv",
        log:
            "{folder}/fits/{variant}/{block}.log",
        wildcard_constraints:
            folder=workload.folders_fitting(method),
            variant="[^/]+",
            block=r"[^/]*block_\d+",
        group:
            workload.fit_group
        conda:
            "../envs/tanglebank.yaml"
        threads: workload.fit_threads
        resources:
            **requests(workload.fit_needs, workload.memory_gb),
        params:
            investigation=workload.investigation,
            job=workload.fit_job,
            key=workload.fit_key,
            owner=workload.owner,
        script:
            "../workflow_scripts/infer.py"


# For a method such as regulon, whose blocks of targets all start from one result.
rule share_stage:
    input:
        launch.guard("share_stage"),
    output:
        shared="{folder}/fits/{variant}/shared.npz",
    log:
        "{folder}/fits/{variant}/shared.log",
    wildcard_constraints:
        folder=workload.analysis_folders,
        variant="[^/]+",
    conda:
        "../envs/tanglebank.yaml"
    resources:
        **requests(workload.shared_needs, workload.memory_gb),
    params:
        analysis=workload.analysis,
        key=lambda wildcards: workload.analysis(wildcards).shared_key(wildcards.variant),
        owner=workload.owner,
    script:
        "../workflow_scripts/share_stage.py"
