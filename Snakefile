import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

SCRIPTS = str(Path(workflow.basedir, "workflow_scripts"))
sys.path.insert(0, SCRIPTS)

from tanglebank.data.published import FILES
from tanglebank.methods import METHODS
from tanglebank.workflow.launch import briefly, find_plan, prepare_python, start
from tanglebank.workflow.plan import any_of
from tanglebank.workflow.resources import requests
from tanglebank.workflow.salvage import remove_partial_tables, write_partial_tables
from tanglebank.workflow.stamps import rerun_stale_jobs

prepare_python(SCRIPTS)
with briefly():
    plan = find_plan(workflow, config)


rule all:
    input:
        plan.outputs(),
        plan.side_outputs(),


include: "rules/data.smk"
include: "rules/rates.smk"
include: "rules/infer.smk"
include: "rules/score.smk"
include: "rules/report.smk"
include: "rules/figures.smk"


rerun_stale_jobs(workflow)


onstart:
    with briefly():
        start(workflow, plan)
    for unit in plan.units.values():
        remove_partial_tables(unit)


onerror:
    for unit in plan.units.values():
        for table in write_partial_tables(unit):
            logger.info(
                f"The methods that finished are in {table}", extra={"results": [str(table)]}
            )


onsuccess:
    results = list(filter(os.path.exists, plan.outputs()))
    logger.info("\n".join(["Results:", *results]), extra={"results": results})
