"""Beside each job's first output, the fingerprint of what it was made from.

Snakemake records `params` in the working directory, so it takes a result for current if that
record is lost, or if a run from another directory has since replaced the result. A stamp stays
with its result.
"""

from functools import partial
from pathlib import Path
from typing import Any

from tanglebank.workflow.storage import write_text


def stamp_file(output: str) -> Path:
    return Path(output).with_name(f".{Path(output).name}.stamp")


def write_stamp(output: str, fingerprint: str) -> None:
    write_text(stamp_file(output), fingerprint)


def is_current(output: str, fingerprint: str) -> bool:
    stamp = stamp_file(output)
    return Path(output).exists() and stamp.exists() and stamp.read_text("utf-8") == fingerprint


def rerun_stale_jobs(workflow: Any) -> None:
    """Have Snakemake rerun any job whose `fingerprint` parameter is not the one in its stamp.

    Input functions are what Snakemake calls for just the jobs that a run's targets depend on,
    before it decides which to run. Like its own check, this one obeys `--rerun-triggers`.
    """
    for rule in workflow.rules:
        if rule.params.get("fingerprint"):
            rule.set_input(partial(_force_if_stale, workflow, rule))


def _force_if_stale(workflow: Any, rule: Any, wildcards: Any) -> list[str]:
    output = rule.output[0].apply_wildcards(dict(wildcards.items()))
    triggers = {trigger.item_to_choice() for trigger in workflow.rerun_triggers}
    checked = workflow.is_main_process and "params" in triggers and Path(output).exists()
    if checked and not is_current(output, rule.params.fingerprint(wildcards)):
        workflow.dag.forcefiles.add(output)
    return []
