"""How far the data depart from the model, judged by what it leaves unexplained of each target.

If the model held, the targets' residuals would be independent. In real experiments they are not:
genes share causes that the model lacks, and the evidence for a false edge is then inflated by about
the same factor as the scatter of the residuals' correlations.
"""

import numpy as np

from tanglebank.arrays import Floats, Mask

# Fewer pairs of targets are too often all related by chance.
FEWEST_PAIRS = 10
# That a regulator whose kinetics the model would miss is among the candidates.
MEASURED = 0.5


def inflation(residuals: Floats) -> float:
    """From `residuals` (chains, targets, measurements), which are 0 where there is none.

    For independent residuals, r √n is standard normal. Its mean size gives its variance without
    being ruled by a few pairs, such as those that explain each other. One standard error is taken
    off that mean, so that the chance scatter of a few pairs counts for little.
    """
    seen = (residuals[0] != 0).astype(float)
    spreads = np.sqrt((residuals**2).sum(axis=2) / seen.sum(axis=1).clip(1))
    scores = residuals / spreads[..., None].clip(1e-300)
    shared = np.triu(seen @ seen.T, 1)
    products = np.abs(scores @ scores.swapaxes(1, 2)).mean(axis=0)
    sizes = np.sqrt(np.pi / 2 / shared[shared > 0]) * products[shared > 0]
    if len(sizes) < FEWEST_PAIRS:
        return 1.0
    beyond_chance = sizes.sum() - np.sqrt((np.pi / 2 - 1) * len(sizes))
    return float(max(beyond_chance / len(sizes), 1) ** 2)


def co_expressed(correlations: Floats, candidates: Mask, inflation: float) -> Floats:
    """(targets, regulators): if a target has no edge that the model can follow, the probability
    that it has this one all the same.

    The model then misses the share 1 - 1 / inflation of what there is to find, and all that shows
    of such a regulator is co-expression. Candidates that look alike divide it between them.
    """
    weights = candidates * (1 - 0.95 * correlations**4) ** -3
    shares = weights / weights.sum(axis=1, keepdims=True).clip(1e-300)
    return MEASURED * (1 - 1 / inflation) * shares
