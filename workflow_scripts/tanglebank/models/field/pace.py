"""How long the chains may run, and how they share their time between links and sites.

Times are CPU seconds on the machine of docs/performance.md, worked out from sizes and never read
from a clock, so that all machines run alike.
"""

import math
from typing import NamedTuple

# A chain's default cap takes the first of these times. If that is under USUAL_CAP sweeps, it may
# take up to the second to reach them.
QUICK_SECONDS, LONG_SECONDS = 1.0, 65
USUAL_CAP, LEAST_CAP = 2000, 100
MOST_STRETCH = 24
# Presences have an account with many links, whose sweeps take longer.
DENSE_FACTOR = 4
# The time for the sites, as a multiple of that for the links. Coarser records get more.
VISITS_SHARES = {"amounts": 0.3, "scores": 0.3, "counts": 1.0}


class Size(NamedTuple):
    sites: int
    species: int
    regions: int
    gradients: int
    curves: int
    tile: int
    """The sites in a typical tile, or 0 without space."""
    has_pasts: bool
    observation: str


class Pace(NamedTuple):
    cap: int
    """A chain's most sweeps."""
    stretch: int
    """The sweeps for each visit to the sites."""


def pace_of(size: Size, cap: int | None, effort: float) -> Pace:
    """Levels that are known only within wide bounds hold the links back, and so do gradients. Then
    the visits get more of the time."""
    sweep, visit = _sweep_seconds(size), _visit_seconds(size)
    share = max(VISITS_SHARES.get(size.observation, 4), 2 * bool(size.gradients))
    stretch = min(math.ceil(visit / (share * sweep)), MOST_STRETCH)
    seconds = sweep * (DENSE_FACTOR if size.observation == "presence" else 1) + visit / stretch
    usual = max(QUICK_SECONDS / seconds, min(USUAL_CAP, LONG_SECONDS / seconds))
    return Pace(max(int((cap or usual) * effort), LEAST_CAP), stretch)


def _sweep_seconds(size: Size) -> float:
    if size.has_pasts:
        return size.regions * (2e-5 + 3.5e-7 * size.species**2 + 2e-9 * size.species**3)
    return size.regions * (2e-5 + 6e-8 * size.species**2 + 2e-10 * size.species**3)


def _visit_seconds(size: Size) -> float:
    """Turning the sites into modes and back costs more, the larger a tile is."""
    drawn, spatial = size.species + 7 * size.gradients, size.tile > 0
    columns = drawn + size.curves
    each = 1.3e-8 + 1e-8 * spatial + 5e-11 * size.tile + 1e-10 * columns
    return size.sites * drawn * each + size.regions * columns**2 * (1.5e-8 + 3e-8 * spatial)
