"""The survey of plants and soil that Lennon et al. (2011) made in the Outer Hebrides."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
lazy import rdata

from tanglebank.data import read_survey
from tanglebank.simulate.simulator import PublishedData, Simulation

CELL_METRES = 50
ENVIRONMENT_COUNT = 12


class Hebrides(PublishedData):
    files = ("hebrides_plants.RData",)
    has_truth = False

    radius_metres: Annotated[float, Field(ge=CELL_METRES)] = 70.0

    def table(self) -> pd.DataFrame:
        """The surveyed cells' `x` and `y`, counted from 1, then the environment and the plants."""
        stored = rdata.read_rda(Path(self.folder, *self.files))["hebrides_plants"]
        levels = pd.DataFrame(stored["Ymatrix"].T, columns=stored["node.names"].tolist())
        y, x = np.divmod(np.arange(len(levels)), stored["xlocs"].item())
        cells = pd.DataFrame({"x": x + 1, "y": y + 1})
        return cells.join(levels.dropna(how="all"), how="inner").reset_index(drop=True)

    def run(self, seed: np.random.SeedSequence) -> Simulation:
        table = self.table()
        environment = list(table.columns.drop(["x", "y"])[:ENVIRONMENT_COUNT])
        survey = read_survey(
            table, environment=environment, radius=self.radius_metres / CELL_METRES
        )
        return Simulation(survey, truth=None)
