"""The sections on a method's edges: the drawing, the table, where to cut, and the matrix."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tanglebank.drawing.graph import MOST_DRAWN, SIGNS, draw_network
from tanglebank.drawing.style import (
    BLUE,
    GREY,
    RED,
    SIGNED,
    UNSIGNED,
    WIDTH,
    axes_at,
    label,
    label_width,
    styled,
)
from tanglebank.errors import counted
from tanglebank.ranking import CONCEIVABLE, LIKELY, expected_false, leading
from tanglebank.report.effects import EFFECT_HEADINGS
from tanglebank.report.page import Block, Notice, Section, Table
from tanglebank.report.result import Result

THRESHOLDS = (0.99, 0.95, 0.9, 0.75, LIKELY, 0.25)
TOLERATED_FALSE_SHARE = 0.1
# Above this prior level, passing 0.5 takes odds of less than 2 to 1 from the data.
HIGH_PRIOR = 1 / 3
MOST_IN_MATRIX = 50


def network_section(result: Result) -> Section:
    found = result.found
    if found.empty:
        hint = (
            "That need not mean that there are no edges: the samples may be too few to choose "
            "among the candidates. Naming the likely ones in `regulators` helps."
        )
        return Section("Network", [finding(result), hint])
    drawn = found.head(MOST_DRAWN)
    caption = f"The best {len(drawn)} of these edges. " if len(drawn) < len(found) else ""
    caption += "A line runs from a regulator to its target, and is thicker for a higher "
    caption += f"{result.score_name.lower()}."
    caption += " It ends in an arrow for a positive effect, a bar for a negative." * result.signed
    picture = result.picture(draw_network(result, drawn), "network", caption)
    return Section("Network", [finding(result), picture])


def finding(result: Result) -> str:
    text = _tally(result)
    if required := result.required(result.found).sum():
        text += f" The count includes {counted(int(required), 'edge')} that you required."
    return text


def _tally(result: Result) -> str:
    found, candidates = result.found, counted(result.network.candidate_count, "candidate edge")
    if not result.probabilities:
        if found.empty:
            return f"The best of {candidates} all have the same score, so none stands out."
        return (
            f"The network holds the best {len(found):,} of {candidates}. The scores rank the "
            "edges, but do not say how many are real."
        )
    if found.empty:
        best = result.edges["score"].iloc[0]
        return f"None of {candidates} reaches a probability of {LIKELY}; the best has {best:.2f}."
    return (
        f"{len(found):,} of {candidates} {'has' if len(found) == 1 else 'have'} a probability of "
        f"at least {LIKELY}. The model expects {expected_false(found):,.1f} of these to be false."
    )


def table_section(result: Result, most_rows: int) -> Section:
    edges = result.edges.head(most_rows)
    table = pd.DataFrame(
        {
            "Rank": edges.index + 1,
            "Regulator": edges["regulator"],
            "Target": edges["target"],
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
    caption = "A size is that of the effect if the edge exists. " * (not sizes.empty)
    caption += "Click a heading to sort."
    if len(edges) < result.network.candidate_count:
        whole = len(result.edges) == result.network.candidate_count
        rest = f"all {len(result.edges):,}" if whole else "each target's best, and `tb.load` all"
        caption = f"The best {len(edges):,} edges; edges.tsv has {rest}. {caption}"
    formats = {"Score": "#.4g"} | dict.fromkeys(sizes, "#.3g")
    return Section("Edges", [Table(table, caption, formats)])


def cut_section(result: Result) -> Section:
    if not result.probabilities:
        advice = (
            f"The scores of {result.name} are not probabilities, so the number of false edges "
            "cannot be estimated from them. Trust the top of the list most, and compare it with "
            "that of a method that gives probabilities, such as hbr."
        )
        return Section("Where to cut", [advice])
    blocks: list[Block] = [_advice(result)]
    if (prior := result.prior_level) is not None:
        blocks.append(
            f"Before seeing the data, the model gives an edge a probability of {prior:.2g} on "
            "average: the prior level. The data say nothing for an edge that stays near its "
            "prior, and speak against one that falls below it."
        )
        if prior > HIGH_PRIOR:
            blocks.append(
                Notice(f"The prior level is so high that {LIKELY} is weak evidence. Cut higher.")
            )
    caption = (
        "An edge with a probability of 0.8 counts as 0.2 of a false edge. The sum over the kept "
        "edges holds only as far as the model fits the data, so read it as a "
        "best case."
    )
    formats = {"Threshold": ".2f", "Expected false": ",.1f", "Share false": ".0%"}
    blocks += [
        Table(cut_table(result), formats=formats),
        result.picture(_cut_figure(result), "thresholds", caption),
    ]
    return Section("Where to cut", blocks)


def cut_table(result: Result) -> pd.DataFrame:
    kept = [result.at_least(threshold) for threshold in THRESHOLDS]
    table = pd.DataFrame(
        {
            "Threshold": THRESHOLDS,
            "Edges kept": map(len, kept),
            "Expected false": map(expected_false, kept),
        }
    )
    return table.assign(**{"Share false": table["Expected false"] / table["Edges kept"]})


def _advice(result: Result) -> str:
    """Never to keep an edge that is more likely false, even if sure ones would make up for it."""
    scores = result.found["score"]
    false_share = (1 - scores).cumsum() / np.arange(1, len(scores) + 1)
    count = int((false_share <= TOLERATED_FALSE_SHARE).sum())
    goal = f"the expected share of false edges within {TOLERATED_FALSE_SHARE:.0%}"
    if not count:
        return f"No threshold keeps {goal}."
    return (
        f"To keep {goal}, take the best {counted(count, 'edge')}, down to a probability of "
        f"{scores.iloc[count - 1]:.2f}."
    )


@styled()
def _cut_figure(result: Result) -> Figure:
    scores = result.edges["score"].to_numpy()
    # Near 0 every candidate is kept, which would flatten the part of the curves that matters.
    thresholds = np.linspace(CONCEIVABLE, 1, 181)
    kept = np.searchsorted(-scores, -thresholds, side="right")
    figure = Figure((6.5, 2.8))
    axes = figure.add_axes((0.12, 0.17, 0.85, 0.72))
    axes.plot(thresholds, kept, color=BLUE, label="edges kept")
    axes.plot(thresholds, np.r_[0, (1 - scores).cumsum()][kept], color=RED, label="expected false")
    if result.prior_level is not None:
        axes.axvline(result.prior_level, color=GREY, linestyle=":", label="prior level")
    axes.set(xlabel="Threshold", ylabel="Edges", xlim=(0, 1), ylim=(0, None))
    axes.legend(loc=(0, 1.02), ncols=3)
    return figure


def matrix_section(result: Result) -> Section:
    shown = edges = result.edges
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
