for method in METHODS:
    # So that `--group-components quick=N` covers every method's group.
    workflow.parent_groupids[f"quick_{method}"] = "quick"

    rule:
        name:
            f"infer_{method}"
        input:
            data=plan.fit_inputs,
        output:
            result="{fit}.pickle",
            edges="{fit}.tsv",
        log:
            "{fit}.log",
        wildcard_constraints:
            fit=plan.fits_of(method),
        group:
            plan.fit_group
        conda:
            "../envs/tanglebank.yaml"
        resources:
            **requests(plan.fit_needs),
        params:
            unit=lambda wildcards: plan.fit(wildcards)[0],
            job=lambda wildcards: plan.fit(wildcards)[1],
            fingerprint=plan.fit_fingerprint,
        script:
            "../workflow_scripts/infer.py"
