"""Intervals for means, and tests of paired differences (thesis 4.6.1 and Table 5.3)."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import stats
lazy from statsmodels.stats.multitest import multipletests

from tanglebank.arrays import Floats

CONFIDENCE = 0.95
# Areas are ratios of small counts, so differences tie exactly but for rounding error.
DECIMALS = 12

Verdict = Literal["higher", "lower", "equal", "undecided"]


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


class PairedTest(NamedTuple):
    difference: float
    low: float
    high: float
    p_t: float
    p_wilcoxon: float
    p_wilcoxon_higher: float
    """One-sided, against the alternative that the differences are positive."""
    verdict: Verdict


def mean_interval(values: Floats) -> Interval:
    """Student's interval. Values that never vary say nothing of their spread: its ends are NaN."""
    return sum_interval([values])


def sum_interval(samples: Sequence[Floats], confidence: float = CONFIDENCE) -> Interval:
    """Welch's interval for the sum of independent samples' means; for one sample, Student's."""
    total = float(sum(sample.mean() for sample in samples))
    sizes = np.array([len(sample) for sample in samples])
    if sizes.min() < 2 or not any(map(_vary, samples)):
        return Interval(total, np.nan, np.nan)
    variances = np.array([sample.var(ddof=1) for sample in samples]) / sizes
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    low, high = stats.t.interval(confidence, freedom, total, np.sqrt(variances.sum()))
    return Interval(total, float(low), float(high))


def paired_test(differences: Floats) -> PairedTest:
    """Test independent differences against 0. The verdict is that of the interval."""
    differences = differences.round(DECIMALS)
    mean, low, high = mean_interval(differences)
    if not differences.any():
        return PairedTest(mean, low, high, np.nan, np.nan, np.nan, "equal")
    return PairedTest(
        mean,
        low,
        high,
        p_t=stats.ttest_1samp(differences, 0).pvalue if _vary(differences) else np.nan,
        p_wilcoxon=stats.wilcoxon(differences).pvalue,
        p_wilcoxon_higher=stats.wilcoxon(differences, alternative="greater").pvalue,
        verdict="higher" if low > 0 else "lower" if high < 0 else "undecided",
    )


def holm(p_values: Floats) -> Floats:
    """Holm's adjustment for the tests that could be made; the others stay NaN."""
    adjusted, made = p_values.copy(), ~np.isnan(p_values)
    if made.any():
        adjusted[made] = multipletests(p_values[made], method="holm")[1]
    return adjusted


def _vary(values: Floats) -> bool:
    return bool(np.ptp(values.round(DECIMALS)) > 0)
