"""What every simulator takes and gives."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, get_args

import numpy as np
import pandas as pd
from pydantic import Field

from tanglebank.data import Data
from tanglebank.settings import Names, Settings

# A list of integers, or like `Names` one string of them joined by commas.
WholeNumbers = Annotated[tuple[int, ...], get_args(Names)[1]]


@dataclass(frozen=True, eq=False)
class Simulation:
    """A data set with its true network. Methods see `data`, `forbidden` and `options` alone."""

    data: Data
    truth: pd.DataFrame | None
    """Columns `regulator` and `target`, or None where nobody knows the network."""
    directed: bool = True
    forbidden: tuple[tuple[str, str], ...] = ()
    """(regulator, target) pairs that are not candidates."""
    hidden: dict[str, pd.DataFrame] = field(default_factory=dict)
    """What lay behind the data, such as growth fields or segments, for figures."""
    options: dict[str, Any] = field(default_factory=dict)
    """Such as `regulators` or `priors`. Each goes to the methods that have it."""


def sign_table(signs: Mapping[tuple[str, str], int]) -> pd.DataFrame:
    """For `hidden["signs"]`: whether each regulator raises (1) or lowers (-1) its target."""
    rows = [(*edge, sign) for edge, sign in signs.items()]
    return pd.DataFrame(rows, columns=["regulator", "target", "sign"])


class Simulator(Settings):
    """A simulator is its settings, any of which a study may vary as a factor."""

    files: ClassVar[tuple[str, ...]] = ()
    """The keys in `published.files.FILES` of the files that it reads."""
    has_truth: ClassVar[bool] = True
    """Whether its data sets have a true network, without which a study has no areas."""
    observation_settings: ClassVar[tuple[str, ...]] = ()
    """The settings that `run` ignores: simulators that differ only in these can share a run."""

    @abstractmethod
    def run(self, seed: np.random.SeedSequence) -> Any:
        """Do the costly, random part. The result is small and is made of what an archive holds."""

    def observe(self, run: Any) -> Simulation:
        """Make a data set of a run, cheaply and without chance. By default a run is one already."""
        return run

    def simulate(self, seed: np.random.SeedSequence) -> Simulation:
        """Draw one data set."""
        return self.observe(self.run(seed))


class PublishedData(Simulator):
    """Published data in a simulator's place. Its replicates have the same measurements."""

    folder: str = Field(".", exclude=True)
    """Where its files are. The workflow sets it."""
