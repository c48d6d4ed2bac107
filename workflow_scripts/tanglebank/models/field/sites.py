"""The visit to a tile's sites, at which the levels and the gradients are drawn.

Their density is simple in modes, where w = (x, gradients) has the precision Ω_g in band g, but the
bounds and the curves are simple at the sites. So take a matrix Λ that exceeds every Ω_g, and draw

    v ~ N((Λ - Ω_g) w, Λ - Ω_g)

in each mode. Given v, the density of w is exp(w · v - w' Λ w / 2) in every mode alike, and hence
also at every site on its own.
"""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import hot
from tanglebank.compiled.lanes import LANES, packed
from tanglebank.models.field.community import Tile
from tanglebank.models.field.gradients import CURVES, fill_curves, move_gradient
from tanglebank.models.field.levels import draw_levels
from tanglebank.models.field.responses import Responses

# Keeps each difference positive definite.
MARGIN = 1e-6


class Bound(NamedTuple):
    """For one region."""

    precision: Floats
    """(S + H, S + H): Λ"""
    factors: Floats
    """(G, 2 (S + H), S + H): v is (w, standard normals) times this. Empty without space."""


def bound_on(precisions: Floats, counts: Floats) -> Bound:
    """From the region's Ω (S + H, (S + H) · G) and `counts` (G,).

    Λ is the fullest band's Ω, with enough on its diagonal to make each difference dominant there.
    """
    size, used = len(precisions), counts > 0
    bands = precisions.reshape(size, size, LANES).transpose(2, 0, 1)[used]
    fullest = bands[counts[used].argmax()]
    if len(bands) == 1:
        return Bound(fullest.copy(), np.empty((0, 2 * size, size)))
    gaps = fullest - bands
    diagonals = np.einsum("gii->gi", gaps)
    extra = (np.abs(gaps).sum(axis=2) - np.abs(diagonals) - diagonals).max(axis=0)
    extra += MARGIN * fullest.diagonal()
    diagonals += extra
    factors = np.zeros((LANES, 2 * size, size))
    factors[used, :size], factors[used, size:] = gaps, np.linalg.cholesky(gaps).mT
    return Bound(fullest + np.diag(extra), factors)


class Sites:
    """A chain's levels and gradients in one tile."""

    def __init__(self, tile: Tile, levels: Floats, gradients: Floats) -> None:
        """From `levels` (S, N) and `gradients` (H, N)."""
        self.tile, self.count = tile, tile.band_starts[-1]
        species, random = len(levels), len(levels) + len(gradients)
        self._drawn = random + CURVES * len(gradients)
        self.values = np.vstack([levels, gradients, np.repeat(gradients, CURVES, 0), tile.curves])
        self.levels, self.gradients = self.values[:species], self.values[species:random]
        self.curves = self.values[random:]
        _fill_all_curves(self.gradients, self.curves, np.empty(CURVES * LANES))
        self.modes = np.zeros((self.count, len(self.values)))
        self.modes[:, self._drawn :] = tile.curves_in_modes
        self._slopes = np.zeros((species, len(self.curves)))
        starts = tile.band_starts
        self._bands = [(g, slice(*starts[g : g + 2])) for g in np.flatnonzero(np.diff(starts))]

    def measure(self, responses: Responses) -> None:
        """Turn the values into modes, and add their products to the region's moments."""
        drawn, species = self.values[: self._drawn, : self.count], len(self.levels)
        if self.tile.loadings.size:
            drawn = drawn.astype(np.float32) @ self.tile.loadings
        self.modes[:, : self._drawn] = drawn.T
        self._slopes[:] = responses.slopes
        self.modes[:, :species] -= self.modes[:, -len(self.curves) :] @ self._slopes.T
        moments = responses.moments[self.tile.region].reshape(len(self.values), -1, LANES)
        for band, rows in self._bands:
            moments[..., band] += self.modes[rows].T @ self.modes[rows]

    def residuals(self, responses: Responses) -> Floats:
        """(S, N): x"""
        return np.asarray(self.levels - responses.slopes @ self.curves)

    def draw(
        self, responses: Responses, bound: Bound, outlier_share: float, rng: np.random.Generator
    ) -> float:
        """Draw the gradients and then the levels. Return the number of outliers."""
        species, pulls = len(self.levels), self._pulls(responses, bound, rng)
        precision = bound.precision[:species, :species].copy()
        residuals = self.residuals(responses)
        room = np.empty((3, max(pulls.shape[1], 2 * CURVES * LANES)))
        for h, gradient in enumerate(self.gradients):
            own = slice(h * CURVES, (h + 1) * CURVES)
            slopes, curves = responses.slopes[:, own].T, self.curves[own]
            weighted, before = slopes @ precision, curves.copy()
            move_gradient(
                gradient,
                pulls[species + h],
                bound.precision[species + h, species + h],
                curves,
                weighted @ residuals - slopes @ pulls[:species],
                weighted @ slopes.T,
                room,
                rng,
            )
            residuals -= slopes.T @ (curves - before)
        return draw_levels(
            self.tile,
            self.levels,
            residuals,
            pulls,
            precision,
            outlier_share,
            room[0, : pulls.shape[1]],
            rng,
        )

    def _pulls(self, responses: Responses, bound: Bound, rng: np.random.Generator) -> Floats:
        """(S + H, N): v at the sites."""
        species, size = len(self.levels), len(bound.precision)
        pulls = np.zeros((size, self.values.shape[1]))
        if len(bound.factors):
            changes = (responses.slopes - self._slopes).T
            inputs = np.hstack([self.modes[:, :size], rng.standard_normal((self.count, size))])
            inputs[:, :species] -= self.modes[:, size:] @ changes
            in_modes = np.empty((self.count, size), np.float32)
            for band, rows in self._bands:
                in_modes[rows] = inputs[rows] @ bound.factors[band]
            pulls[:, : self.count] = (self.tile.loadings @ in_modes).T
        return pulls


@hot
def _fill_all_curves(gradients: Floats, curves: Floats, room: Floats) -> None:
    for h in range(len(gradients)):
        for block in range(len(packed(gradients)[h])):
            fill_curves(packed(gradients)[h, block], packed(room))
            for k in range(CURVES):
                packed(curves)[h * CURVES + k, block] = packed(room)[k]
