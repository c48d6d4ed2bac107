"""Errors on data that a fit never saw, beside those of the same model without edges."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
lazy from scipy.special import stdtr

from tanglebank.arrays import Floats, Integers
from tanglebank.checks.folds import FOLDS, folds_of
from tanglebank.data import Data, Series
from tanglebank.data.parts import measurements, own_perturbations, part_of
from tanglebank.evidence import HeldOut
from tanglebank.fitting import GenerativeFitting
from tanglebank.generative import FittedModel
from tanglebank.problems import Question

# Of a full fit's time, for each fold: with the edges, and without.
EFFORT, EFFORT_WITHOUT_EDGES = 0.2, 0.1


def held_out(fitting: GenerativeFitting, targets: list[str]) -> HeldOut | None:
    """None if the data are too few to hold any out."""
    data = fitting.data
    if (folds := folds_of(data, fitting.rng("folds"))) is None:
        return None
    # The mean and its bounds, and the mean without edges.
    predicted = np.full((4, len(folds.fold), len(targets)), np.nan)
    for fold in range(FOLDS):
        part = replace(fitting, data=part_of(data, folds.training(fold)), unusable={})
        if not (question := part.question(targets)).targets:
            continue
        rows, rng = folds.held_out(fold), fitting.rng("held out", str(fold))
        table, own = part_of(data, rows), folds.fold[rows] == fold
        asked = (question, EFFORT), (without_edges(question, data), EFFORT_WITHOUT_EDGES)
        full, bare = (
            _in_order(model, model.each_given_the_rest(table, rng)[:3], targets)
            for _, model in (part.method.fit_model(part.data, q, rng, e) for q, e in asked)
        )
        predicted[:, rows[own]] = np.concatenate([full, bare[:1]])[:, own]
    predicted[:, ~folds.scored[:, None] | own_perturbations(data, targets)] = np.nan
    rows, measured = measurements(data)
    return compared(measured[targets], predicted[:, rows], folds.block[rows], folds.units)


def without_edges(question: Question, data: Data) -> Question:
    """Inputs still act, as a survey's environment does."""
    inputs = measured_inputs(data)
    others = [name for name in question.regulators if name not in inputs]
    barred = {(name, target): 0.0 for name in others for target in question.targets}
    believed = frozenset(edge for edge in question.believed_edges if edge[0] in inputs)
    return replace(question, known={**question.known, **barred}, believed_edges=believed)


def measured_inputs(data: Data) -> list[str]:
    """Without the genes that were perturbed but not measured, whose edges are in question."""
    if not isinstance(data, Series):
        return []
    values = measurements(data)[1]
    return [name for name in data.inputs if values[name].notna().any()]


def _in_order(model: FittedModel[Any], arrays: tuple[Any, ...], targets: list[str]) -> Floats:
    """(arrays, rows, targets), with NaN for a target that the model lacks."""
    columns = pd.Index(model.targets).get_indexer(targets)
    return np.where(columns >= 0, np.array(arrays)[..., columns], np.nan)


def compared(
    measured: pd.DataFrame, predicted: Floats, blocks: Integers, units: str
) -> HeldOut | None:
    """`predicted` is (4, measurements, targets). Every target has the same weight in the test,
    which is Student's, one-sided, on each block's gain in squared error."""
    values, (mean, low, high, bare) = measured.to_numpy(), predicted
    scored = np.isfinite(values + mean + bare)
    errors = np.where(scored, (values - np.array([mean, bare])) ** 2, 0)
    counts, totals = scored.sum(axis=0), errors.sum(axis=1)
    variances = measured.where(scored).var(ddof=0).to_numpy()
    kept = (variances > 0) & (totals[1] > 0)
    if len(set(blocks[scored[:, kept].any(axis=1)])) < FOLDS:
        return None
    errors, counts, totals = errors[..., kept], counts[kept], totals[:, kept]
    table = pd.DataFrame({"target": measured.columns[kept], "values": counts})
    table[["error", "error_without_edges"]] = (totals / counts / variances[kept]).T
    table["ratio"] = totals[0] / totals[1]
    table["covered"] = (scored & (low <= values) & (values <= high)).sum(axis=0)[kept] / counts

    gains = ((errors[1] - errors[0]) / totals.sum(axis=0)).sum(axis=1)
    gains = pd.Series(gains).groupby(blocks).sum()
    p_value = stdtr(len(gains) - 1, -gains.mean() / gains.sem()) if gains.sem() else 1.0
    return HeldOut(table, float(p_value), len(gains), units)
