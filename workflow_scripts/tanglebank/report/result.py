"""One method's part of an analysis, as the report's sections take it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from matplotlib.figure import Figure

from tanglebank.arrays import Mask
from tanglebank.data import Data
from tanglebank.data.edges import PAIR
from tanglebank.drawing.style import label
from tanglebank.inference import Inference
from tanglebank.methods import Method
from tanglebank.network import Network
from tanglebank.ranking import Ranking
from tanglebank.report.pictures import Picture


@dataclass(frozen=True, eq=False)
class Result(Ranking):
    network: Network
    name: str
    number: int
    """Its place among the analysis's methods, from 1."""
    method: Method
    data: Data

    @cached_property
    def prior_level(self) -> float | None:
        """The mean probability of a candidate edge before any data are seen."""
        if not self.probabilities:
            return None
        return Inference(self.data, self.method).prior_probability(list(self.network.results))

    def required(self, edges: pd.DataFrame) -> Mask:
        """Which of the edges the user put in, so that their scores are no evidence."""
        return pd.MultiIndex.from_frame(edges[PAIR]).isin(self.method.required)

    def target_label(self, target: str) -> str:
        return starred(self.network, target)

    def picture(self, figure: Figure, stem: str, caption: str) -> Picture:
        """Files are told apart by the method's number, since its name is the user's."""
        return Picture.of(figure, stem if self.number == 1 else f"{stem}_{self.number}", caption)


def starred(network: Network, target: str) -> str:
    """A target's label, with a star if its chains did not converge."""
    return label(target) + " *" * (not network.results[target].converged)


def results_of(
    data: Data, networks: Mapping[str, Network], methods: Mapping[str, Method]
) -> list[Result]:
    return [
        Result(
            network.best_edges(), network.probabilities, network, name, number, methods[name], data
        )
        for number, (name, network) in enumerate(networks.items(), start=1)
    ]
