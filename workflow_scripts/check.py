"""Runs one check of one method's network."""

from typing import TYPE_CHECKING

from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_value

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    analysis, variant = snakemake.params.analysis, snakemake.wildcards.variant
    result = analysis.check(variant, snakemake.params.check, snakemake.threads)
    write_value(snakemake.output.result, result)
