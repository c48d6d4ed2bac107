"""How the file was read, and what was set aside."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from tanglebank.data import Data, Series, Survey
from tanglebank.errors import counted, listed
from tanglebank.report.page import Block, Section, Table
from tanglebank.report.result import Result

MOST_SET_ASIDE = 1000


def extent(data: Data) -> str:
    if isinstance(data, Survey):
        species = counted(len(data.targets), "species")
        return f"A survey of {species} at {counted(len(data.sites), 'site')}."
    return (
        f"A time course of {counted(len(data.variables), 'variable')}, with "
        f"{counted(len(data.samples), 'time point')} in {len(data.given_order):,} series."
    )


def reading_section(data: Data, results: Sequence[Result]) -> Section:
    facts = [
        *data.notes,
        *(_series_facts(data) if isinstance(data, Series) else _survey_facts(data)),
    ]
    blocks: list[Block] = [facts]
    aside = set_aside(data, results)
    if aside.empty:
        blocks.append("Nothing was set aside.")
    else:
        caption = f"Set aside: {counted(aside['Variable'].nunique(), 'variable')}."
        caption += f" The first {MOST_SET_ASIDE:,} are listed." * (len(aside) > MOST_SET_ASIDE)
        blocks.append(Table(aside.head(MOST_SET_ASIDE), caption))
    return Section("How the file was read", blocks)


def set_aside(data: Data, results: Sequence[Result]) -> pd.DataFrame:
    """Each variable and reason once, naming the methods unless it holds for all."""
    methods = defaultdict(list)
    for result in results:
        for entry in (data.set_aside | result.network.set_aside).items():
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
    if knockouts := sorted(set().union(*series.samples["knockout"])):
        facts.append(
            f"Knocked out in some series: {listed(knockouts)}. Those samples are not used to "
            "find that gene's own regulators."
        )
    return facts


def _survey_facts(survey: Survey) -> list[str]:
    facts = []
    if survey.has_coordinates:
        (left, bottom), (right, top) = survey.sites.agg(["min", "max"]).to_numpy()
        facts.append(f"x runs from {left:g} to {right:g}, and y from {bottom:g} to {top:g}.")
    if survey.environment:
        facts.append(f"Environment, allowed for in every fit: {listed(survey.environment, 30)}.")
    return facts
