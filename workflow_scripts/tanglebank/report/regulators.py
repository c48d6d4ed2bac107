"""The sections on regulators: their ranks, activities and groups, and the known edges."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tanglebank.drawing.style import GREY, SIGNED, WIDTH, axes_at, label, label_width, styled
from tanglebank.errors import counted
from tanglebank.fit import Regulons
from tanglebank.regulons import CONFIRMED, CONTRADICTED, NEW, TELLING, UNDECIDED, regulator_table
from tanglebank.report.page import Block, Section, Table
from tanglebank.report.result import Result

MOST_DRAWN, MOST_NAMED_RUNS = 40, 35
MOST_GROUPS, MOST_CONTRADICTED = 200, 500
ROW_HEIGHT = 0.16
STRONGEST_ACTIVITY = 3.0


def regulator_sections(result: Result, most_rows: int) -> list[Section]:
    if (regulons := result.network.regulons) is None:
        return []
    ranked = regulator_table(result.found, regulons)
    return [
        Section("Regulators", [_ranked_table(ranked, most_rows)]),
        Section("Activities", [_activities(result, regulons, ranked["regulator"].tolist())]),
        Section("Regulators that look alike", _groups(regulons)),
        Section("Known edges", _known(result, regulons)),
    ]


def _ranked_table(ranked: pd.DataFrame, most_rows: int) -> Table:
    caption = (
        "Each regulator's targets in the network, ranked by how many of them the model expects "
        "to be true. Regulators with the same group number look alike."
    )
    caption += " regulators.tsv has all regulators." * (len(ranked) > most_rows)
    table = ranked.head(most_rows).drop(columns=UNDECIDED, errors="ignore")
    table = table.rename(columns=lambda name: name.replace("_", " ").capitalize())
    return Table(table, caption, {"Expected true": ",.1f"})


def _activities(result: Result, regulons: Regulons, ranked: list[str]) -> Block:
    shown = ranked[:MOST_DRAWN]
    caption = f"The first {len(shown)} regulators. " * (len(shown) < len(ranked))
    caption += (
        "A regulator's activity in each sample, as its targets and its own mRNA show it, in "
        "standard deviations from its mean. Series come first, each in the order of time, and then "
        "any steady states. activities.tsv has the numbers."
    )
    return result.picture(_activities_figure(regulons, shown), "activities", caption)


@styled()
def _activities_figure(regulons: Regulons, names: list[str]) -> Figure:
    samples = regulons.samples.assign(steady=regulons.samples["time"].isna())
    samples = samples.sort_values(["steady", "series", "time"], kind="stable")
    # Series, or steady states, that are too many to name are shown as one run.
    crowded = samples.groupby("steady")["series"].transform("nunique") > MOST_NAMED_RUNS
    kinds = np.where(samples["steady"], "steady states", "series")
    samples["title"] = samples["series"].mask(crowded | (samples["series"] == ""), kinds)
    runs = samples.groupby(["steady", "title"], sort=False).size()
    titles = [label(title) for _, title in runs.index]

    rows = [label(name) for name in names]
    left, bottom = (max(map(label_width, texts)) / 72 + 0.2 for texts in (rows, titles))
    width, height = WIDTH - left - 1, ROW_HEIGHT * len(rows)
    bar_height = np.clip(height, 1.2, 3)
    figure = Figure((WIDTH, bottom + max(height, bar_height) + 0.15))
    axes = axes_at(figure, left, bottom, width, height)
    image = axes.imshow(
        regulons.activities.loc[samples.index, names].T,
        cmap=SIGNED,
        vmin=-STRONGEST_ACTIVITY,
        vmax=STRONGEST_ACTIVITY,
        aspect="auto",
        interpolation="none",
    )
    ends = runs.cumsum().to_numpy() - 0.5
    axes.vlines(ends[:-1], -0.5, len(rows) - 0.5, color=GREY, linewidth=0.5)
    axes.set_xticks(ends - runs.to_numpy() / 2, titles, rotation=90, size=8)
    axes.set_yticks(range(len(rows)), rows)
    axes.tick_params(length=0)
    bar = axes_at(figure, left + width + 0.15, bottom, 0.14, bar_height)
    figure.colorbar(image, cax=bar, label="Activity")
    return figure


def _groups(regulons: Regulons) -> list[Block]:
    if not regulons.groups:
        return []
    groups = regulons.groups[:MOST_GROUPS]
    table = pd.DataFrame({"Group": range(1, len(groups) + 1), "Regulators": map(", ".join, groups)})
    caption = f"The first {len(groups)} groups. " * (len(groups) < len(regulons.groups))
    caption += (
        "The activities within a group are so alike that these data cannot tell their targets "
        "apart. An edge from one of them may belong to another."
    )
    return [Table(table, caption)]


def _known(result: Result, regulons: Regulons) -> list[Block]:
    if regulons.known.empty:
        return []
    known = result.network.known_edges
    counts = (
        known["status"].value_counts().reindex([CONFIRMED, CONTRADICTED, UNDECIDED], fill_value=0)
    )
    new = int((result.found["status"] == NEW).sum())
    blocks: list[Block] = [
        f"Of {counted(len(known), 'known edge')}, the data confirm {counts[CONFIRMED]:,}, "
        f"contradict {counts[CONTRADICTED]:,} and leave {counts[UNDECIDED]:,} undecided. "
        f"The network also has {counted(new, 'new edge')}.",
        f"An edge is confirmed if the data raise its odds more than {TELLING} times and leave it "
        "more likely than not, and contradicted if they do the opposite. A contradicted edge may "
        "still be real under conditions that these samples lack.",
    ]
    if regulons.trust is not None:
        blocks.append(
            f"The model takes {regulons.trust:.0%} of the listed edges to be at work here."
        )
    if counts[CONTRADICTED]:
        worst = known[known["status"] == CONTRADICTED].sort_values("support", kind="stable")
        table = worst.drop(columns="status").head(MOST_CONTRADICTED)
        table.columns = ["Regulator", "Target", "Before the data", "After the data"]
        caption = "Contradicted edges and their probabilities. known_edges.tsv has all known edges."
        blocks.append(Table(table, caption))
    return blocks
