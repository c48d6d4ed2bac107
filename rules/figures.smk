from tanglebank.workflow.figures import CHAPTER, FigurePlan

with briefly():
    figure_plan = FigurePlan(plan, config)


# The figures are not outputs, since a subset may leave some out. The report holds them all.
rule draw_study:
    input:
        rules.score_study.output.scores,
        plan.fit_files,
    output:
        chapter=f"{{folder}}/{CHAPTER}",
        means="{folder}/means.tsv",
        paired="{folder}/paired.tsv",
        anova="{folder}/anova.tsv",
        effects="{folder}/effects.tsv",
    log:
        "{folder}/logs/figures.log",
    wildcard_constraints:
        folder=any_of(plan.studies),
    conda:
        "../envs/tanglebank.yaml"
    resources:
        **requests(plan.gathering_needs),
    params:
        study=plan.unit,
        report_folder=plan.outdir,
        fingerprint=figure_plan.fingerprint,
    script:
        "../workflow_scripts/draw_study.py"


# Not outputs of draw_study, since only some studies have them.
rule study_details:
    input:
        chapter=rules.draw_study.output.chapter,
    output:
        table="{folder}/{table}.tsv",
    log:
        "{folder}/logs/{table}.log",
    wildcard_constraints:
        folder=any_of(plan.studies),
        table="edges|clusters",
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        fingerprint=figure_plan.fingerprint,
    script:
        "../workflow_scripts/study_details.py"


rule judge_claims:
    input:
        figure_plan.scores,
        plan.detail_files(),
        [path for study in plan.studies.values() for path in study.fit_files()],
    output:
        claims="{folder}/claims.tsv",
    log:
        "{folder}/logs/claims.log",
    wildcard_constraints:
        folder=any_of(figure_plan.report_folders),
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        studies=lambda wildcards: list(plan.studies.values()),
        fingerprint=figure_plan.run_fingerprint,
    script:
        "../workflow_scripts/judge_claims.py"


rule report_studies:
    input:
        claims=rules.judge_claims.output.claims,
        chapters=figure_plan.chapters,
    output:
        page=report("{folder}/report.html", category="Studies"),
    log:
        "{folder}/logs/report.log",
    wildcard_constraints:
        folder=any_of(figure_plan.report_folders),
    localrule: True
    conda:
        "../envs/tanglebank.yaml"
    params:
        fingerprint=figure_plan.run_fingerprint,
    script:
        "../workflow_scripts/report_studies.py"
