"""Memory for fitting one set of columns to each segment, and the choice of those columns."""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Index, Integers, Records
from tanglebank.compiled.jit import inlined
from tanglebank.compiled.lanes import Numbers, aligned_zeros, packed
from tanglebank.models.regression.moments import box_corners, box_sum
from tanglebank.models.regression.regression import Regression
from tanglebank.models.regression.specification import KNOWN_MEAN, NON_LINEAR, PLAIN

# What elimination leaves of a segment. `key` stands for its box and columns, and δ under a ridge.
SEGMENT_FIT = np.dtype(
    [
        ("key", np.uint64),
        ("rows", np.int32),
        ("rank", np.int32),
        ("log_pivots", np.float64),
        ("total", np.float64),
        ("unexplained", np.float64),
    ]
)


# The number of chosen columns before the response, and a key for them.
Selection = tuple[int, np.uint64]


class Sweeping(NamedTuple):
    """What `fit_with_means` works on: floats for one set of columns, or Lanes for several."""

    swept: Numbers
    """(H, K, K): each segment's Gram matrix."""
    pooled: Numbers
    """(K, K)"""
    edge: Numbers
    """(K,): the column being swept."""
    coefficients: Numbers
    """(H, K): posterior means."""
    mean: Numbers
    """(K,): the coefficients' prior mean."""
    misfits: Numbers
    """(H,): of each segment in the last evidence."""


class Fitter(NamedTuple):
    """For up to K columns, the response included, in up to H segments."""

    columns: Integers
    """(K,)"""
    gram: Floats
    """(K, K)"""
    memo: Records
    """SEGMENT_FIT, a power of two long. A move changes few segments, so most fits are here."""
    rows: Integers
    """(H,): of each segment in the last evidence."""
    precisions: Floats
    """(H,): 1/σ² under the GLOBAL form."""
    fits: Sweeping


def make_fitter(regression: Regression, fan_in: int, segments: int) -> Fitter:
    terms = fan_in * (fan_in + 3) // 2 if regression.form == NON_LINEAR else fan_in
    width = regression.forced + terms + 1
    return Fitter(
        columns=np.arange(width),
        gram=np.empty((width, width)),
        # Under a ridge, a fit lasts only until δ next moves.
        memo=np.zeros(1 << 14 if regression.g_prior and segments > 1 else 1 << 8, SEGMENT_FIT),
        rows=np.zeros(segments, np.int64),
        precisions=np.ones(segments),
        fits=make_sweeping(regression, width, segments, lanes=1),
    )


def make_sweeping(regression: Regression, width: int, segments: int, lanes: int) -> Sweeping:
    swept = 0 if regression.form == PLAIN else segments
    return Sweeping(
        swept=aligned_zeros(swept, width, width * lanes),
        pooled=aligned_zeros(width, width * lanes),
        edge=aligned_zeros(width * lanes),
        coefficients=aligned_zeros(swept, width * lanes),
        mean=aligned_zeros(width * lanes),
        misfits=aligned_zeros(segments * lanes),
    )


@inlined
def in_lanes(fits: Sweeping) -> Sweeping:
    return Sweeping(
        packed(fits.swept),
        packed(fits.pooled),
        packed(fits.edge),
        packed(fits.coefficients),
        packed(fits.mean),
        packed(fits.misfits),
    )


@inlined
def scrambled(value: Index) -> np.uint64:
    """The SplitMix64 finaliser: a one-to-one scrambling of 64 bits."""
    bits = np.uint64(value) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def select_columns(
    regression: Regression, fitter: Fitter, parents: Integers, added: int
) -> Selection:
    """Choose the forced columns, `parents`, `added`, their non-linear terms, and the response.

    A parent that is the response's column is none.
    """
    forced, response = regression.forced, regression.response
    count, key = forced, scrambled(regression.target)
    for index in range(len(parents) + 1):
        column = parents[index] if index < len(parents) else added
        if column != response:
            fitter.columns[count] = column
            count += 1
            key ^= scrambled(-column)
    if regression.form == NON_LINEAR:
        inverses, size = response + 1 - forced, count - forced
        products = inverses + regression.idle
        for i in range(size):
            fitter.columns[count + i] = inverses + fitter.columns[forced + i]
        count += size
        for i in range(size):
            for j in range(i):
                first, second = (
                    fitter.columns[forced + i] - forced,
                    fitter.columns[forced + j] - forced,
                )
                high, low = max(first, second), min(first, second)
                fitter.columns[count] = products + high * (high - 1) // 2 + low
                count += 1
    fitter.columns[count] = response
    return count, key


@inlined
def gather_gram(
    regression: Regression, fitter: Fitter, count: int, box: Integers, gram: Floats
) -> None:
    """Fill the upper triangle of the box's Gram matrix over the chosen columns."""
    corners = box_corners(regression.moments, box)
    for i in range(count + 1):
        row = np.uint64(fitter.columns[i])
        for j in range(np.uint64(i), np.uint64(count + 1)):
            gram[i, j] = box_sum(corners, row, np.uint64(fitter.columns[j]))
    for i in range(count if regression.form == KNOWN_MEAN else 0):
        # Take column i times its mean out of the response.
        mean = fitter.fits.mean[i]
        gram[count, count] += mean * (mean * gram[i, i] - 2 * gram[i, count])
        for j in range(count):
            gram[j, count] -= mean * gram[min(i, j), max(i, j)]
