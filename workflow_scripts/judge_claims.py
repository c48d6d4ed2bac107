"""Says which of the sources' findings the run's studies reproduce."""

from typing import TYPE_CHECKING

from tanglebank.workflow.claims import write_claims
from tanglebank.workflow.job import running

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    write_claims(snakemake.output.claims, snakemake.params.studies)
