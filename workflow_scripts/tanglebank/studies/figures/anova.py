"""Each factor's main effect, and checks of the model's residuals (thesis 4.5.7.1)."""

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from tanglebank.drawing.style import BLUE, GREY, PALE, WIDTH
from tanglebank.evaluate.anova import MainEffects, main_effects
from tanglebank.evaluate.paired import CONFIDENCE
from tanglebank.report.page import Block, Section, Table
from tanglebank.report.pictures import Picture
from tanglebank.studies.figures.findings import (
    SCORE_NAMES,
    Findings,
    extremes,
)
from tanglebank.studies.figures.panels import BOX_HEIGHT, Boxes, draw_intervals, name_rows
from tanglebank.studies.results import LeftOut, Results
from tanglebank.studies.schema import Anova

SIGNIFICANCE = 1 - CONFIDENCE
# In inches, for a panel's title and ticks.
PANEL_MARGINS = 0.6


def draw_anova(anova: Anova, results: Results) -> Findings:
    factors, name = results.varying(), SCORE_NAMES[anova.score]
    if not factors:
        raise LeftOut("no factor has two levels in this run")
    fit = main_effects(results.scores[factors], results.scores[anova.score].to_numpy())
    if fit is None:
        raise LeftOut("the factors explain every score exactly; an ANOVA needs more replicates")

    sentences = []
    for factor, p in zip(factors, fit.terms["p"], strict=False):
        means = fit.effects[fit.effects["factor"] == factor].set_index("level")["mean"]
        effect = "has an effect" if p < SIGNIFICANCE else "has no clear effect"
        sentences.append(f"{factor} {effect} (p = {p:.2g}): {extremes(means.to_dict())}.")
    caption = (
        f"The mean {name} at each level, with its {CONFIDENCE:.0%} interval, from a model that "
        f"adds one effect per factor, fitted to {len(results.scores):,} scores."
    )
    if results.scores["run"].duplicated().any():
        caption += (
            " It takes them as independent, though some share a simulated run: intervals are too "
            "narrow for a factor that changes the run."
        )
    numbers = [
        Table(fit.terms, "From anova.tsv.", {"p": ".2g"}),
        Table(fit.effects, "From effects.tsv. Differences are from each factor's first level."),
    ]
    blocks: list[Block] = [
        sentences,
        Picture.of(_effects_figure(results, fit, name), "", caption),
        Picture.of(_residuals_figure(results, fit), "residuals", _residuals_caption(fit)),
        Section("The numbers", numbers, folded=True),
    ]
    checks = {"p_normal": fit.p_normal, "p_equal_variance": fit.p_equal_variance}
    tables = fit.terms.assign(score=anova.score, **checks), fit.effects.assign(score=anova.score)
    return Findings(blocks, {"anova": tables[0], "effects": tables[1]})


def _heights(results: Results) -> list[float]:
    return [BOX_HEIGHT * len(results.levels(factor)) for factor in results.varying()]


def _effects_figure(results: Results, fit: MainEffects, name: str) -> Figure:
    heights = _heights(results)
    figure = Figure(
        (0.7 * WIDTH, sum(heights) + PANEL_MARGINS * len(heights)), layout="constrained"
    )
    panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
    for axes, factor in zip(panels[:, 0], results.varying(), strict=True):
        effects = fit.effects[fit.effects["factor"] == factor]
        if factor == "method":
            effects = effects.sort_values("mean", ascending=False)
        draw_intervals(axes, np.arange(len(effects), dtype=float), effects, "mean")
        name_rows(axes, results, factor, list(effects["level"]))
        axes.set_title(factor)
        axes.grid(color=PALE)
    panels[-1, 0].set_xlabel(name)
    return figure


def _residuals_figure(results: Results, fit: MainEffects) -> Figure:
    heights = _heights(results)
    height = max(sum(heights) + PANEL_MARGINS * len(heights), 4.5)
    figure = Figure((WIDTH, height), layout="constrained")
    halves = figure.add_gridspec(1, 2)
    quantiles, spread = halves[0].subgridspec(2, 1).subplots(squeeze=False)[:, 0]

    (normal, ordered), (slope, intercept, _) = stats.probplot(fit.residuals)
    quantiles.plot(normal, ordered, ".", color=BLUE, rasterized=True)
    quantiles.axline((0, intercept), slope=slope, color=GREY, linewidth=0.7)
    quantiles.set(xlabel="Normal quantile", ylabel="Residual")
    spread.plot(fit.fitted, fit.residuals, ".", color=BLUE, rasterized=True)
    spread.axhline(0, color=GREY, linewidth=0.7)
    spread.set(xlabel="Fitted value", ylabel="Residual")

    table = results.scores.assign(residual=fit.residuals)
    column = halves[1].subgridspec(len(heights), 1, height_ratios=heights)
    panels = column.subplots(sharex=True, squeeze=False)[:, 0]
    for axes, factor in zip(panels, results.varying(), strict=True):
        Boxes(results, table, factor, None).draw(axes, table, "residual")
        axes.axvline(0, color=GREY, linewidth=0.7)
        axes.set(title=factor, xlabel="Residual", ylabel="")
    return figure


def _residuals_caption(fit: MainEffects) -> str:
    normal = "depart" if fit.p_normal < SIGNIFICANCE else "do not clearly depart"
    variance = "depends" if fit.p_equal_variance < SIGNIFICANCE else "does not clearly depend"
    doubt = min(fit.p_normal, fit.p_equal_variance) < SIGNIFICANCE
    return (
        f"The residuals {normal} from a normal distribution (Shapiro-Wilk p = {fit.p_normal:.2g}), "
        f"and their variance {variance} on the factors (Breusch-Pagan p = "
        f"{fit.p_equal_variance:.2g})." + " So the intervals above are approximate." * doubt
    )
