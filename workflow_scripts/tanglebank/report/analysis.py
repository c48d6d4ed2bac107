"""The report on a user's own data."""

from collections.abc import Sequence

import pandas as pd

from tanglebank.data import Survey
from tanglebank.errors import counted
from tanglebank.report.agreement import agreement_section
from tanglebank.report.checks import belief, checks_section
from tanglebank.report.communities import community_sections
from tanglebank.report.convergence import convergence_section, verdict
from tanglebank.report.courses import courses_section
from tanglebank.report.cuts import cut_section
from tanglebank.report.edges import (
    finding,
    matrix_section,
    network_section,
    table_section,
)
from tanglebank.report.effects import effects_section
from tanglebank.report.maps import abundance_section, spatial_sections
from tanglebank.report.next_steps import next_section
from tanglebank.report.page import Block, Notice, Page, Section, Table
from tanglebank.report.paper import methods_section
from tanglebank.report.reading import extent, reading_section
from tanglebank.report.regulators import regulator_sections
from tanglebank.report.result import Result
from tanglebank.report.timelines import timelines_section

# The rows of a long table, for one method and for all together.
MOST_ROWS, ROW_BUDGET = 2000, 6000
CAVEATS = {
    "series": (
        "An edge means that the level of one variable, here called its regulator, helps to predict "
        "how another changes. That is a hypothesis to test: something that was not measured can "
        "give the same pattern."
    ),
    "survey": (
        "An association in a survey is not a demonstrated interaction. Species that need the "
        "same unmeasured conditions also occur together, and a survey says little about which "
        "of two species acts on the other. Here a “regulator” is a species whose abundance helps "
        "to predict that of a “target”."
    ),
}
SCORE_HEADINGS = {"method": "Method", "auroc": "AUROC", "auprec": "AUPREC"}
UNSCORED = {
    "true_in_priors": "that the priors hold",
    "true_unmeasured": "of genes that the data lack",
}


def analysis_page(name: str, results: Sequence[Result], scores: pd.DataFrame | None = None) -> Page:
    """`scores` has a row per method, where the true network is known."""
    data = results[0].data
    # A series may be of genes or of species, and nothing in a file says which.
    subject = "Species associations" if isinstance(data, Survey) else "Network of influences"
    most_rows = min(MOST_ROWS, ROW_BUDGET // len(results))
    sections = [
        _summary(results),
        reading_section(data, results),
        *(_method_section(result, most_rows) for result in results),
        agreement_section(results),
        _truth_section(scores),
        abundance_section(data, results[0])
        if isinstance(data, Survey)
        else courses_section(data, results[0]),
        methods_section(results),
    ]
    return Page(f"{subject}: {name}", sections)


def _summary(results: Sequence[Result]) -> Section:
    data, checked = results[0].data, [result for result in results if result.checks.ran]

    def prefix(result: Result) -> str:
        return f"{result.name}: " * (len(results) > 1)

    blocks: list[Block] = [
        extent(data),
        [f"{result.name}: {finding(result)}" for result in results],
        *(belief(result, prefix(result)) for result in checked or results[:1]),
        *(prefix(result) + note for result in results for note in result.network.notes),
        *(verdict(result) for result in results if _may_sample(result)),
        Notice(CAVEATS[data.kind]) if isinstance(data, Survey) else CAVEATS[data.kind],
    ]
    return Section("Summary", blocks)


def _may_sample(result: Result) -> bool:
    """Whether a reader would ask if the method converged."""
    return result.probabilities or not result.network.convergence.empty


def _method_section(result: Result, most_rows: int) -> Section:
    data = result.data
    blocks = [
        network_section(result),
        *regulator_sections(result, most_rows),
        effects_section(result),
        table_section(result, most_rows),
        cut_section(result),
        checks_section(result, most_rows),
        next_section(result),
        *community_sections(result),
        convergence_section(result, most_rows),
        matrix_section(result),
        *(
            spatial_sections(data, result)
            if isinstance(data, Survey)
            else [timelines_section(data, result)]
        ),
    ]
    return Section(f"Results of {result.name}", blocks, folded=result.number > 1)


def _truth_section(scores: pd.DataFrame | None) -> Section:
    title = "Against the true network"
    if scores is None:
        return Section(title, [])
    caption = (
        "The areas under the ROC and precision-recall curves. A perfect ranking gets 1; a random "
        "one gets an AUROC of 0.5, and an AUPREC equal to the share of candidates that are true."
    )
    for column, why in UNSCORED.items():
        if column in scores and (count := int(scores[column].max())):
            caption += f" The scores leave out {counted(count, 'true edge')} {why}."
    table = scores[list(SCORE_HEADINGS)].rename(columns=SCORE_HEADINGS)
    return Section(title, [Table(table, caption)])
