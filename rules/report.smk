rule report_analysis:
    input:
        launch.guard("report_analysis"),
        data=ancient(workload.data_files),
        fits=workload.fit_files,
        checks=workload.check_files,
    output:
        page=report("{folder}/report.html", category="{folder}"),
        graph=report("{folder}/network.graphml", category="{folder}"),
        figures="{folder}/figures/index.tsv",
    log:
        "{folder}/logs/tanglebank/report.log",
    wildcard_constraints:
        folder=workload.analysis_folders,
    conda:
        "../envs/tanglebank.yaml"
    resources:
        **requests(workload.gathering_needs, workload.memory_gb),
    params:
        analysis=workload.analysis,
        key=workload.report_key,
        owner=workload.owner,
    script:
        "../workflow_scripts/report_analysis.py"


rule draw_study:
    input:
        launch.guard("draw_study"),
        scores="{folder}/scores.tsv",
        fits=workload.fit_files,
    output:
        chapter="{folder}/figures/chapter.npz",
        figures="{folder}/figures/index.tsv",
    log:
        "{folder}/logs/tanglebank/figures.log",
    wildcard_constraints:
        folder=workload.study_folders,
    conda:
        "../envs/tanglebank.yaml"
    resources:
        **requests(workload.gathering_needs, workload.memory_gb),
    params:
        study=workload.study,
        report_folder=workload.outdir,
        optional=workload.optional_tables,
        key=lambda wildcards: workload.study(wildcards).figures_key,
        owner=workload.owner,
    script:
        "../workflow_scripts/draw_study.py"


# Not outputs of draw_study, since only some studies have them.
rule study_details:
    input:
        launch.guard("study_details"),
        chapter="{folder}/figures/chapter.npz",
    output:
        table="{folder}/{table}.tsv",
    log:
        "{folder}/logs/tanglebank/{table}.log",
    wildcard_constraints:
        folder=workload.study_folders,
        table="edges|clusters|means|paired|anova|effects",
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        key=lambda wildcards: workload.study(wildcards).figures_key,
        owner=workload.owner,
    script:
        "../workflow_scripts/study_details.py"


rule judge_claims:
    input:
        launch.guard("judge_claims"),
        tables=[path for study in workload.studies.values() for path in study.results()],
        fits=[path for study in workload.studies.values() for path in study.fit_files()],
    output:
        claims="{folder}/claims.tsv",
    log:
        "{folder}/logs/tanglebank/claims.log",
    wildcard_constraints:
        folder=workload.overview_folders,
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        studies=lambda wildcards: list(workload.studies.values()),
        key=workload.overview_key,
        owner=workload.owner,
    script:
        "../workflow_scripts/judge_claims.py"


rule report_studies:
    input:
        launch.guard("report_studies"),
        claims="{folder}/claims.tsv",
        chapters=[f"{folder}/figures/chapter.npz" for folder in workload.studies],
    output:
        page=report("{folder}/report.html", category="Studies"),
    log:
        "{folder}/logs/tanglebank/report.log",
    wildcard_constraints:
        folder=workload.overview_folders,
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        key=workload.overview_key,
        owner=workload.owner,
    script:
        "../workflow_scripts/report_studies.py"
