"""Genes that a table shows too little of: those that are not expressed, and those that are flat."""

import numpy as np

from tanglebank.arrays import Floats, Mask
from tanglebank.data.samples import Samples
from tanglebank.errors import counted

# A gene is expressed if it has this many reads in this many samples: one time's replicates.
FEWEST_READS, FEWEST_SAMPLES = 5, 3
# On other scales the rule is for whole transcriptomes, where most such genes are noise.
GENOME_WIDE = 1000
# The 99% point of the standard normal distribution.
Z_FLAT = 2.326
FLAT = "it is flat: it varies no more than counting noise does"


def silent_genes(samples: Samples, spared: set[str]) -> dict[str, str]:
    """The variables to set aside, each with its reason. The samples are single, with levels."""
    names, depth = np.array(samples.names, object), samples.depth
    if depth is None and len(names) < GENOME_WIDE:
        return {}
    # Undoing the division by depth may leave a count a hair short.
    reads = samples.values if depth is None else samples.values * depth[:, None] + 1e-9
    shown = np.nan_to_num(reads) != 0 if depth is None else reads >= FEWEST_READS
    rare = shown.sum(axis=0) < FEWEST_SAMPLES
    some = "any of it" if depth is None else f"{FEWEST_READS} reads"
    found = dict.fromkeys(
        names[rare], f"it is not expressed: under {FEWEST_SAMPLES} samples have {some}"
    )
    if depth is not None:
        found |= dict.fromkeys(names[~rare][_are_flat(reads[:, ~rare], depth)], FLAT)
    if found := {name: why for name, why in found.items() if name not in spared}:
        samples.table.note(
            f"Of {counted(len(names), 'variable')}, {len(found):,} are not expressed or flat, and "
            "were set aside. `keep` names any to spare."
        )
    return found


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
