"""The marginal likelihood of a partition with one set of parents (see regression.py)."""

import numpy as np

from tanglebank.arrays import Integers
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import Number, Numbers
from tanglebank.compiled.vector_math import log
from tanglebank.models.regression.coupling import fit_with_means
from tanglebank.models.regression.fitter import Fitter, Selection, gather_gram, scrambled
from tanglebank.models.regression.regression import (
    PIVOTS_PER_LOG,
    Regression,
    Shrinkage,
    misfit_of,
    noise_term,
    noise_terms,
    usable_pivot,
)
from tanglebank.models.regression.specification import GLOBAL, KNOWN_MEAN, PLAIN


@inlined
def log_evidence(
    regression: Regression,
    shrinkage: Shrinkage,
    fitter: Fitter,
    selection: Selection,
    boxes: Integers,
) -> float:
    """log L of the segments `boxes` (segments, 4), with the columns from `select_columns`."""
    if regression.form in (PLAIN, KNOWN_MEAN):
        evidence = _fit_plain(regression, shrinkage, fitter, selection, boxes)
    else:
        count, fits = selection[0], fitter.fits
        for segment in range(len(boxes)):
            gather_gram(regression, fitter, count, boxes[segment], fits.swept[segment])
            fitter.rows[segment] = round(fits.swept[segment, 0, 0])
        evidence = fit_with_means(
            regression.form, shrinkage, fits, fitter.precisions, count, len(boxes)
        )
    return evidence + noise_evidence(regression, fitter.rows, fitter.fits.misfits, boxes)


@inlined
def noise_evidence(
    regression: Regression, sizes: Integers, misfits: Numbers, boxes: Integers
) -> Number:
    """What integrating out each σ² adds to log L. Under the GLOBAL form they are known."""
    evidence, rows, misfit = 0.0, 0, 0.0
    if regression.form == GLOBAL:
        return evidence
    if regression.shared_noise:
        for segment in range(len(boxes)):
            rows += sizes[segment]
            misfit += misfits[segment]
        return noise_term(noise_terms(regression, rows, 0), misfit)
    for segment in range(len(boxes)):
        terms = noise_terms(regression, sizes[segment], boxes[segment, 0])
        evidence += noise_term(terms, misfits[segment])
    return evidence


@inlined
def _fit_plain(
    regression: Regression,
    shrinkage: Shrinkage,
    fitter: Fitter,
    selection: Selection,
    boxes: Integers,
) -> float:
    """Fill the fitter's `rows` and `misfits`, and return -complexity / 2."""
    count, columns_key = selection
    columns_key ^= scrambled(np.float64(shrinkage.ridge).view(np.uint64))
    complexity = 0.0
    for segment in range(len(boxes)):
        box = boxes[segment]
        place = np.uint64(box[0] | box[1] << 16 | box[2] << 32 | box[3] << 48)
        key = scrambled(columns_key + place)
        fit = fitter.memo[key & np.uint64(len(fitter.memo) - 1)]
        if fit["key"] != key:
            _eliminate(regression, shrinkage, fitter, count, box, fit)
            fit["key"] = key
        complexity += fit["rank"] * shrinkage.column_cost + fit["log_pivots"]
        fitter.rows[segment] = fit["rows"]
        fitter.fits.misfits[segment] = misfit_of(shrinkage, fit["total"], fit["unexplained"])
    return -complexity / 2


@inner
def _eliminate(
    regression: Regression,
    shrinkage: Shrinkage,
    fitter: Fitter,
    count: int,
    box: Integers,
    fit: np.void,
) -> None:
    """Gaussian elimination of the box's Gram matrix, down to the response."""
    gram = fitter.gram
    gather_gram(regression, fitter, count, box, gram)
    rows, rank, determinant, log_pivots = round(gram[0, 0]), 0, 1.0, 0.0
    fit["total"], size = gram[count, count], np.uint64(count + 1)
    for k in range(np.uint64(count)):
        pivot = usable_pivot(regression, shrinkage, gram[k, k], rows - rank)
        if pivot > 0:
            rank += 1
            determinant *= 1.0 if regression.g_prior else pivot
            if rank % PIVOTS_PER_LOG == 0:
                determinant, log_pivots = 1.0, log_pivots + log(determinant)
            for i in range(k + np.uint64(1), size):
                factor = gram[k, i] * (1 / pivot)
                for j in range(i, size):
                    gram[i, j] -= factor * gram[k, j]
    if not regression.g_prior:
        log_pivots += log(determinant)
    fit["rows"], fit["rank"], fit["log_pivots"] = rows, rank, log_pivots
    fit["unexplained"] = gram[count, count]
