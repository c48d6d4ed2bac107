"""The section on the sources' findings, and which of them this run reproduces."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tanglebank.drawing.style import BLUE, RED, label, styled
from tanglebank.errors import counted
from tanglebank.evaluate.paired import CONFIDENCE
from tanglebank.report.page import Block, Section, Table
from tanglebank.report.pictures import Picture
from tanglebank.studies.claims.verdicts import ENDS

TEXTS = ["claim", "verdict", "source", "published", "measured", "interval"]
COLOURS = {"reproduced": BLUE, "not reproduced": RED}
INCHES_PER_CLAIM = 0.36
LABEL_WIDTH = 80


def claims_section(claims: pd.DataFrame) -> Section:
    """`claims` is claims.tsv, in which a claim that was not measured has an empty `interval`."""
    verdicts, unmeasured = claims["verdict"].value_counts(), claims["interval"] == ""
    decided = claims[claims["verdict"] != "undecided"]
    blocks: list[Block] = [
        f"Of {counted(len(claims), 'finding')} in Aderhold's thesis (2015) and Grzegorczyk and "
        f"Husmeier's poster, this run has {verdicts.get('reproduced', 0)} reproduced, "
        f"{verdicts.get('not reproduced', 0)} not reproduced and "
        f"{verdicts.get('undecided', 0)} undecided. It lacks the studies, levels or methods for "
        f"{unmeasured.sum()}. Only configs/paper.yaml has the sources' sizes and full-length fits."
    ]
    if len(decided):
        caption = (
            f"A finding is reproduced (blue) if its {CONFIDENCE:.0%} interval over simulated runs "
            "lies inside the shaded range that agrees with the source, and not reproduced (orange) "
            "if it lies outside. Each row has its own scale. Values are differences in AUROC, "
            "unless the finding names another quantity."
        )
        blocks.append(Picture.of(_draw_intervals(decided), "", caption))
    folded = {
        "The numbers": decided[TEXTS],
        "Measured, but undecided": claims.loc[
            (claims["verdict"] == "undecided") & ~unmeasured, TEXTS
        ],
        "Not measured in this run": claims.loc[unmeasured, TEXTS[:-1]],
    }
    blocks += [
        Section(title, [Table(table, "From claims.tsv.", prose=True)], folded=True)
        for title, table in folded.items()
        if len(table)
    ]
    return Section("Claims", blocks, folded=bool(unmeasured.all()))


@styled()
def _draw_intervals(claims: pd.DataFrame) -> Figure:
    figure = Figure((10, 0.2 + INCHES_PER_CLAIM * len(claims)), layout="constrained")
    axes = figure.add_subplot(xlim=(-0.25, 1.25), ylim=(len(claims) - 0.5, -0.5), xticks=[])
    for row, claim in enumerate(claims.itertuples()):
        values = np.array([getattr(claim, name) for name in (*ENDS, "measured")], float)
        finite = np.isfinite(values)
        places = ((values - values[finite].min()) / (np.ptp(values[finite]) or 1)).clip(-1, 2)
        low, high, tested_low, tested_high, mean = places
        axes.fill_between([tested_low, tested_high], row - 0.4, row + 0.4, color="#e3e7eb", lw=0)
        axes.plot([low, high], [row, row], color=COLOURS[claim.verdict], linewidth=2)
        axes.plot(mean, row, "o", color=COLOURS[claim.verdict], markersize=4)
        axes.text(1.27, row, claim.measured, va="center", size=8)
        for place, bound in zip(places[2:4], values[2:4], strict=True):
            if np.isfinite(bound):
                axes.text(place, row + 0.42, f"{bound:.3g}", ha="center", va="bottom", size=6)
    names = [textwrap.fill(label(text, 2 * LABEL_WIDTH), LABEL_WIDTH) for text in claims["claim"]]
    axes.set_yticks(range(len(claims)), names, size=8)
    return figure
