"""The section that opens the report: how the methods compare in each study."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from tanglebank.drawing.style import BLUE, GREY, label, styled
from tanglebank.report.page import Section
from tanglebank.report.pictures import Picture
from tanglebank.studies.results import Results

# A study with fewer compares a method's options, and not the methods.
FEWEST_METHODS = 3
CHANCE = 0.5
COLUMNS, COLUMN_INCHES, INCHES_PER_METHOD = 3, 3.4, 0.17
# The room that a study's heading takes, in bars.
HEADING_ROWS = 3


def mean_areas(results: Results) -> pd.Series:
    """Each method's mean AUROC, from the lowest. It is empty if the study has no areas."""
    scores = results.scores.reindex(columns=["method", "auroc"])
    return scores.groupby("method")["auroc"].mean().dropna().sort_values()


@styled()
def comparison_section(areas: Mapping[str, pd.Series]) -> Section:
    """`areas` holds the `mean_areas` of each study."""
    shown = {study: means for study, means in areas.items() if len(means) >= FEWEST_METHODS}
    if not shown:
        return Section("How the methods compare", [])
    figure = Figure(layout="constrained")
    columns, lowest = _balanced(shown), min(CHANCE, *(each.min() - 0.1 for each in shown.values()))
    rows = max(sum(len(shown[study]) + HEADING_ROWS for study in column) for column in columns)
    figure.set_size_inches(COLUMN_INCHES * len(columns), 0.5 + INCHES_PER_METHOD * rows)
    for column, part in zip(
        columns, figure.subfigures(1, len(columns), squeeze=False)[0], strict=True
    ):
        heights = [len(shown[study]) for study in column]
        panels = part.subplots(len(column), squeeze=False, sharex=True, height_ratios=heights)[:, 0]
        for axes, study in zip(panels, column, strict=True):
            means = shown[study]
            colours = [BLUE if mean == means.max() else GREY for mean in means]
            names = [label(name, 22) for name in means.index]
            bars = axes.barh(
                range(len(means)), means - CHANCE, left=CHANCE, color=colours, tick_label=names
            )
            axes.bar_label(bars, [f"{mean:.2f}" for mean in means], padding=2, size=8)
            axes.set(title=label(study, 30), xlim=(lowest, 1.08), ylim=(-0.6, len(means) - 0.4))
        panels[-1].set_xlabel("Mean AUROC")
    caption = (
        "AUROC is the chance that a true edge scores higher than a false one. Bars start at 0.5, "
        "which is guessing, and 1 is perfect. Each is a mean over all of a study's data sets."
    )
    return Section("How the methods compare", [Picture.of(figure, "", caption)])


def _balanced(areas: Mapping[str, pd.Series]) -> list[list[str]]:
    """The studies in columns of about equal height, those with the most methods first."""
    columns: list[list[str]] = [[] for _ in range(min(COLUMNS, len(areas)))]
    for study in sorted(areas, key=lambda name: -len(areas[name])):
        min(columns, key=lambda own: sum(len(areas[each]) + HEADING_ROWS for each in own)).append(
            study
        )
    return columns
