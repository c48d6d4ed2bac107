# figures/ is not an output, since Snakemake would delete it with any files of the user's own.
# The job replaces only the figures that it wrote, and the page holds them all.
REPORT_FILES = {
    "page": report("{folder}/report.html", category="{folder}"),
    "graph": report("{folder}/network.graphml", category="{folder}"),
}


rule report_series:
    input:
        plan.fit_files,
    output:
        **REPORT_FILES,
    log:
        "{folder}/logs/report.log",
    wildcard_constraints:
        folder=any_of(name for name, unit in plan.analyses.items() if unit.kind == "series"),
    conda:
        "../envs/tanglebank.yaml"
    resources:
        **requests(plan.gathering_needs),
    params:
        analysis=plan.unit,
        fingerprint=plan.report_fingerprint,
    script:
        "../workflow_scripts/report_analysis.py"


use rule report_series as report_survey with:
    output:
        **REPORT_FILES,
        undirected=report("{folder}/undirected.tsv", category="{folder}"),
    wildcard_constraints:
        folder=any_of(name for name, unit in plan.analyses.items() if unit.kind == "survey"),
