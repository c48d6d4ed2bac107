"""The presences that Harris (2016) simulated from Markov networks, in which all pairs interact."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import Field

from tanglebank.data import read_survey
from tanglebank.simulate.grid import edge_table
from tanglebank.simulate.simulator import PublishedData, Simulation

# A link counts as true if its coefficient is larger than this.
STRONG = 1.0
# A species is left out if it is at fewer than this share of the sites, or missing from fewer.
RAREST = 0.025


def _stem(hidden_environment: bool, draw: int) -> str:
    return f"harris_200-{'env' if hidden_environment else 'no_env'}{draw}"


class Harris(PublishedData):
    files = tuple(
        f"{_stem(hidden, draw)}.{ending}"
        for hidden, draw, ending in product((False, True), (1, 2), ("csv", "txt"))
    )

    hidden_environment: bool = False
    draw: int = Field(1, ge=1, le=2)

    def run(self, seed: np.random.SeedSequence) -> Simulation:
        stem = Path(self.folder, _stem(self.hidden_environment, self.draw))
        presences = pd.read_csv(f"{stem}.csv", index_col=0).reset_index(drop=True)
        strong = np.zeros((presences.shape[1],) * 2, bool)
        strong[np.tril_indices(len(strong), -1)] = np.abs(np.loadtxt(f"{stem}.txt")) > STRONG
        kept = presences.mean().between(RAREST, 1 - RAREST).to_numpy()
        presences = presences.loc[:, kept]
        truth = edge_table(strong[kept][:, kept], list(presences.columns))
        return Simulation(read_survey(presences, coordinates="none"), truth, directed=False)
