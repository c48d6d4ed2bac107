"""One method's part of an analysis, as the report's sections take it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from matplotlib.figure import Figure

from tanglebank.arrays import Mask
from tanglebank.data import Data, Survey
from tanglebank.data.edges import Edges
from tanglebank.drawing.style import label
from tanglebank.evaluate.pairs import ScoredPairs, scored_pairs
from tanglebank.evidence import Checks
from tanglebank.inference import Inference
from tanglebank.methods import Method
from tanglebank.network import Network
from tanglebank.ranking import Ranking, among
from tanglebank.report.pictures import Picture


@dataclass(frozen=True, eq=False)
class Result(Ranking):
    network: Network
    name: str
    number: int
    """Its place among the analysis's methods, from 1."""
    method: Method
    data: Data
    truth: Edges | None = None
    truth_is_directed: bool = True

    @property
    def checks(self) -> Checks:
        return self.network.checks or Checks()

    @cached_property
    def scored_pairs(self) -> ScoredPairs | None:
        if self.truth is None:
            return None
        return scored_pairs(self.candidates, self.truth, self.truth_is_directed and not self.paired)

    @property
    def roles(self) -> tuple[str, str]:
        """The headings over an edge's two names."""
        return ("Species", "With") if self.paired else ("Regulator", "Target")

    @property
    def candidate_count(self) -> int:
        """Of edges or of pairs."""
        return len(self.edges) if self.paired else self.network.candidate_count

    @cached_property
    def prior_level(self) -> float | None:
        """The mean probability of a candidate edge before any data are seen."""
        if not self.probabilities:
            return None
        return Inference(self.data, self.method).prior_probability(list(self.network.results))

    def required(self, edges: pd.DataFrame) -> Mask:
        """Which of the edges the user put in, so that their scores are no evidence."""
        required = self.method.required
        return among(edges, [*required, *(pair[::-1] for pair in required if self.paired)])

    def target_label(self, target: str) -> str:
        return starred(self.network, target)

    def picture(self, figure: Figure, stem: str, caption: str) -> Picture:
        """Files are told apart by the method's number, since its name is the user's."""
        return Picture.of(figure, stem if self.number == 1 else f"{stem}_{self.number}", caption)


def starred(network: Network, target: str) -> str:
    """A target's label, with a star if its chains did not converge."""
    return label(target) + " *" * (not network.results[target].converged)


def results_of(
    data: Data,
    networks: Mapping[str, Network],
    methods: Mapping[str, Method],
    truth: Edges | None = None,
    directed: bool = True,
) -> list[Result]:
    return [
        Result(
            network.best_edges(),
            network.probabilities,
            network,
            name,
            number,
            methods[name],
            data,
            truth,
            directed,
            paired=isinstance(data, Survey),
        )
        for number, (name, network) in enumerate(networks.items(), start=1)
    ]
