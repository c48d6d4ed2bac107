"""A study's part of the report, and the page that joins the parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import get_args

import pandas as pd

from tanglebank.drawing.style import styled
from tanglebank.errors import InputError, counted
from tanglebank.report.page import Block, Notice, Page, Section, Table
from tanglebank.report.pictures import Picture
from tanglebank.studies.figures.findings import (
    Findings,
)
from tanglebank.studies.figures.overview import comparison_section, mean_areas
from tanglebank.studies.results import LeftOut, Results
from tanglebank.studies.schema import DetailName, FigureKind, TableName


@dataclass(frozen=True, eq=False)
class Chapter:
    section: Section
    summary: Mapping[str, object]
    """The study's row in the report's overview."""
    tables: Mapping[TableName, pd.DataFrame]
    """The statistics of all its figures."""
    details: Mapping[DetailName, pd.DataFrame]
    areas: pd.Series
    """Each method's mean AUROC."""


def study_chapter(
    name: str, description: str, folder: str, figures: Mapping[str, FigureKind], results: Results
) -> Chapter:
    """`folder` is where the study's files are, as seen from the report."""
    findings = {key: _findings(key, figure, results) for key, figure in figures.items()}
    blocks: list[Block] = [description] if description else []
    blocks += [_design(results, folder), *_convergence(results)]
    blocks += [
        Section(figure.title or key.replace("_", " ").capitalize(), findings[key].blocks)
        for key, figure in figures.items()
    ]
    scores = results.scores
    summary = {
        "Study": name,
        "Runs": scores["run"].nunique(),
        "Methods": scores["method"].nunique(),
        "Fits": len(scores),
        "Not converged": scores["unconverged"].sum(),
        "CPU seconds": scores["cpu_seconds"].sum(),
    }
    tables = {table: _stacked(findings, table, results.factors) for table in get_args(TableName)}
    details = {
        table: results.edges() if table == "edges" else _stacked(findings, table, results.factors)
        for table in {figure.detail for figure in figures.values() if figure.detail}
    }
    return Chapter(Section(name, blocks), summary, tables, details, mean_areas(results))


def studies_page(chapters: Sequence[Chapter], *claims: Section) -> Page:
    table = pd.DataFrame(chapter.summary for chapter in chapters)
    overview: list[Block] = [
        "Each study runs some methods on some data. Where the true network is known, AUROC and "
        "AUPREC are the areas under the ROC and precision-recall curves: 1 is perfect, and "
        "guessing gives an AUROC of 0.5. Every number and verdict here is computed from this "
        "run's results, so a small run leaves much undecided.",
        Table(
            table,
            "A run is one draw from a simulator, or one reading of real data. A fit is one method "
            "on one data set.",
            {"CPU seconds": ",.1f"},
        ),
    ]
    comparison = comparison_section({each.section.title: each.areas for each in chapters})
    opening = [comparison, Section("Overview", overview), *claims]
    return Page("Studies", [*opening, *(each.section for each in chapters)])


@styled()
def _findings(name: str, figure: FigureKind, results: Results) -> Findings:
    try:
        figure.check(results.design, "Left out, since it does not suit this study")
    except InputError as error:
        return Findings([str(error)])
    try:
        chosen = results.where(figure.where)
        findings = resolve_name(f"{__package__}.{figure.drawn_by}")(figure, chosen)
    except LeftOut as reason:
        return Findings([f"Left out, since {reason}."])
    note = ""
    if figure.where:
        limits = (f"{factor} {', '.join(chosen.levels(factor))}" for factor in figure.where)
        note += f" Limited to {'; '.join(limits)}."
    if figure.shows_fits and (unconverged := chosen.scores["unconverged"].sum()):
        note += f" Not converged: {unconverged:,} of {counted(len(chosen.scores), 'fit')}."
    # A figure's name has no dot, so no two pictures get the same file.
    blocks = [
        replace(block, name=f"{name}.{block.name}".rstrip("."), caption=block.caption + note)
        if isinstance(block, Picture)
        else block
        for block in findings.blocks
    ]
    return replace(findings, blocks=blocks)


def _design(results: Results, folder: str) -> list[str]:
    return [
        *(f"{factor}: {' · '.join(results.levels(factor))}" for factor in results.factors),
        f"{counted(len(results.levels('replicate')), 'replicate')}; files in {folder}/",
    ]


def _convergence(results: Results) -> list[Notice]:
    by_method = results.scores.groupby("method", sort=False)["unconverged"]
    shares = [
        f"{name} in {fits.sum():,} of {len(fits):,}" for name, fits in by_method if fits.any()
    ]
    if not shares:
        return []
    return [
        Notice(
            f"Some fits have a target that did not converge: {'; '.join(shares)}. They are kept, "
            "and figures mark their methods with *. Their scores may change with the seed, or "
            "with a higher max_iterations."
        )
    ]


def _stacked(
    findings: Mapping[str, Findings], name: TableName | DetailName, factors: Sequence[str]
) -> pd.DataFrame:
    """A factor's column is empty in the rows of a figure that pools its levels."""
    tables = [
        found.tables[name].assign(figure=figure)
        for figure, found in findings.items()
        if name in found.tables
    ]
    if not tables:
        return pd.DataFrame(columns=["figure"])
    table = pd.concat(tables, ignore_index=True)
    leading = [column for column in ("figure", "score", "focus", *factors) if column in table]
    return table[[*leading, *table.columns.drop(leading)]]
