"""Fills the kernel cache before the fits fan out."""

from typing import TYPE_CHECKING

from tanglebank.workflow.job import logged
from tanglebank.workflow.warming import warm_up

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    warm_up(snakemake.params.plan.methods())
