"""What every simulator takes and gives."""

from abc import abstractmethod
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tanglebank.data import Data
from tanglebank.settings import Settings


@dataclass(frozen=True, eq=False)
class Simulation:
    """A data set with its true network. Methods see `data` and `forbidden` alone."""

    data: Data
    truth: pd.DataFrame
    """Columns `regulator` and `target`."""
    directed: bool = True
    forbidden: tuple[tuple[str, str], ...] = ()
    """(regulator, target) pairs that are not candidates."""
    hidden: dict[str, pd.DataFrame] = field(default_factory=dict)
    """What lay behind the data, such as growth fields or segments, for figures."""


class Simulator(Settings):
    """A simulator is its settings, any of which a study may vary as a factor."""

    @abstractmethod
    def simulate(self, seed: np.random.SeedSequence) -> Simulation:
        """Draw one data set."""
