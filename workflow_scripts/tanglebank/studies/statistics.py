"""What both figures and claims compute from fits and the simulations behind them."""

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data import read_edges
from tanglebank.evaluate.outcomes import Outcome
from tanglebank.network import LINE_ENDS
from tanglebank.simulate.simulator import Simulation

PERCENTILES = np.arange(1, 100)


def standardised_levels(simulation: Simulation) -> list[pd.DataFrame]:
    """The simulated levels and the real ones, of the genes that both have."""
    simulated = simulation.hidden["simulated"]
    genes = [gene for gene in simulation.data.targets if gene in simulated]
    tables = [table[genes] for table in (simulated, simulation.data.levels)]
    return [(table - table.mean()) / table.std() for table in tables]


def percentiles(levels: pd.DataFrame) -> Floats:
    return np.nanpercentile(levels, PERCENTILES)


def true_boundaries(segments: pd.DataFrame) -> pd.DataFrame:
    """The piece of line between each two neighbouring sites of a grid, as `Network.boundaries`."""
    labels = segments.pivot(index="x", columns="y", values="segment")
    corners = np.stack(np.meshgrid(labels.index, labels.columns, indexing="ij"), axis=-1) - 0.5
    tables = []
    for axis, step in ((0, [0, 1]), (1, [1, 0])):
        starts = np.delete(corners, 0, axis).reshape(-1, 2)
        parted = np.diff(labels.to_numpy(), axis=axis).ravel() != 0
        tables.append(
            pd.DataFrame(np.hstack([starts, starts + step]), columns=LINE_ENDS).assign(
                probability=parted.astype(float)
            )
        )
    return pd.concat(tables, ignore_index=True)


def shows_boundaries(outcome: Outcome) -> bool:
    return not _children(outcome).isdisjoint(outcome.network.maps)


def mean_boundaries(outcome: Outcome, segments: pd.DataFrame) -> pd.DataFrame:
    """`true_boundaries` with the inferred `probability`, and the true one as `truth`."""
    lines = true_boundaries(segments)
    middles = (lines[LINE_ENDS[:2]].to_numpy() + lines[LINE_ENDS[2:]].to_numpy()) / 2
    upright = (lines["x_from"] == lines["x_to"]).to_numpy()
    children = _children(outcome)
    probabilities = [
        np.where(
            upright,
            _at(maps.x_boundaries, maps.x_borders, maps.y_borders, middles),
            _at(maps.y_boundaries.T, maps.y_borders, maps.x_borders, middles[:, ::-1]),
        )
        for target, maps in outcome.network.maps.items()
        if target in children
    ]
    return lines.assign(truth=lines["probability"], probability=np.mean(probabilities, axis=0))


def _children(outcome: Outcome) -> set[str]:
    assert outcome.truth is not None
    return set(read_edges(outcome.truth)["target"])


def _at(boundaries: Floats, across: Floats, along: Floats, places: Floats) -> Floats:
    """The probability at each place: 0 off the candidate cuts, of which a large grid has fewer."""
    cuts = np.isclose(places[:, :1], across[1:-1])
    return (cuts * boundaries[:, np.searchsorted(along[1:-1], places[:, 1])].T).sum(axis=1)
