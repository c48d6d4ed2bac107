"""What the spatial simulators share: a square grid of sites, numbered species and their edges."""

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data import read_edges


def species_names(count: int) -> list[str]:
    """Padded with zeros, so that they sort in order."""
    return [f"sp{number:0{len(str(count))}}" for number in range(1, count + 1)]


def site_table(maps: Floats | Integers, names: list[str]) -> pd.DataFrame:
    """A row per site, with `x` and `y` from 1 and a column for each of `maps` (names, x, y)."""
    x, y = np.indices(maps.shape[1:]).reshape(2, -1) + 1
    return pd.DataFrame({"x": x, "y": y} | dict(zip(names, maps.reshape(-1, x.size), strict=True)))


def edge_table(adjacency: Mask, names: list[str]) -> pd.DataFrame:
    """The edges of `adjacency` (regulators, targets)."""
    return read_edges([(names[source], names[target]) for source, target in np.argwhere(adjacency)])
