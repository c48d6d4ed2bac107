"""Scores by level: as box plots, and as lines along a factor."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from tanglebank.evaluate.paired import CONFIDENCE, mean_interval
from tanglebank.report.page import Section, Table
from tanglebank.report.pictures import Picture
from tanglebank.studies.figures.findings import (
    SCORE_NAMES,
    Findings,
    extremes,
    heading,
    level_label,
)
from tanglebank.studies.figures.panels import Boxes, add_legend, draw_means, grid, line_style
from tanglebank.studies.results import LeftOut, Results, described, groups, matching, named
from tanglebank.studies.schema import Box, Sweep

# Between lines, in steps of the swept factor, so that their bars do not hide each other.
DODGE = 0.03


def draw_box(box: Box, results: Results) -> Findings:
    shown = named(box.by, box.colour)
    means = mean_table(results, [*box.panels, *shown], box.scores)
    boxes = Boxes(results, results.scores, box.by, box.colour)
    cells = list(product(results.split(*box.panels), box.scores))
    figure, panels = boxes.grid(len(cells), box.scores)
    for axes, ((levels, part), score) in zip(panels, cells, strict=True):
        boxes.draw(axes, part.scores, score)
        centres = matching(means, {**levels, "score": score})
        draw_means(axes, boxes.places(centres), centres["mean"])
        axes.set(title=heading(results, levels), xlabel=SCORE_NAMES[score])
    caption = (
        "Boxes show the quartiles of the fits, or dots the fits where they are few. Diamonds are "
        "means."
    )
    picture = Picture.of(figure, "", caption)
    return _findings(picture, _extremes(results, shown, box.scores), means)


def draw_sweep(sweep: Sweep, results: Results) -> Findings:
    steps, lines = results.levels(sweep.over), named(sweep.colour)
    if len(steps) < 2:
        raise LeftOut(f"this run has only one level of {sweep.over}")
    scores = list(dict.fromkeys([*sweep.scores, *named(sweep.against)]))
    means = mean_table(results, [*sweep.panels, *lines, sweep.over], scores)
    cells = list(product(groups(means, sweep.panels), sweep.scores))
    figure, panels = grid(len(cells), sharey=len(sweep.scores) == 1)
    for axes, ((levels, part), score) in zip(panels, cells, strict=True):
        parts = list(groups(part, lines))
        for index, (_, line) in enumerate(parts):
            points = matching(line, {"score": score})
            if sweep.against:
                x = matching(line, {"score": sweep.against})["mean"].to_numpy()
            else:
                x = np.arange(len(steps)) + DODGE * (index - (len(parts) - 1) / 2)
            errors = np.abs(points[["low", "high"]].to_numpy().T - points["mean"].to_numpy())
            axes.errorbar(
                x, points["mean"], errors, fmt="o", ms=4, elinewidth=0.7, **line_style(index)
            )
        if not sweep.against:
            axes.set_xticks(range(len(steps)), [level_label(results, sweep.over, s) for s in steps])
        axes.set(
            title=heading(results, levels),
            xlabel=SCORE_NAMES[sweep.against] if sweep.against else sweep.over,
            ylabel=SCORE_NAMES[score],
        )
    for factor in lines:
        names = [level_label(results, factor, level) for level in results.levels(factor)]
        add_legend(figure, factor, names)
    caption = (
        f"The mean at each level of {sweep.over}. Bars are {CONFIDENCE:.0%} intervals over "
        "simulated runs, where there are several that differ."
    )
    picture = Picture.of(figure, "", caption)
    return _findings(picture, _extremes(results, [*lines, sweep.over], sweep.scores), means)


def mean_table(results: Results, factors: Sequence[str], scores: Sequence[str]) -> pd.DataFrame:
    """The fits of one simulated run are averaged first, since only runs are independent."""
    for score in scores:
        if results.scores[score].isna().any():
            raise LeftOut(f"some of its fits have no {SCORE_NAMES[score]}")
    rows = []
    for (levels, part), score in product(results.split(*factors), scores):
        by_run = part.scores.groupby("run")[score].mean().to_numpy()
        rows.append(
            {
                **levels,
                "score": score,
                **mean_interval(by_run)._asdict(),
                "median": part.scores[score].median(),
                "runs": len(by_run),
                "fits": len(part.scores),
                "unconverged": part.scores["unconverged"].sum(),
            }
        )
    return pd.DataFrame(rows)


def _extremes(results: Results, factors: Sequence[str], scores: Sequence[str]) -> list[str]:
    sentences = []
    for score in scores:
        means = {
            described(levels): part.scores[score].mean() for levels, part in results.split(*factors)
        }
        sentences.append(f"Mean {SCORE_NAMES[score]}: {extremes(means)}.")
    return sentences


def _findings(picture: Picture, sentences: list[str], means: pd.DataFrame) -> Findings:
    caption = f"From means.tsv. low and high bound the mean's {CONFIDENCE:.0%} interval."
    numbers = Section("The numbers", [Table(means, caption)], folded=True)
    return Findings([sentences, picture, numbers], {"means": means})
