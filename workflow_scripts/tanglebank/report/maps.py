"""A survey's maps: abundance, boundaries, and the strength of each association."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from tanglebank.arrays import Floats
from tanglebank.data import Survey
from tanglebank.data.edges import PAIR
from tanglebank.drawing.graph import MOST_DRAWN
from tanglebank.drawing.style import INK, ORANGE, PALE, RED, SIGNED, label, styled
from tanglebank.errors import counted
from tanglebank.fit import Maps
from tanglebank.network import LINE_ENDS
from tanglebank.ranking import leading
from tanglebank.report.atlas import Atlas, Tiles
from tanglebank.report.page import Block, Section
from tanglebank.report.pictures import Picture
from tanglebank.report.result import Result

MOST_SPECIES = 120
# A section with more maps than this starts folded.
MOST_UNFOLDED = 30
BOUNDARY_STEP = 0.1
FAINTEST_BOUNDARY = BOUNDARY_STEP / 2
CLEAR_BOUNDARY = 0.5

ABUNDANCE = colormaps["viridis"]
BOUNDARY = LinearSegmentedColormap.from_list("boundary", [PALE, ORANGE, RED, INK])


def abundance_section(survey: Survey, result: Result) -> Section:
    if not survey.has_coordinates:
        return Section("Maps of the data", [])
    species = survey.targets
    caption = (
        "Each map runs from its own lowest value to its highest, after any transform, with x to "
        "the right and y upwards. White was not surveyed; sites that share a tile are averaged."
    )
    if len(species) > MOST_SPECIES:
        species = leading(result.edges, MOST_SPECIES, *PAIR)
        caption += f" These {len(species)} species have the best edges of {result.name}."
    blocks = [Picture.of(_levels_figure(survey, species), "abundance", f"Abundance. {caption}")]
    if survey.environment:
        figure = _levels_figure(survey, list(survey.environment[:MOST_SPECIES]))
        blocks.append(Picture.of(figure, "environment", "The environment, drawn in the same way."))
    return Section("Maps of the data", blocks)


@styled()
def _levels_figure(survey: Survey, names: list[str]) -> Figure:
    tiles = Tiles(survey.sites[["x", "y"]].to_numpy())
    means = tiles.means(survey.levels[names].to_numpy())
    means = means - np.nanmin(means, axis=1, keepdims=True)
    atlas = Atlas(tiles, [label(name) for name in names])
    atlas.fill(means / np.nanmax(means, axis=1, keepdims=True).clip(1e-300), ABUNDANCE, (0, 1))
    atlas.add_key(ABUNDANCE, (0, 1), "From lowest to highest")
    return atlas.figure


def spatial_sections(survey: Survey, result: Result) -> list[Section]:
    if not result.network.maps:
        return []
    tiles = Tiles(survey.sites[["x", "y"]].to_numpy())
    return [_boundaries_section(tiles, result), _strengths_section(tiles, result)]


def _boundaries_section(tiles: Tiles, result: Result) -> Section:
    lines = result.network.boundaries
    best = lines.groupby("target")["probability"].max().sort_values(ascending=False, kind="stable")
    targets = sorted(best.index[best >= FAINTEST_BOUNDARY][:MOST_SPECIES])
    blocks: list[Block] = [
        "A boundary parts two areas in which a target depends differently on its regulators and "
        f"surroundings. One with a probability of at least {CLEAR_BOUNDARY} was found for "
        f"{(best >= CLEAR_BOUNDARY).sum():,} of {counted(len(result.network.maps), 'target')}."
    ]
    if targets:
        caption = "The probability of a boundary, by target; surveyed ground is grey."
        if len(targets) < len(best):
            caption += " Targets with the faintest are left out; boundaries.tsv has all."
        figure = _boundaries_figure(tiles, result, targets)
        blocks.append(result.picture(figure, "boundaries", caption))
    return Section("Boundaries", blocks, folded=len(targets) > MOST_UNFOLDED)


@styled()
def _boundaries_figure(tiles: Tiles, result: Result, targets: list[str]) -> Figure:
    lines = result.network.boundaries
    lines = lines[lines["probability"] >= FAINTEST_BOUNDARY]
    atlas = Atlas(tiles, [result.target_label(target) for target in targets])
    atlas.shade_sites()
    for panel, target in enumerate(targets):
        runs = joined_lines(lines[lines["target"] == target]).sort_values("probability")
        ends = runs[LINE_ENDS].to_numpy().reshape(-1, 2, 2)
        atlas.trace(panel, ends, runs["probability"].to_numpy(), BOUNDARY)
    atlas.add_key(BOUNDARY, (0, 1), "Probability of a boundary")
    return atlas.figure


def joined_lines(lines: pd.DataFrame) -> pd.DataFrame:
    """Pieces that continue each other in one shade as one line, which keeps the file small."""
    upright = lines["x_from"] == lines["x_to"]
    lines = lines.assign(
        probability=(lines["probability"] / BOUNDARY_STEP).round().clip(1) * BOUNDARY_STEP,
        upright=upright,
        offset=lines["x_from"].where(upright, lines["y_from"]),
    ).sort_values(["upright", "offset", "x_from", "y_from"])
    start = lines[["x_from", "y_from", "upright", "probability"]].to_numpy()
    last_end = lines[["x_to", "y_to", "upright", "probability"]].shift().to_numpy()
    runs = lines.groupby((start != last_end).any(axis=1).cumsum())
    return runs[["x_from", "y_from", "probability"]].first().join(runs[["x_to", "y_to"]].last())


def _strengths_section(tiles: Tiles, result: Result) -> Section:
    title, edges = "Strength of each association", result.found.head(MOST_DRAWN)
    if edges.empty:
        return Section(title, [])
    caption = (
        "Where each link is strong: by how many standard deviations the second species is higher "
        "(blue) or lower (orange) when the first is one higher. The link's probability is "
        "in brackets. Values beyond the key take its end colours."
    )
    if len(edges) < len(result.found):
        caption += f" These are the best {len(edges)} links; coefficients.tsv has all."
    figure = _strengths_figure(tiles, result, edges)
    return Section(
        title, [result.picture(figure, "strengths", caption)], len(edges) > MOST_UNFOLDED
    )


@styled()
def _strengths_figure(tiles: Tiles, result: Result, edges: pd.DataFrame) -> Figure:
    network, titles, strengths = result.network, [], []
    for regulator, target, score in edges[[*PAIR, "score"]].to_numpy():
        index = network.results[target].regulators.index(regulator)
        strengths.append(coefficients_at(network.maps[target], index, tiles.centres))
        titles.append(f"{label(regulator)} →\n{result.target_label(target)} ({score:.2f})")
    # One small segment with a wild coefficient must not wash out every other map.
    limit = float(np.quantile(np.abs(strengths), 0.98)) or 1.0
    atlas = Atlas(tiles, titles)
    atlas.fill(np.array(strengths), SIGNED, (-limit, limit))
    atlas.add_key(SIGNED, (-limit, limit), "Posterior mean coefficient")
    return atlas.figure


def coefficients_at(maps: Maps, regulator: int, places: Floats) -> Floats:
    x = np.searchsorted(maps.x_borders[1:-1], places[:, 0])
    y = np.searchsorted(maps.y_borders[1:-1], places[:, 1])
    return maps.coefficients[regulator, x, y].astype(float)
