"""Paired differences: as box plots, against their means, and between the ranges of a score."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from tanglebank.drawing.style import BLUE, GREY, INK, PALE, RED
from tanglebank.evaluate.paired import CONFIDENCE, DECIMALS
from tanglebank.report.pictures import Picture
from tanglebank.studies.figures.findings import (
    SCORE_NAMES,
    Findings,
    heading,
    level_label,
)
from tanglebank.studies.figures.pairs import (
    paired_fits,
    tests_section,
    tests_table,
    verdicts,
    with_differences,
)
from tanglebank.studies.figures.panels import Boxes, draw_intervals, grid
from tanglebank.studies.results import Results, described, groups, matching, named
from tanglebank.studies.schema import BlandAltman, Paired, Robustness

ROBUSTNESS = {
    "lower": "{focus} is more robust to {over} than {other}",
    "higher": "{focus} is less robust to {over} than {other}",
    "equal": "{focus} and {other} are equally robust to {over}",
    "undecided": "neither {focus} nor {other} is clearly the more robust to {over}",
}


def draw_paired(
    paired: Paired, results: Results, names: Mapping[str, str] = SCORE_NAMES
) -> Findings:
    pairs, within = paired_fits(paired, results), [*paired.panels, *named(paired.by)]
    tests = tests_table(paired, pairs, within, paired.scores)
    others = pairs[paired.compare].unique()
    colour = paired.compare if paired.by and len(others) > 1 else None
    boxes = Boxes(results, pairs, paired.by or paired.compare, colour)
    cells = list(product(groups(pairs, paired.panels), paired.scores))
    figure, panels = boxes.grid(len(cells), paired.scores)
    other = level_label(results, paired.compare, others[0]) if len(others) == 1 else "the other"
    difference = f"{heading(results, {paired.compare: paired.focus})} minus {other}"
    for axes, ((levels, part), score) in zip(panels, cells, strict=True):
        boxes.draw(axes, with_differences(part, score), "difference")
        intervals = matching(tests, {**levels, "score": score})
        draw_intervals(axes, boxes.places(intervals), intervals, "difference")
        axes.axvline(0, color=GREY, linewidth=0.7)
        axes.set(title=heading(results, levels), xlabel=f"{names[score]}: {difference}")
    caption = (
        f"Differences between fits that differ only in {paired.compare}: to the right of the line, "
        f"{described({paired.compare: paired.focus})} has the higher value. Diamonds are means, "
        f"with {CONFIDENCE:.0%} intervals over simulated runs."
    )
    sentences = verdicts(paired, tests, within, names)
    picture = Picture.of(figure, "", caption)
    return Findings([sentences, picture, tests_section(tests)], {"paired": tests})


def draw_bland_altman(plot: BlandAltman, results: Results) -> Findings:
    pairs = with_differences(paired_fits(plot, results), plot.score)
    tests = tests_table(plot, pairs, plot.panels, [plot.score])
    cells, name = list(groups(pairs, [plot.compare, *plot.panels])), SCORE_NAMES[plot.score]
    figure, panels = grid(len(cells), sharex=True, sharey=True)
    for axes, (levels, part) in zip(panels, cells, strict=True):
        differences, test = part["difference"].round(DECIMALS), matching(tests, levels).iloc[0]
        colours = np.select([differences > 0, differences < 0], [BLUE, RED], GREY)
        axes.scatter(part[plot.score] + differences / 2, differences, 14, colours, zorder=3)
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.axhline(test["difference"], color=INK, linestyle="--", linewidth=1)
        if not np.isnan(test["low"]):
            axes.axhspan(test["low"], test["high"], color=PALE, zorder=0)
        focus = heading(results, {plot.compare: plot.focus})
        other = level_label(results, plot.compare, levels[plot.compare])
        place = heading(results, {factor: levels[factor] for factor in plot.panels})
        shares = f"{(differences > 0).mean():.0%} above 0, {(differences < 0).mean():.0%} below"
        axes.set(
            title=f"{place}\n{focus} minus {other}\n{shares}".lstrip(),
            xlabel=f"Mean {name} of the pair",
            ylabel=f"Difference in {name}",
        )
    caption = (
        f"Each dot is a pair of fits that differ only in {plot.compare}. The dashed line is the "
        f"mean difference, and the band its {CONFIDENCE:.0%} interval over simulated runs."
    )
    sentences = verdicts(plot, tests, plot.panels, SCORE_NAMES)
    picture = Picture.of(figure, "", caption)
    return Findings([sentences, picture, tests_section(tests)], {"paired": tests})


def draw_robustness(plot: Robustness, results: Results) -> Findings:
    """Compares how far a score moves, from its lowest to its highest, as a factor varies."""
    findings = draw_paired(
        Paired(compare=plot.compare, focus=plot.focus, scores=plot.scores),
        results.ranges(plot.over, plot.scores),
        {score: f"Range of {SCORE_NAMES[score]}" for score in plot.scores},
    )
    tests = findings.tables["paired"]
    answers = [
        f"In {SCORE_NAMES[score]}, "
        + ROBUSTNESS[verdict].format(focus=plot.focus, other=other, over=plot.over)
        + "."
        for score, other, verdict in tests[["score", plot.compare, "verdict"]].to_numpy()
    ]
    meaning = (
        f"A score's range is its highest less its lowest value over the levels of {plot.over}, "
        "within one replicate. The smaller it is, the more robust."
    )
    tests = tests.assign(score=tests["score"] + "_range")
    return Findings([" ".join([*answers, meaning]), *findings.blocks], {"paired": tests})
