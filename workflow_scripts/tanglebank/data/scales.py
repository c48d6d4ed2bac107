"""Logarithms, Ct values and read counts become linear levels; and which genes show too little."""

from dataclasses import replace

import numpy as np

from tanglebank.arrays import Floats, Mask
from tanglebank.data.groups import group_codes, joined
from tanglebank.data.reader_settings import SeriesSettings
from tanglebank.data.samples import Samples
from tanglebank.errors import counted, listed, require_known

# No assay spans 2^200, and the squares of such levels would overflow.
MAX_EXPONENT = 200
# Where raw Ct values mostly lie. Differences of them lie lower.
USUAL_CT, LEAST_CT = (12, 45), 5
# A median over fewer genes says less about the depth than their total does.
FEWEST_FOR_MEDIAN = 10
_SCALES = {
    "linear": "linear levels",
    "log2": "log2 levels, and turned into linear ones",
    "ct": "Ct values, and turned into linear levels as 2^-Ct",
    "counts": "read counts",
}
# A gene is expressed if it has this many reads in this many samples: one time's replicates.
FEWEST_READS, FEWEST_SAMPLES = 5, 3
# On other scales the rule is for whole transcriptomes, where most such genes are noise.
GENOME_WIDE = 1000
# The 99% point of the standard normal distribution.
Z_FLAT = 2.326
FLAT = "it is flat: it varies no more than counting noise does"


def linear_levels(samples: Samples, measured: list[str], settings: SeriesSettings) -> Samples:
    """With the `measured` variables converted. The rest are inputs, and stay as they are."""
    table, raw, scale = samples.table, samples.only(measured), settings.scale
    require_known(settings.reference, measured, f"{table.name}: `reference` names no variable")
    taken = f"taken as {_SCALES[scale]}" if scale else f"assumed to be linear levels{_hint(raw)}"
    table.note(f"The values were {taken}.")
    if scale in (None, "linear") and not settings.reference:
        return samples

    levels, depth, exponents = raw.values, None, scale in ("log2", "ct")
    impossible = np.abs(levels) > MAX_EXPONENT if exponents else (levels < 0) & (scale == "counts")
    for row, column in np.argwhere(impossible)[:1]:
        value = f"{levels[row, column]:g}"
        raise raw.fault(
            f"{measured[column]!r} is {value}, which is not on that scale. Check `scale`, or "
            f"set {table.adding('missing', value)} if it marks a value that is not known.",
            row,
        )
    if exponents:
        levels = np.exp2(-_cycles(raw) if scale == "ct" else levels)
    if settings.reference:
        divisor = _reference(replace(raw, values=levels).only(list(settings.reference)))
        table.reading.form.reference = float(np.exp(np.nanmean(np.log(divisor))))
    else:
        divisor = _depth(raw) if scale == "counts" else np.ones(len(levels))
    if scale == "counts":
        depth = divisor = divisor / np.exp(np.nanmean(np.sort(np.log(divisor))))
        table.note(
            "Each sample was divided by its depth of sequencing, which is from "
            f"{np.nanmin(depth):.2f} to {np.nanmax(depth):.2f} times the typical one."
        )
    values = samples.values.copy()
    values[:, samples.columns(measured)] = levels / divisor[:, None]
    return replace(samples, values=values, depth=depth)


def _hint(raw: Samples) -> str:
    """Names the likely scale, and asks for it where linear levels would give false edges."""
    if not (seen := raw.values[~np.isnan(raw.values)]).size:
        return ""
    whole = (seen == np.round(seen)).all()
    if seen.max() <= USUAL_CT[1] and np.median(seen) > USUAL_CT[0] and not whole:
        return ", though they lie where Ct values do. If they are, set scale='ct'"
    if seen.min() < 0:
        return ", though some are negative. If they are logarithms, set scale='log2'"
    if not whole:
        return "; if not, set scale='log2' or scale='ct'"
    if _jump_together(raw):
        raise raw.table.fault(
            "the values look like raw read counts, which rise and fall together with the depth of "
            "sequencing. Set scale='counts', with the library sizes in `reference` if these are "
            "only a few of the genes; or scale='linear' to take them as they are."
        )
    return ", though all are whole. If they are read counts, set scale='counts'"


def _jump_together(raw: Samples) -> bool:
    """Whether a factor of each sample explains far more of the counts than chance would.

    A depth jumps from sample to sample, unlike the growth of a culture.
    """
    if not (logs := np.log(raw.values[:, (raw.values > 0).all(axis=0)])).size:
        return False
    logs -= logs.mean(axis=0)
    factor, traces = logs.mean(axis=1), group_codes(raw.series, raw.replicate)
    order = np.lexsort([raw.time, traces])
    bends = np.diff(factor[order], 2)[traces[order][2:] == traces[order][:-2]]
    # The second differences of noise have six times its variance.
    jumps = min(factor.var(), (bends**2).mean() / 6 if len(bends) else np.inf)
    # The share of the variance at which the F ratio is this, which is higher for few samples.
    ratio, genes = 4 + 20 / len(logs), logs.shape[1]
    return jumps > (0.02 + ratio / (ratio + genes - 1)) * logs.var()


def _cycles(raw: Samples) -> Floats:
    """Among raw Ct values, unlike their differences, 0 and -1 are codes for a well with none."""
    failed, rest = raw.values <= 0, raw.values[raw.values > 0]
    codes = failed.any() and rest.size and not (raw.values[failed] % 1).any()
    if not (codes and (np.median(rest) > USUAL_CT[0] or rest.min() > LEAST_CT)):
        return raw.values
    names = np.array(raw.names, object)[failed.any(axis=0)]
    found = f"{counted(int(failed.sum()), 'value')}, of {listed(names)}"
    raw.table.note(
        f"A Ct of 0 or less means that there is none, so it was taken as missing: {found}."
    )
    return np.where(failed, np.nan, raw.values)


def _depth(raw: Samples) -> Floats:
    """The median ratio of a sample's counts to those of the genes' geometric means."""
    totals = np.nansum(np.sort(raw.values, axis=1), axis=1)
    for row in np.flatnonzero(totals == 0)[:1]:
        raise raw.fault("the sample has no reads at all. Leave it out.", row)
    logs = np.log(raw.values[:, (raw.values > 0).all(axis=0)])
    if logs.shape[1] < FEWEST_FOR_MEDIAN:
        return totals
    return np.exp(np.median(logs - np.sort(logs, axis=0).mean(axis=0), axis=1))


def _reference(genes: Samples) -> Floats:
    """The geometric mean of the genes' levels in each sample, NaN where one is lacking."""
    for row, column in np.argwhere(genes.values <= 0)[:1]:
        raise genes.fault(f"the reference {genes.names[column]!r} must be above 0.", row)
    logs = np.log(genes.values)
    if genes.specimen is not None:
        specimen = group_codes(genes.specimen)
        logs = joined(logs, specimen)[specimen]
    if (lacking := int(np.isnan(logs).any(axis=1).sum())) == len(logs):
        raise genes.table.fault(f"no sample has a value for all of {listed(genes.names)}.")
    unused = f" For want of that, {counted(lacking, 'sample')} went unused." if lacking else ""
    genes.table.note(f"The levels are relative to {listed(genes.names)}.{unused}")
    return np.exp(logs.mean(axis=1))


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
