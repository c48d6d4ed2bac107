rule compile_kernels:
    output:
        touch(plan.kernels),
    log:
        f"{plan.kernels}.log",
    conda:
        "../envs/tanglebank.yaml"
    params:
        plan=plan,
        fingerprint=plan.kernels_fingerprint(),
    script:
        "../workflow_scripts/compile_kernels.py"


for method in METHODS:

    rule:
        name:
            f"infer_{method}"
        input:
            data=plan.fit_inputs,
            kernels=ancient(plan.kernels),
        output:
            result="{fit}.pickle",
            edges="{fit}.tsv",
        log:
            "{fit}.log",
        wildcard_constraints:
            fit=plan.fits_of(method),
        conda:
            "../envs/tanglebank.yaml"
        params:
            unit=lambda wildcards: plan.fit(wildcards)[0],
            job=lambda wildcards: plan.fit(wildcards)[1],
            fingerprint=plan.fit_fingerprint,
        script:
            "../workflow_scripts/infer.py"
