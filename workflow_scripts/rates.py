"""Observes a shard's runs: levels, and for series their rates."""

from typing import TYPE_CHECKING

from tanglebank.archive import read_archive
from tanglebank.workflow.job import running
from tanglebank.workflow.simulation import observe_runs
from tanglebank.workflow.storage import write_value

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    cases = snakemake.params.study.shards[snakemake.wildcards.shard]
    write_value(snakemake.output.data, observe_runs(cases, read_archive(snakemake.input.runs)))
