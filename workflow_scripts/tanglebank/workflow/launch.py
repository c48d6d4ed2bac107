"""What the Snakefile does before any job starts, on the machine that submits and on a node."""

import os
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tanglebank.errors import InputError
from tanglebank.workflow.config import make_plan
from tanglebank.workflow.plan import Plan
from tanglebank.workflow.storage import load, save

PLAN_VARIABLE = "TANGLEBANK_PLAN"


@contextmanager
def briefly() -> Iterator[None]:
    """End with one line, and no traceback, on a fault that the user can mend."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"tanglebank: {error}")


def find_plan(workflow: Any, config: Mapping[str, Any]) -> Plan:
    """A cluster job reads the Snakefile again. It takes the plan that it was submitted under,
    which spares checking the data and is safe from edits to the config while it was queued."""
    if not workflow.is_main_process and PLAN_VARIABLE in os.environ:
        return load(os.environ[PLAN_VARIABLE])
    return make_plan(config, Path(workflow.basedir, "config.yaml"))


def start(workflow: Any, plan: Plan) -> None:
    if not workflow.local_exec:
        _require_submittable(list(plan.units), workflow.config_settings.config_args or ())
    plan.claim_folders()
    path = Path(next(iter(plan.units)), ".plan.pickle").resolve()
    save(path, plan)
    os.environ[PLAN_VARIABLE] = str(path)


def _require_submittable(folders: Sequence[str], settings: Sequence[str]) -> None:
    """Snakemake quotes a job's arguments for Python, not the shell, and splits paths at commas."""
    for text in (*folders, *settings):
        if repr(text) != f"'{text}'" or (text in folders and "," in text):
            raise InputError(
                f"Snakemake cannot pass {text!r} to a cluster. Choose an `outdir` without commas, "
                "apostrophes or backslashes, and put settings with the last two in a config file."
            )


def prepare_python(scripts: str) -> None:
    """Have jobs import the package that the Snakefile did, even if another copy is installed."""
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [scripts, os.getenv("PYTHONPATH")]))
    # Snakemake puts this path into shell commands as it is, which fails if it holds a space.
    sys.executable = shlex.quote(sys.executable)
