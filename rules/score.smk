rule gather:
    input:
        plan.fit_files,
    output:
        "{folder}/edges.tsv",
        "{folder}/convergence.tsv",
        "{folder}/provenance.json",
    log:
        "{folder}/logs/gather.log",
    wildcard_constraints:
        folder=any_of(plan.analyses),
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        analysis=plan.unit,
        fingerprint=plan.tables_fingerprint,
    script:
        "../workflow_scripts/gather.py"


rule target_edges:
    input:
        plan.target_files,
    output:
        edges="{folder}/targets/{target}.tsv",
    log:
        "{folder}/logs/target.{target}.log",
    wildcard_constraints:
        folder=any_of(plan.analyses),
        target="[^/]+",
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        analysis=plan.unit,
        target=plan.target,
        fingerprint=plan.tables_fingerprint,
    script:
        "../workflow_scripts/target_edges.py"


rule score_analysis:
    input:
        plan.fit_files,
    output:
        scores="{folder}/scores.tsv",
    log:
        "{folder}/logs/score.log",
    wildcard_constraints:
        folder=any_of(plan.analyses),
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        analysis=plan.unit,
        fingerprint=plan.tables_fingerprint,
    script:
        "../workflow_scripts/score_analysis.py"


rule score_study:
    input:
        plan.fit_files,
    output:
        scores="{folder}/scores.tsv",
        provenance="{folder}/provenance.json",
    log:
        "{folder}/logs/score.log",
    wildcard_constraints:
        folder=any_of(plan.studies),
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        study=plan.unit,
        fingerprint=plan.tables_fingerprint,
    script:
        "../workflow_scripts/score_study.py"
