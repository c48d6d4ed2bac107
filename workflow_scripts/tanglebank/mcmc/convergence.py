"""Whether independent chains tell the same story (thesis 3.4.2 and 3.4.3)."""

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.fit import Diagnostics

# Two runs that both reach this standard error differ by 0.1 less than once in 2,000 edges.
MAX_ERROR = 0.02
MAX_PSRF = 1.05
# A probable edge has no settled sign if two chains put its effect this far to either side of 0.
CLEAR_EFFECT = 0.02


def psrf(means: Floats, variances: Floats, length: int) -> Floats:
    """Gelman and Rubin's factor from each chain's mean and variance, both (chains, ...)."""
    # The floor keeps a quantity that never varied, but for rounding, at 1.
    within = np.maximum(variances.mean(axis=0), 1e-6)
    return np.sqrt((length - 1) / length + means.var(axis=0, ddof=1) / within)


def diagnose(
    edges: Floats, effects: Floats, evidence: Floats, lengths: Integers, iterations: int
) -> Diagnostics:
    """Judge batches of the given `lengths` (rounds,), from their means.

    `edges` and `effects` are (rounds, chains, candidates), and `evidence` (rounds, chains, 2) holds
    the log likelihood and its square. An edge's standard error is the larger of two estimates: from
    the batches, which is steady, and from the chains, which still holds when a chain is stuck.
    """
    shares, length, chains = lengths / lengths.sum(), int(lengths.sum()), edges.shape[1]
    by_chain = np.einsum("r,rce->ce", shares, edges).clip(0, 1)
    deviations = np.einsum("r,rce->e", shares, (edges - by_chain.mean(axis=0)) ** 2)
    variance = np.maximum(deviations / (len(lengths) * chains - 1), by_chain.var(axis=0, ddof=1))
    error = float(np.sqrt(variance.max() / chains))

    edge_psrf = float(psrf(by_chain, by_chain * (1 - by_chain), length).max())
    mean, square = np.einsum("r,rcm->mc", shares, evidence)
    probable = np.einsum("r,rce->ce", shares, effects)[:, by_chain.mean(axis=0) >= 0.5]
    disputed = (probable > CLEAR_EFFECT).any(axis=0) & (probable < -CLEAR_EFFECT).any(axis=0)
    return Diagnostics(
        iterations=iterations,
        error=error,
        spread=float(np.ptp(by_chain, axis=0).max()),
        psrf=edge_psrf,
        evidence_psrf=float(psrf(mean, square - mean**2, length)),
        converged=error <= MAX_ERROR and edge_psrf <= MAX_PSRF and not disputed.any(),
    )
