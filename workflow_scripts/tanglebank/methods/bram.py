"""BRAM (thesis 5.2.4): segments between cuts that cross the whole survey."""

from typing import TYPE_CHECKING

from tanglebank.methods.spatial import SpatialMethod

if TYPE_CHECKING:
    from tanglebank.bayes.cuts import CutPrior
    from tanglebank.bayes.lattice import Axis


class Bram(SpatialMethod):
    name = "bram"

    def cut_prior(self, axes: "tuple[Axis, Axis]") -> "CutPrior":
        from tanglebank.bayes.cuts import cut_prior
        from tanglebank.bayes.poisson import poisson_cut_counts

        return cut_prior(axes, by_counts=poisson_cut_counts(axes[0].cells - 1, axes[1].cells - 1))
