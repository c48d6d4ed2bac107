"""Joins the claims and the studies' parts into one report."""

from typing import TYPE_CHECKING

from tanglebank.archive import read_archive
from tanglebank.studies.figures.chapter import studies_page
from tanglebank.studies.figures.claims import claims_section
from tanglebank.workflow.claims import read_claims
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_text

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    claims = claims_section(read_claims(snakemake.input.claims))
    page = studies_page([*map(read_archive, snakemake.input.chapters)], claims)
    write_text(snakemake.output.page, page.html())
