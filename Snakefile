import inspect
import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# This file, whichever workflow imports it.
TANGLEBANK_SNAKEFILE = Path(inspect.getfile(inspect.currentframe())).absolute()
sys.path.insert(0, str(TANGLEBANK_SNAKEFILE.parent / "workflow_scripts"))

from tanglebank.data.published import FILES
from tanglebank.methods import METHODS
from tanglebank.workflow.launch import Launch
from tanglebank.workflow.resources import requests

launch = Launch(TANGLEBANK_SNAKEFILE, config, workflow, rules, checkpoints)
workload = launch.workload


rule:
    name:
        # Outside a module, an importer's rules share their names with ours.
        "all" if launch.standalone or __name__ else "tanglebank_all"
    input:
        launch.all_results,


include: "rules/data.smk"
include: "rules/infer.smk"
include: "rules/tables.smk"
include: "rules/report.smk"


# A workflow has one handler of each kind, so an importer keeps its own.
if launch.standalone:

    onstart:
        launch.start()

    onerror:
        launch.salvage()

    onsuccess:
        launch.name_results()
