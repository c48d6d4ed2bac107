"""Runs a study's simulator for one shard."""

from typing import TYPE_CHECKING

from tanglebank.workflow.job import running
from tanglebank.workflow.simulation import run_simulators
from tanglebank.workflow.storage import write_value

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    study = snakemake.params.study
    runs = run_simulators(study.shards[snakemake.wildcards.shard], study.seed)
    write_value(snakemake.output.runs, runs)
