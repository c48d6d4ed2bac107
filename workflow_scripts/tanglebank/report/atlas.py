"""Many small maps of one survey in one figure."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Colormap, ListedColormap, Normalize
from matplotlib.figure import Figure

from tanglebank.arrays import Floats
from tanglebank.drawing.style import FONT_SIZE, GREY, PALE, WIDTH, axes_at, label_width

# The most tiles along an axis of a grid, and the number along the longer axis of scattered sites.
MOST_GRID_TILES, SCATTERED_TILES = 100, 30
LEAST_GRID_FILL = 0.25
# In inches.
PANEL_AREA, LONGEST_SIDE, SHORTEST_SIDE = 2.6, 3.1, 0.15
GAP, TITLE_HEIGHT, KEY_HEIGHT = 0.15, 0.3, 0.65
CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])


class Tiles:
    """The squares that stand for a survey's sites: its cells, or bins where it is no grid."""

    def __init__(self, sites: Floats) -> None:
        low, span = sites.min(axis=0), np.ptp(sites, axis=0)
        gaps = [np.diff(np.unique(axis)) for axis in sites.T]
        steps = np.array([gap.min() if len(gap) else np.inf for gap in gaps])
        counts = span / steps + 1
        is_grid = counts.max() <= MOST_GRID_TILES and len(sites) >= LEAST_GRID_FILL * counts.prod()
        if not is_grid or not span.any():
            steps = np.full(2, span.max() / SCATTERED_TILES or 1.0)
        self.size = np.where(np.isinf(steps), steps.min(), steps)
        cells, self._tile_of = np.unique(
            ((sites - low) / self.size).round(), axis=0, return_inverse=True
        )
        self.centres = low + cells * self.size
        self.low, self.high = low - self.size / 2, self.centres.max(axis=0) + self.size / 2

    def means(self, at_sites: Floats) -> Floats:
        """(sites, maps) -> (maps, tiles); NaN where no site of a tile was surveyed."""
        return pd.DataFrame(at_sites).groupby(self._tile_of).mean().to_numpy().T


class Atlas:
    """A titled panel per map. All share one Axes, in inches, since a hundred would take seconds."""

    def __init__(self, tiles: Tiles, titles: Sequence[str], together: int = 1) -> None:
        """So many panels stay `together` in a row."""
        span = tiles.high - tiles.low
        scale = min(math.sqrt(PANEL_AREA / span.prod()), LONGEST_SIDE / span.max())
        self._tiles, self._panel = tiles, (span * scale).clip(SHORTEST_SIDE)
        lines = [title.splitlines() for title in titles]
        widest = max(label_width(line) for title in lines for line in title) / 72
        heading = TITLE_HEIGHT + 0.15 * (max(map(len, lines)) - 1)
        pitch = np.array([max(self._panel[0], widest) + GAP, self._panel[1] + heading])
        columns = int(
            np.clip((WIDTH - GAP) // pitch[0] // together * together, together, len(titles))
        )
        row, column = np.divmod(np.arange(len(titles)), columns)
        self._size = np.array(
            [max(columns * pitch[0] + GAP, 4), (row[-1] + 1) * pitch[1] + KEY_HEIGHT]
        )
        self._origins = np.column_stack([GAP + column * pitch[0], (row[-1] - row) * pitch[1] + GAP])

        self.figure = Figure(tuple(self._size))
        self._axes = self.figure.add_axes(
            (0, 0, 1, 1), xlim=(0, self._size[0]), ylim=(0, self._size[1])
        )
        self._axes.set_axis_off()
        frames = self._origins[:, None] + (CORNERS + 0.5) * self._panel
        self._axes.add_collection(
            PolyCollection(list(frames), facecolor="none", edgecolor=GREY, linewidth=0.4, zorder=3)
        )
        for title, (x, y) in zip(titles, self._origins, strict=True):
            self._axes.text(x, y + self._panel[1] + 0.04, title, va="bottom")

    def fill(self, values: Floats, colours: Colormap, limits: tuple[float, float]) -> None:
        """Colour the tiles by `values` (maps, tiles). An image each keeps the file small."""
        tiles = self._tiles
        shape = ((tiles.high - tiles.low) / tiles.size).round().astype(int)
        x, y = ((tiles.centres - tiles.low) // tiles.size).astype(int).T
        for at_tiles, origin in zip(values, self._origins, strict=True):
            image = np.full(shape[::-1], np.nan)
            image[y, x] = at_tiles
            (left, bottom), (right, top) = origin, origin + self._panel
            self._axes.imshow(
                image,
                colours,
                Normalize(*limits),
                aspect="auto",
                interpolation="none",
                origin="lower",
                extent=(left, right, bottom, top),
            )

    def shade_sites(self) -> None:
        surveyed = np.zeros((len(self._origins), len(self._tiles.centres)))
        self.fill(surveyed, ListedColormap([PALE]), (0, 1))

    def trace(self, panel: int, lines: Floats, values: Floats, colours: Colormap) -> None:
        """Draw `lines` (lines, 2 ends, x and y), coloured by values between 0 and 1."""
        shares = (lines - self._tiles.low) / (self._tiles.high - self._tiles.low)
        ends = self._origins[panel] + shares.clip(0, 1) * self._panel
        self._axes.add_collection(
            LineCollection(list(ends), colors=colours(values), linewidths=0.6 + 1.4 * values)
        )

    def add_key(self, colours: Colormap, limits: tuple[float, float], meaning: str) -> None:
        bar = axes_at(self.figure, 0.3, self._size[1] - 0.32, 3.4, 0.1)
        key = ScalarMappable(Normalize(*limits), colours)
        self.figure.colorbar(key, cax=bar, orientation="horizontal")
        bar.set_title(meaning, size=FONT_SIZE, pad=4)
