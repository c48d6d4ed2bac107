"""The model's own courses and maps, over the data."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tanglebank.data import Series, Survey
from tanglebank.drawing.style import BLUE, INK, styled
from tanglebank.ranking import leading
from tanglebank.report.atlas import Atlas, Tiles
from tanglebank.report.courses import MOST_DOTS, MOST_SERIES, MOST_TARGETS
from tanglebank.report.maps import ABUNDANCE
from tanglebank.report.page import Block
from tanglebank.report.result import Result
from tanglebank.report.strips import Strip, panel_grid, panel_stacks

BAND: dict[str, Any] = {"color": BLUE, "alpha": 0.22, "linewidth": 0}
KEY = "Dots are measurements, the line is the model's mean, and the band its 90% interval."


def fitted_pictures(result: Result, fitted: pd.DataFrame) -> list[Block]:
    edges, data = result.directed, result.data
    targets = leading(edges[edges["target"].isin(fitted["variable"])], MOST_TARGETS, "target")
    fitted = fitted[fitted["variable"].isin(targets)]
    key = KEY + f" These {len(targets)} targets have the best {result.noun}s." * (
        len(targets) < len(result.network.results)
    )
    pictures: list[Block] = []
    if isinstance(data, Survey) and data.has_coordinates:
        caption = "Each species as it was measured, and as the model has it, on one scale."
        pictures.append(result.picture(_maps(data, result, fitted), "fitted_maps", caption))
    if isinstance(data, Series) and (timed := fitted["time"].notna()).any():
        caption = f"The fitted courses, with the series side by side. {key}"
        caption += f" The first {MOST_SERIES} series." * (len(data.given_order) > MOST_SERIES)
        figure, fitted = _courses(data, result, fitted[timed]), fitted[~timed]
        pictures.append(result.picture(figure, "fitted_courses", caption))
    if len(fitted):
        rows = "Sites" if isinstance(data, Survey) else "Steady states"
        caption = f"{rows} in the order of their fitted values. {key}"
        pictures.append(result.picture(_in_order(result, fitted), "fitted_values", caption))
    return pictures


@styled()
def _courses(series: Series, result: Result, fitted: pd.DataFrame) -> Figure:
    fitted = fitted.assign(number=pd.Index(series.given_order).get_indexer(fitted["series"]))
    fitted = fitted[fitted["number"] < MOST_SERIES].sort_values(["number", "time"], kind="stable")
    by_target = fitted.groupby("variable")
    figure, panels = panel_stacks(len(by_target), len(fitted) // len(by_target), depth=1)
    for (target, own), (axes,) in zip(by_target, panels, strict=True):
        strip = Strip(own["number"].to_numpy(), own["time"].to_numpy(), series.given_order)
        (x, mean), (_, low), (_, high) = (strip.line(own[name]) for name in ("mean", "low", "high"))
        axes.fill_between(x, low, high, **BAND)
        axes.plot(x, mean, color=BLUE, linewidth=1.1)
        axes.plot(strip.x, own["measured"], **_dots(len(own)))
        axes.set_title(result.target_label(target), y=1, pad=4, weight="bold")
        strip.mark(axes, labelled=True)
    return figure


@styled()
def _in_order(result: Result, fitted: pd.DataFrame) -> Figure:
    by_target = fitted.dropna(subset="mean").sort_values("mean", kind="stable").groupby("variable")
    figure, panels = panel_grid(len(by_target))
    for (target, own), axes in zip(by_target, panels, strict=True):
        shown = own[:: -(-len(own) // MOST_DOTS)]
        x = np.arange(len(shown))
        axes.fill_between(x, shown["low"], shown["high"], **BAND)
        axes.plot(x, shown["mean"], color=BLUE, linewidth=1.1, zorder=3)
        axes.plot(x, shown["measured"], **_dots(len(own)))
        axes.set_title(result.target_label(target), y=1, pad=4, weight="bold")
        axes.set_xticks([])
    return figure


def _dots(count: int) -> dict[str, Any]:
    """Many become one image, which keeps the file small."""
    crowded = count > MOST_DOTS
    size = 1.5 if crowded else 3
    return {"color": INK, "linestyle": "", "marker": ".", "markersize": size, "rasterized": crowded}


@styled()
def _maps(survey: Survey, result: Result, fitted: pd.DataFrame) -> Figure:
    tiles, titles, maps = Tiles(survey.sites.to_numpy()), [], []
    for target, own in fitted.groupby("variable"):
        pair = tiles.means(own[["measured", "mean"]].to_numpy())
        # A few crowded sites must not leave the rest of the map in one colour.
        lowest, highest = np.nanmin(pair), np.nanquantile(pair, 0.99)
        maps += list((pair - lowest) / (highest - lowest or 1))
        titles += [f"{result.target_label(target)}\n{kind}" for kind in ("measured", "fitted")]
    atlas = Atlas(tiles, titles, together=2)
    atlas.fill(np.array(maps), ABUNDANCE, (0, 1))
    atlas.add_key(ABUNDANCE, (0, 1), "From lowest to highest")
    return atlas.figure
