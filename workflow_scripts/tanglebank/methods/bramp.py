"""BRAMP (thesis 5.2.5): segments from a Mondrian process."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from tanglebank.methods.spatial import SpatialMethod

if TYPE_CHECKING:
    from tanglebank.bayes.cuts import CutPrior
    from tanglebank.bayes.lattice import Axis


class Bramp(SpatialMethod):
    name = "bramp"

    budget: Annotated[float, Field(gt=0, le=20)] = 1.0

    def cut_prior(self, axes: "tuple[Axis, Axis]") -> "CutPrior":
        from tanglebank.bayes.cuts import cut_prior

        return cut_prior(axes, budget=self.budget)
