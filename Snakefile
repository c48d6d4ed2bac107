import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

sys.path.insert(0, str(Path(workflow.basedir, "workflow_scripts")))

from tanglebank.data.published import FILES
from tanglebank.errors import InputError
from tanglebank.methods import METHODS
from tanglebank.workflow.config import make_plan
from tanglebank.workflow.plan import any_of

try:
    plan = make_plan(config, Path(workflow.basedir, "config.yaml"))
except InputError as error:
    sys.exit(f"tanglebank: {error}")


rule all:
    input:
        plan.outputs(),


include: "rules/data.smk"
include: "rules/rates.smk"
include: "rules/infer.smk"
include: "rules/score.smk"
include: "rules/report.smk"
include: "rules/figures.smk"


onstart:
    plan.claim_folders()


onsuccess:
    logger.info("Results:\n" + "\n".join(filter(os.path.exists, plan.outputs())))
