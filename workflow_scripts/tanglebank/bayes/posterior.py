"""A model's posterior as a Fit."""

import numpy as np

from tanglebank.bayes.driver import Sample
from tanglebank.bayes.lattice import Axis
from tanglebank.bayes.model import Model
from tanglebank.bayes.tally import SEGMENTS
from tanglebank.fit import Fit, Maps


def summarise(model: Model, axes: tuple[Axis, Axis], sample: Sample, *, mapped: bool) -> Fit:
    means, (x_axis, y_axis) = sample.means, axes
    sites = np.zeros((x_axis.cells, y_axis.cells), np.int64)
    np.add.at(sites, (x_axis.cell_of, y_axis.cell_of), 1)
    coefficients = means.effects[:-1, :-1, model.candidates].cumsum(axis=0).cumsum(axis=1)
    maps = Maps(
        x_borders=x_axis.borders,
        y_borders=y_axis.borders,
        sites=sites,
        x_boundaries=means.boundaries[0].cumsum(axis=1)[1:-1, :-1].clip(0, 1),
        y_boundaries=means.boundaries[1].cumsum(axis=0)[:-1, 1:-1].clip(0, 1),
        coefficients=coefficients.transpose(2, 0, 1).astype(np.float32),
    )
    return Fit(
        # A sum over slots is right on average, but may pass 1 by its sampling error.
        scores=means.edges[model.candidates].clip(max=1),
        effects=np.einsum("xy,xyr->r", sites / sites.sum(), coefficients),
        history=sample.history,
        segments=float(means.scalars[SEGMENTS]),
        maps=maps if mapped else None,
    )
