"""Who eats whom: the niche model of Williams and Martinez."""

import numpy as np

from tanglebank.arrays import Mask


def niche_web(species: int, connectance: float, rng: np.random.Generator) -> Mask:
    """Links (predators, prey), without cannibalism.

    A species with niche value x eats those within a range of width x · Beta(1, b), whose centre
    is uniform between half that width and x. The beta has mean 2 · connectance and x has mean 1/2,
    so that the range covers that share of all niches on average.
    """
    niches = rng.random(species)
    half_widths = niches * rng.beta(1, 1 / (2 * connectance) - 1, species) / 2
    centres = rng.uniform(half_widths, niches)
    eats = np.abs(niches - centres[:, None]) <= half_widths[:, None]
    np.fill_diagonal(eats, False)
    return eats
