"""The sections on a method's edges: the drawing, the table and the matrix."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tanglebank.drawing.graph import MOST_DRAWN, SIGNS, draw_network
from tanglebank.drawing.style import (
    GREY,
    SIGNED,
    UNSIGNED,
    WIDTH,
    axes_at,
    label,
    label_width,
    styled,
)
from tanglebank.errors import counted
from tanglebank.ranking import LIKELY, expected_false, leading
from tanglebank.report.effects import EFFECT_HEADINGS, PAIRS_KEY
from tanglebank.report.page import Section, Table
from tanglebank.report.result import Result

MOST_IN_MATRIX = 50


def network_section(result: Result) -> Section:
    found, noun = result.found, result.noun
    if found.empty:
        hint = (
            f"That need not mean that there are no {noun}s: the samples may be too few to choose "
            "among the candidates. Naming the likely ones in `regulators` helps."
        )
        return Section("Network", [finding(result), hint])
    drawn = found.head(MOST_DRAWN)
    caption = f"The best {len(drawn)} of these {noun}s. " if len(drawn) < len(found) else ""
    caption += (
        "A line joins a pair" if result.paired else "A line runs from a regulator to its target"
    )
    caption += f", and is thicker for a higher {result.score_name.lower()}."
    if result.signed and not result.paired:
        caption += " It ends in an arrow for a positive effect, a bar for a negative."
    picture = result.picture(draw_network(result, drawn), "network", caption)
    return Section("Network", [finding(result), picture])


def finding(result: Result) -> str:
    text = _tally(result)
    if required := result.required(result.found).sum():
        text += f" The count includes {counted(int(required), result.noun)} that you required."
    return text


def _tally(result: Result) -> str:
    found, noun = result.found, result.noun
    candidates = counted(result.candidate_count, "pair" if result.paired else "candidate edge")
    if not result.probabilities:
        if found.empty:
            return f"The best of {candidates} all have the same score, so none stands out."
        return (
            f"The network holds the best {len(found):,} of {candidates}. The scores rank the "
            f"{noun}s, but do not say how many are real."
        )
    if found.empty:
        best = result.edges["score"].iloc[0]
        return f"None of {candidates} reaches a probability of {LIKELY}; the best has {best:.2f}."
    text = (
        f"{len(found):,} of {candidates} {'has' if len(found) == 1 else 'have'} a probability of "
        f"at least {LIKELY}. The model expects {expected_false(found):,.1f} of these to be false"
    )
    if surrogate := result.checks.surrogate:
        text += f", and finds {(surrogate.scores >= LIKELY).sum():,} in a surrogate without links"
    return f"{text}."


def table_section(result: Result, most_rows: int) -> Section:
    edges = result.edges.head(most_rows)
    first, second = result.roles
    table = pd.DataFrame(
        {
            "Rank": edges.index + 1,
            first: edges["regulator"],
            second: edges["target"],
            result.score_name: edges["score"],
        }
    )
    if result.signed:
        table["Effect"] = edges["sign"].map(lambda sign: SIGNS[sign].meaning)
    sizes = edges.filter(EFFECT_HEADINGS).rename(columns=EFFECT_HEADINGS)
    table[sizes.columns] = sizes
    if "status" in edges:
        table["Status"] = edges["status"]
    if (required := result.required(edges)).any():
        table["Required"] = np.where(required, "yes", "")
    if result.unconverged:
        table["Converged"] = np.where(edges["converged"], "yes", "NO")
    caption = PAIRS_KEY * result.paired
    caption += f"A size is that of the effect if the {result.noun} exists. " * (not sizes.empty)
    caption += "Click a heading to sort."
    if len(edges) < result.candidate_count:
        whole, file = (
            len(result.edges) == result.candidate_count,
            "undirected" if result.paired else "edges",
        )
        rest = f"all {len(result.edges):,}" if whole else "each target's best, and `tb.load` all"
        caption = f"The best {len(edges):,} {result.noun}s; {file}.tsv has {rest}. {caption}"
    formats = {"Score": "#.4g"} | dict.fromkeys(sizes, "#.3g")
    return Section(f"{result.noun.capitalize()}s", [Table(table, caption, formats)])


def matrix_section(result: Result) -> Section:
    shown = edges = result.directed
    for role in ("target", "regulator"):
        shown = shown[shown[role].isin(leading(shown, MOST_IN_MATRIX, role))]
    caption = f"The {result.score_name.lower()} of each edge"
    caption += ", in blue if its effect is positive and orange if negative" * result.signed
    caption += ". Hatched pairs were not candidates."
    if len(shown) < len(edges):
        caption += " Only the regulators and targets of the best edges are shown."
        # A large network's ranking lacks the weak edges between them.
        results = {target: result.network.results[target] for target in shown["target"].unique()}
        into = replace(result.network, results=results).edges
        shown = into[into["regulator"].isin(shown["regulator"].unique())]
    picture = result.picture(_matrix_figure(result, shown), "matrix", caption)
    return Section(f"{result.score_name} matrix", [picture])


@styled()
def _matrix_figure(result: Result, edges: pd.DataFrame) -> Figure:
    scores = edges["score"]
    signed = result.signed and scores.min() >= 0
    values = scores * edges["sign"].replace(0, 1) if signed else scores
    matrix = edges.assign(value=values).pivot(index="regulator", columns="target", values="value")
    rows = [label(name) for name in matrix.index]
    columns = [result.target_label(name) for name in matrix.columns]

    left, bottom = (max(map(label_width, labels)) / 72 + 0.45 for labels in (rows, columns))
    cell = min(0.32, (WIDTH - left - 1.2) / max(matrix.shape))
    height, width = cell * np.array(matrix.shape)
    bar_height = np.clip(height, 1.2, 3)
    figure = Figure((left + width + 1.2, bottom + max(height, bar_height) + 0.15))
    axes = axes_at(figure, left, bottom, width, height)
    bar = axes_at(figure, left + width + 0.2, bottom, 0.14, bar_height)

    top = 1.0 if result.probabilities else scores.max() or 1.0
    axes.patch.set(hatch="/////", edgecolor=GREY, hatch_linewidth=0.4)
    image = axes.imshow(
        matrix,
        cmap=SIGNED if signed else UNSIGNED,
        vmin=-top if signed else min(0, scores.min()),
        vmax=top,
        aspect="auto",
        interpolation="none",
    )
    axes.set_xticks(range(len(columns)), columns, rotation=90)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlabel="Target", ylabel="Regulator")
    axes.tick_params(length=0)
    figure.colorbar(image, cax=bar, label=result.score_name + " × sign" * bool(signed))
    return figure
