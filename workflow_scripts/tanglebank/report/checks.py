"""Whether to believe a network: the verdict, and the errors on data that the fit never saw."""

import numpy as np

from tanglebank.checks.running import checks_for
from tanglebank.checks.verdicts import untested
from tanglebank.errors import counted
from tanglebank.evidence import CHECKS, SIGNIFICANCE, HeldOut, HiddenEdges
from tanglebank.report.fitted import fitted_pictures
from tanglebank.report.page import Block, Notice, Section, Table
from tanglebank.report.result import Result

HEADINGS = {
    "target": "Target",
    "values": "Values",
    "error": "Error",
    "error_without_edges": "Without {noun}s",
    "ratio": "Ratio",
    "covered": "Within the 90% interval",
}


def belief(result: Result, prefix: str) -> Block:
    """The summary's sentence."""
    if result.checks.ran:
        return Notice(
            prefix + result.checks.verdict, "good" if result.checks.evidence else "warning"
        )
    has_checks = checks_for(result.method, CHECKS)
    why = "the checks were turned off" if has_checks else f"{result.method.name} does not predict"
    return prefix + untested(why)


def checks_section(result: Result, most_rows: int) -> Section:
    checks, blocks = result.checks, list[Block]()
    if checks.ran and result.network.predictor is None:
        blocks.append(
            f"{result.method.name} does not predict levels, so it has no fitted courses and no "
            "errors on held-out samples."
            + " Its surrogate is under “Where to cut”."
            * bool(checks.surrogate)
        )
    if checks.held_out:
        blocks += _held_out(result, checks.held_out, most_rows)
    if checks.hidden_edges:
        blocks.append(_hidden_edges(checks.hidden_edges))
    elif "hidden_edges" in checks.ran:
        blocks.append("Too few targets have known edges to hide some and look for them again.")
    if checks.fitted is not None:
        blocks += fitted_pictures(result, checks.fitted)
    return Section("Checks", blocks)


def _held_out(result: Result, held_out: HeldOut, most_rows: int) -> list[Block]:
    errors, noun = held_out.errors, result.noun
    given = (
        "the environment and the other species at its site"
        if result.paired
        else "the target's earlier samples and the other variables"
    )
    spared = " Inputs act in both." * bool(getattr(result.data, "inputs", ()))
    covered = np.average(errors["covered"], weights=errors["values"])
    text = (
        f"The {held_out.units} were held out a third at a time, and the model was fitted to the "
        f"rest, with {noun}s and without.{spared} Each held-out value was then predicted from "
        f"{given}. The {noun}s lessen the error for {(errors['ratio'] < 1).sum():,} of "
        f"{counted(len(errors), 'target')}, and the 90% intervals hold {covered:.0%} of the values."
    )
    caption = (
        "An error is the mean squared one, as a share of the target's variance. A ratio below 1 "
        f"speaks for the {noun}s. The summary's test is over {held_out.blocks} blocks of these "
        f"values, and asks for p < {SIGNIFICANCE}. held_out.tsv has this table."
    )
    table = errors.sort_values("ratio", kind="stable").head(most_rows)
    table = table.rename(columns=lambda name: HEADINGS[name].format(noun=noun))
    return [text, Table(table, caption, {HEADINGS["covered"]: ".0%"})]


def _hidden_edges(check: HiddenEdges) -> str:
    return (
        f"The {counted(check.hidden, 'known edge')} into {counted(check.targets, 'target')} were "
        f"hidden from a second fit. It found {counted(check.found, 'edge')} into those targets, "
        f"and {check.recovered:,} of them are hidden ones. Its ranking has an AUPREC of "
        f"{check.auprec:.2f}. Ranking the regulators by their numbers of known edges, without any "
        f"data, gives {check.auprec_without_data:.2f}."
    )
