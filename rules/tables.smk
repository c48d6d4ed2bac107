rule gather:
    input:
        launch.guard("gather"),
        data=ancient(workload.data_files),
        fits=workload.fit_files,
    output:
        edges="{folder}/edges.tsv",
        networks="{folder}/networks.npz",
        provenance="{folder}/provenance.json",
    log:
        "{folder}/logs/tanglebank/gather.log",
    wildcard_constraints:
        folder=workload.analysis_folders,
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        analysis=workload.analysis,
        optional=workload.optional_tables,
        key=workload.tables_key,
        owner=workload.owner,
    script:
        "../workflow_scripts/gather.py"


# So that a table which `gather` writes only if it has rows can be asked for by its name.
rule optional_table:
    input:
        launch.guard("optional_table"),
        networks="{folder}/networks.npz",
    output:
        table="{folder}/{table}.tsv",
    log:
        "{folder}/logs/tanglebank/{table}.log",
    wildcard_constraints:
        folder=workload.analysis_folders,
        table="|".join(OPTIONAL_TABLES),
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        key=workload.tables_key,
        owner=workload.owner,
    script:
        "../workflow_scripts/optional_table.py"


rule survey_tables:
    input:
        launch.guard("survey_tables"),
        fits=workload.fit_files,
    output:
        undirected=report("{folder}/undirected.tsv", category="{folder}"),
    log:
        "{folder}/logs/tanglebank/survey_tables.log",
    wildcard_constraints:
        folder=workload.analysis_folders,
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        analysis=workload.analysis,
        key=workload.tables_key,
        owner=workload.owner,
    script:
        "../workflow_scripts/survey_tables.py"


rule regulator_tables:
    input:
        launch.guard("regulator_tables"),
        fits=workload.fit_files,
    output:
        regulators="{folder}/regulators.tsv",
        activities="{folder}/activities.tsv",
    log:
        "{folder}/logs/tanglebank/regulator_tables.log",
    wildcard_constraints:
        folder=workload.analysis_folders,
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        analysis=workload.analysis,
        key=workload.tables_key,
        owner=workload.owner,
    script:
        "../workflow_scripts/regulator_tables.py"


rule target_edges:
    input:
        launch.guard("target_edges"),
        fits=workload.target_fits,
    output:
        edges="{folder}/targets/{target}.tsv",
    log:
        "{folder}/logs/tanglebank/target.{target}.log",
    wildcard_constraints:
        folder=workload.analysis_folders,
        target="[^/]+",
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        analysis=workload.analysis_or_part,
        key=lambda wildcards: workload.analysis_or_part(wildcards).tables_key,
        owner=workload.owner,
    script:
        "../workflow_scripts/target_edges.py"


rule score_analysis:
    input:
        launch.guard("score_analysis"),
        data=ancient(workload.data_files),
        fits=workload.fit_files,
    output:
        scores="{folder}/scores.tsv",
    log:
        "{folder}/logs/tanglebank/score.log",
    wildcard_constraints:
        folder=workload.analysis_folders,
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        analysis=workload.analysis,
        key=workload.tables_key,
        owner=workload.owner,
    script:
        "../workflow_scripts/score_analysis.py"


rule score_study:
    input:
        launch.guard("score_study"),
        fits=workload.fit_files,
    output:
        scores="{folder}/scores.tsv",
        provenance="{folder}/provenance.json",
    log:
        "{folder}/logs/tanglebank/score.log",
    wildcard_constraints:
        folder=workload.study_folders,
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        study=workload.study,
        key=workload.tables_key,
        owner=workload.owner,
    script:
        "../workflow_scripts/score_study.py"
