"""Observes a shard's runs: levels, and for series their rates."""

from typing import TYPE_CHECKING

from tanglebank.workflow.job import running
from tanglebank.workflow.simulation import observe_runs
from tanglebank.workflow.storage import load, save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    cases = snakemake.params.study.shards[snakemake.wildcards.shard]
    save(snakemake.output.data, observe_runs(cases, load(snakemake.input.runs)))
