from snakemake.iocontainers import Wildcards

from tanglebank.digests import value_digest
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


rule report_studies:
    input:
        figure_plan.chapters,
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
        fingerprint=lambda wildcards: value_digest(
            [
                (folder, figure_plan.fingerprint(Wildcards(fromdict={"folder": folder})))
                for folder in plan.studies
            ]
        ),
    script:
        "../workflow_scripts/report_studies.py"
