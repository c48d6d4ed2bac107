"""The simulated clocks that Aderhold, Husmeier and Grzegorczyk (2014) published."""

from itertools import product
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from tanglebank.data import read_series
from tanglebank.simulate.clock.protocol import DAY, NETWORKS
from tanglebank.simulate.grid import edge_table
from tanglebank.simulate.simulator import PublishedData, Simulation

# In the order of a true network's rows and columns, each with its column in the files of levels.
COLUMNS = {
    "GI": "GI_mRNA",
    "LHY": "LHY_mRNA",
    "P": "Light*P",
    "NI": "PRR5_mRNA",
    "PRR7": "PRR7_mRNA",
    "PRR9": "PRR9_mRNA",
    "TOC1": "TOC1_mRNA",
    "Y": "Y_mRNA",
}
# The files hold the knock-outs in days of 12 hours, and then the wild type in days of each length.
KNOCKOUTS = ("GI", "LHY", "TOC1", "PRR7+PRR9")
DAY_LENGTHS = {"DD": 0, "LD12": 12, "LL": 24, "LD4": 4, "LD6": 6, "LD8": 8, "LD18": 18}
TIMES = np.arange(0, DAY + 1, 2)


def _levels_file(network: str, number: int) -> str:
    kind = network if network == "wildtype" else f"mutant_{network}"
    return f"biopepa_{kind}_ts-concentrations_id{number}.csv"


def _truth_file(network: str) -> str:
    return f"true_network_{network if network == 'wildtype' else f'mutant_{network}'}_mRNA.txt"


class AuthorsClock(PublishedData):
    files = (
        *(_levels_file(*each) for each in product(NETWORKS, (1, 2))),
        *map(_truth_file, NETWORKS),
    )

    network: Literal[*NETWORKS] = "wildtype"  # type: ignore[valid-type]
    draw: int = Field(1, ge=1, le=2)

    def run(self, seed: np.random.SeedSequence) -> Simulation:
        path = Path(self.folder, _levels_file(self.network, self.draw))
        levels = pd.read_csv(path, skipinitialspace=True)[list(COLUMNS.values())]
        experiments = [(f"ko_{genes.replace('+', '_')}", genes, 12) for genes in KNOCKOUTS]
        experiments += [(name, "", hours) for name, hours in DAY_LENGTHS.items()]
        design = pd.DataFrame(
            [
                (name, time, int(time % DAY < hours), genes)
                for (name, genes, hours), time in product(experiments, TIMES)
            ],
            columns=["series", "time", "light", "knockout"],
        )
        series = read_series(design.join(levels.set_axis(list(COLUMNS), axis=1)), inputs=["P"])
        by_target = np.loadtxt(Path(self.folder, _truth_file(self.network)), delimiter=",")
        return Simulation(series, edge_table(by_target.T == 1, list(COLUMNS)))
