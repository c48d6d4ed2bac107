import inspect
import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# This file, whichever workflow imports it.
TANGLEBANK_SNAKEFILE = Path(inspect.getfile(inspect.currentframe())).absolute()

# Only a module has a `__name__`. A workflow that includes this file gets it as a module too, so
# that none of our variables and rules can take the place of one of its own.
if not (__name__ or TANGLEBANK_SNAKEFILE.samefile(workflow.main_snakefile)):

    module tanglebank_module:
        snakefile:
            TANGLEBANK_SNAKEFILE
        config:
            config

    use rule * from tanglebank_module as tanglebank_*

else:
    sys.path.insert(0, str(TANGLEBANK_SNAKEFILE.parent / "workflow_scripts"))

    from tanglebank.evidence import CHECKS
    from tanglebank.methods import METHODS
    from tanglebank.simulate.published.files import FILES
    from tanglebank.workflow.gathering import OPTIONAL_TABLES
    from tanglebank.workflow.launch import Launch
    from tanglebank.workflow.resources import requests

    launch = Launch(TANGLEBANK_SNAKEFILE, config, workflow, rules, checkpoints)
    workload = launch.workload

    rule all:
        input:
            launch.all_results,

    include: "rules/data.smk"
    include: "rules/infer.smk"
    include: "rules/checks.smk"
    include: "rules/tables.smk"
    include: "rules/report.smk"

    # Snakemake calls these only if ours is the main Snakefile.
    onstart:
        launch.start()

    onerror:
        launch.salvage()

    onsuccess:
        launch.name_results()
