"""How the file was read, and what was set aside."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from tanglebank.data import Data, Series, Survey
from tanglebank.data.series import perturbed
from tanglebank.errors import counted, listed
from tanglebank.report.page import Block, Section, Table
from tanglebank.report.result import Result

MOST_SET_ASIDE = 1000
PERTURBED = {
    "knockout": "Knocked out",
    "knockdown": "Knocked down",
    "overexpression": "Overexpressed",
}


def extent(data: Data) -> str:
    if isinstance(data, Survey):
        species = counted(len(data.targets), "species")
        return f"A survey of {species} at {counted(len(data.sites), 'site')}."
    points = f"{counted(len(data.samples), 'time point')} in {len(data.given_order):,} series"
    variables = counted(len(data.variables), "variable")
    if data.steady is None:
        return f"A time course of {variables}, with {points}."
    states = counted(len(data.steady.samples), "steady state")
    return f"{states} of {variables}{f', and {points}' if data.given_order else ''}."


def reading_section(data: Data, results: Sequence[Result]) -> Section:
    facts = [
        *data.notes,
        *(_series_facts(data) if isinstance(data, Series) else _survey_facts(data)),
    ]
    blocks: list[Block] = [facts]
    aside = set_aside(results)
    if aside.empty:
        blocks.append("Nothing was set aside.")
    else:
        caption = f"Set aside: {counted(aside['Variable'].nunique(), 'variable')}."
        caption += f" The first {MOST_SET_ASIDE:,} are listed." * (len(aside) > MOST_SET_ASIDE)
        blocks.append(Table(aside.head(MOST_SET_ASIDE), caption))
    return Section("How the file was read", blocks)


def set_aside(results: Sequence[Result]) -> pd.DataFrame:
    """Each variable and reason once, naming the methods unless it holds for all."""
    methods = defaultdict(list)
    for result in results:
        for entry in result.network.set_aside.items():
            methods[entry].append(result.name)
    rows = [
        (name, reason if len(names) == len(results) else f"{reason} ({', '.join(names)})")
        for (name, reason), names in sorted(methods.items())
    ]
    return pd.DataFrame(rows, columns=["Variable", "Reason"])


def _series_facts(series: Series) -> list[str]:
    facts = []
    if series.inputs:
        facts.append(f"Inputs, which regulate but are never targets: {listed(series.inputs)}.")
    frames = [series.samples, *([series.steady.samples] if series.steady else [])]
    for kind, words in PERTURBED.items():
        if genes := {gene for frame in frames for row in perturbed(frame, kind) for gene in row}:
            facts.append(f"{words} in some series: {listed(sorted(genes))}.")
    return facts


def _survey_facts(survey: Survey) -> list[str]:
    facts = []
    if survey.has_coordinates:
        (left, bottom), (right, top) = survey.sites.agg(["min", "max"]).to_numpy()
        facts.append(f"x runs from {left:g} to {right:g}, and y from {bottom:g} to {top:g}.")
    if survey.environment:
        facts.append(f"Environment, allowed for in every fit: {listed(survey.environment, 30)}.")
    return facts
