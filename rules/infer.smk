# The key covers the values in an analysis's data file. That file is no input here, so that to
# rename it, or save it in another form, fits nothing again.
for method in METHODS:

    rule:
        name:
            f"infer_{method}"
        input:
            launch.guard(f"infer_{method}"),
            data_and_members=workload.fit_inputs,
        output:
            result="{folder}/fits/{variant}/{block}.npz",
            edges="{folder}/fits/{variant}/{block}.tsv",
        log:
            "{folder}/fits/{variant}/{block}.log",
        wildcard_constraints:
            folder=workload.folders_fitting(method),
            variant="[^/]+",
            block="[^/]+",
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
