"""Logarithms, Ct values and read counts become linear levels that samples can be compared by."""

from dataclasses import replace

import numpy as np

from tanglebank.arrays import Floats, Mask
from tanglebank.data.averaging import means
from tanglebank.data.samples import Samples
from tanglebank.data.series_settings import SeriesSettings
from tanglebank.data.table import first_repeat, group_codes
from tanglebank.errors import InputError, counted, listed

# No assay spans 2^200, and the squares of such levels would overflow.
MAX_EXPONENT = 200
# Where raw Ct values mostly lie. Differences of them lie lower.
USUAL_CT, LEAST_CT = (12, 45), 5
# A median over fewer genes says less about the depth than their total does.
FEWEST_FOR_MEDIAN = 10
_NOTES = {
    "linear": "The values were taken as linear levels.",
    "log2": "The values were taken as log2 levels, and turned into linear ones.",
    "ct": "The values were taken as Ct values, and turned into linear levels as 2^-Ct.",
    "counts": "The values were taken as read counts.",
}


def linear_levels(samples: Samples, measured: list[str], settings: SeriesSettings) -> Samples:
    """With the `measured` variables converted. The rest are inputs, and stay as they are."""
    columns, scale = samples.columns(measured), settings.scale
    raw = replace(samples, names=measured, values=samples.values[:, columns])
    samples.table.reading.note(_NOTES[scale] if scale else _assumption(raw))
    if scale in (None, "linear") and not settings.reference:
        return samples

    levels, depth = raw.values, None
    if scale in ("log2", "ct"):
        _refuse_any(raw, np.abs(levels) > MAX_EXPONENT, scale)
        levels = np.exp2(-_cycles(raw) if scale == "ct" else levels)
    elif scale == "counts":
        _refuse_any(raw, levels < 0, scale)
    if settings.reference:
        divisor = _reference(raw, levels[:, raw.columns(list(settings.reference))], settings)
        samples.table.reading.form.reference = float(np.exp(np.nanmean(np.log(divisor))))
    else:
        divisor = _depth(raw) if scale == "counts" else np.ones(len(levels))
    if scale == "counts":
        depth = divisor = divisor / np.exp(np.nanmean(np.sort(np.log(divisor))))
        samples.table.reading.note(
            "Each sample was divided by its depth of sequencing, which is from "
            f"{np.nanmin(depth):.2f} to {np.nanmax(depth):.2f} times the typical one."
        )
    values = samples.values.copy()
    values[:, columns] = levels / divisor[:, None]
    return replace(samples, values=values, depth=depth)


def _assumption(raw: Samples) -> str:
    """Names the likely scale, and asks for it where linear levels would give false edges."""
    seen = raw.values[~np.isnan(raw.values)]
    note = "The values were assumed to be linear levels"
    if not seen.size:
        return f"{note}."
    if seen.max() <= USUAL_CT[1] and np.median(seen) > USUAL_CT[0] and (seen % 1).any():
        return f"{note}, though they lie where Ct values do. If they are, set scale='ct'."
    if seen.min() < 0:
        return f"{note}, though some are negative. If they are logarithms, set scale='log2'."
    if (seen == np.round(seen)).all():
        if _move_together(raw):
            raise raw.table.fault(
                "the values look like raw read counts, which rise and fall together with the depth "
                "of sequencing. Set scale='counts', or scale='linear' to take them as they are."
            )
        return f"{note}, though all are whole. If they are read counts, set scale='counts'."
    return f"{note}; if not, set scale='log2' or scale='ct'."


def _move_together(raw: Samples) -> bool:
    """Whether a factor of each sample explains far more than the 1 / genes that chance would.

    A depth jumps from sample to sample, unlike the growth of a culture.
    """
    logs, design = np.log(raw.values[:, (raw.values > 0).all(axis=0)]), raw.design
    if not logs.size:
        return False
    logs -= logs.mean(axis=0)
    shared = jumps = logs.mean(axis=1).var()
    traces = group_codes(design.series, design.replicate)
    if not (design.steady.any() or first_repeat(group_codes(traces, design.time))):
        order = np.lexsort([design.time, traces])
        bends = np.diff(logs.mean(axis=1)[order], 2)[traces[order][2:] == traces[order][:-2]]
        # The second differences of noise have six times its variance.
        jumps = (bends**2).mean() / 6 if len(bends) else shared
    return min(shared, jumps) > (0.02 + 5 / logs.shape[1]) * logs.var()


def _are_cycles(seen: Floats) -> bool:
    """Whether these are raw Ct values, beside any codes such as 0 or -1 for a well with none."""
    rest, codes = seen[seen > 0], seen[seen <= 0]
    if not rest.size or (codes % 1).any():
        return False
    return bool(np.median(rest) > USUAL_CT[0] or rest.min() > LEAST_CT)


def _cycles(raw: Samples) -> Floats:
    failed = raw.values <= 0
    if not (failed.any() and _are_cycles(raw.values[~np.isnan(raw.values)])):
        return raw.values
    names = np.array(raw.names, object)[failed.any(axis=0)]
    raw.table.reading.note(
        f"A Ct of 0 or less means that there is none, so it was taken as missing: "
        f"{counted(int(failed.sum()), 'value')}, of {listed(names)}."
    )
    return np.where(failed, np.nan, raw.values)


def _refuse_any(raw: Samples, impossible: Mask, scale: str) -> None:
    for row, column in np.argwhere(impossible)[:1]:
        value = f"{raw.values[row, column]:g}"
        why = "a count cannot be negative" if scale == "counts" else f"that is no {scale} value"
        gap = raw.table.adding("missing", value)
        raise _fault(
            raw,
            row,
            f"{raw.names[column]!r} is {value}, but {why}. Check `scale`, or set {gap} if it marks "
            "a value that is not known.",
        )


def _fault(raw: Samples, row: int, message: str) -> InputError:
    return raw.table.fault(message, raw.design.row[row])


def _depth(raw: Samples) -> Floats:
    """The median ratio of a sample's counts to those of the genes' geometric means."""
    counts = raw.values
    totals = np.nansum(np.sort(counts, axis=1), axis=1)
    for row in np.flatnonzero(totals == 0)[:1]:
        raise _fault(raw, row, "the sample has no reads at all. Leave it out.")
    logs = np.log(counts[:, (counts > 0).all(axis=0)])
    if logs.shape[1] < FEWEST_FOR_MEDIAN:
        return totals
    return np.exp(np.median(logs - np.sort(logs, axis=0).mean(axis=0), axis=1))


def _reference(raw: Samples, levels: Floats, settings: SeriesSettings) -> Floats:
    """The geometric mean of the references' `levels` in each sample, NaN where one is lacking."""
    for row, column in np.argwhere(levels <= 0)[:1]:
        raise _fault(raw, row, f"the reference {settings.reference[column]!r} must be above 0.")
    logs = np.log(levels)
    if raw.specimen is not None:
        logs = means(logs, raw.specimen)[raw.specimen]
    lacking = int(np.isnan(logs).any(axis=1).sum())
    if lacking == len(logs):
        raise raw.table.fault(f"no sample has a value for all of {listed(settings.reference)}.")
    raw.table.reading.note(
        f"The levels are relative to {listed(settings.reference)}."
        + f" For want of that, {counted(lacking, 'sample')} went unused." * bool(lacking)
    )
    return np.exp(logs.mean(axis=1))
