"""The five-gene network that Cantone et al. (2009) built in yeast, and their two time courses."""

from pathlib import Path

import numpy as np
import pandas as pd

from tanglebank.data import read_edges, read_series
from tanglebank.simulate.simulator import PublishedData, Simulation

GENES = ["CBF1", "GAL4", "SWI5", "GAL80", "ASH1"]
EDGES = [
    ("ASH1", "CBF1"),
    ("CBF1", "GAL4"),
    ("GAL4", "GAL80"),
    ("GAL4", "SWI5"),
    ("GAL80", "GAL4"),
    ("SWI5", "ASH1"),
    ("SWI5", "CBF1"),
    ("SWI5", "GAL80"),
]
# Each series' file, and its step in minutes. The files leave out the samples at time 0.
SERIES = {"switch_on": ("datayeaston.txt", 20), "switch_off": ("datayeastoff.txt", 10)}


class Yeast(PublishedData):
    files = tuple(file for file, _ in SERIES.values())

    def run(self, seed: np.random.SeedSequence) -> Simulation:
        tables = []
        for label, (file, step) in SERIES.items():
            levels = pd.read_csv(Path(self.folder, file), header=0, names=GENES)
            tables.append(levels.assign(series=label, time=step * (levels.index + 1)))
        return Simulation(read_series(pd.concat(tables)), read_edges(EDGES))
