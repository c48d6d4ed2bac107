"""Genes that a table shows too little of: those that are not expressed, and those that are flat."""

import numpy as np

from tanglebank.arrays import Floats, Mask
from tanglebank.data.samples import Samples

# A gene is expressed if it has this many reads in this many samples: one time's replicates.
FEWEST_READS, FEWEST_SAMPLES = 5, 3
# On other scales the rule is for whole transcriptomes, where most such genes are noise.
GENOME_WIDE = 1000
# The 99% point of the standard normal distribution.
Z_FLAT = 2.326


def silent_genes(samples: Samples) -> dict[str, str]:
    """The variables to set aside, each with its reason. The samples are single, with levels."""
    names, levels = np.array(samples.names, object), samples.values
    if samples.depth is None:
        if len(names) < GENOME_WIDE:
            return {}
        rare = (np.nan_to_num(levels) != 0).sum(axis=0) < FEWEST_SAMPLES
        return dict.fromkeys(
            names[rare], f"it is not expressed: under {FEWEST_SAMPLES} samples have any of it"
        )
    # Undoing the division by depth may leave a count a hair short.
    reads = levels * samples.depth[:, None] + 1e-9
    rare = (reads >= FEWEST_READS).sum(axis=0) < FEWEST_SAMPLES
    flat = names[~rare][_are_flat(reads[:, ~rare], samples.depth)]
    unexpressed = f"it is not expressed: under {FEWEST_SAMPLES} samples have {FEWEST_READS} reads"
    return dict.fromkeys(names[rare], unexpressed) | dict.fromkeys(
        flat, "it is flat: it varies no more than counting noise does"
    )


def _are_flat(reads: Floats, depth: Floats) -> Mask:
    """Whether Poisson counts at one level pass Pearson's test at 1%. `reads` is (samples, genes).

    The cube root of chi-squared over its k degrees of freedom is nearly normal, with mean
    1 - 2 / 9k and variance 2 / 9k (Wilson and Hilferty).
    """
    exposure = np.where(np.isnan(reads), np.nan, depth[:, None])
    expected = exposure * np.nansum(reads, axis=0) / np.nansum(exposure, axis=0)
    freedom = (~np.isnan(reads)).sum(axis=0) - 1
    dispersion = np.nansum((reads - expected) ** 2 / expected, axis=0) / freedom
    variance = 2 / (9 * freedom)
    return np.cbrt(dispersion) < 1 - variance + Z_FLAT * np.sqrt(variance)
