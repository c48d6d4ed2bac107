# The checks that fit the data again need no network, so they run beside the main fit.
for check in CHECKS:

    rule:
        name:
            f"check_{check}"
        input:
            launch.guard(f"check_{check}"),
            fits=workload.variant_fits if check == "fitted" else [],
        output:
            result=f"{{folder}}/fits/{{variant}}/{check}.npz",
        log:
            f"{{folder}}/fits/{{variant}}/{check}.log",
        wildcard_constraints:
            folder=workload.analysis_folders,
            variant="[^/]+",
        conda:
            "../envs/tanglebank.yaml"
        threads: 1 if check == "fitted" else workload.check_threads
        resources:
            **requests(workload.check_needs, workload.memory_gb),
        params:
            analysis=workload.analysis,
            check=check,
            key=workload.check_key,
            owner=workload.owner,
        script:
            "../workflow_scripts/check.py"


rule gather_checks:
    input:
        launch.guard("gather_checks"),
        fits=workload.fit_files,
        checks=workload.check_files,
    output:
        checks="{folder}/checks.npz",
    log:
        "{folder}/logs/tanglebank/checks.log",
    wildcard_constraints:
        folder=workload.analysis_folders,
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        analysis=workload.analysis,
        optional=lambda wildcards: [f"{wildcards.folder}/held_out.tsv"],
        key=workload.checks_key,
        owner=workload.owner,
    script:
        "../workflow_scripts/gather_checks.py"


rule predict:
    input:
        launch.guard("predict"),
        data=ancient(workload.data_files),
        fits=workload.fit_files,
    output:
        predictions="{folder}/predictions.tsv",
    log:
        "{folder}/logs/tanglebank/predict.log",
    wildcard_constraints:
        folder=workload.analysis_folders,
    conda:
        "../envs/tanglebank.yaml"
    resources:
        **requests(workload.gathering_needs, workload.memory_gb),
    params:
        analysis=workload.analysis,
        key=workload.tables_key,
        owner=workload.owner,
    script:
        "../workflow_scripts/predict.py"
