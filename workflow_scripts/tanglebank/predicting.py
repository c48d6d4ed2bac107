"""A fitted model beside the form of its data, so that it can fill in a user's table."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data import Data, Series, Source
from tanglebank.data.parts import measurements, part_of
from tanglebank.data.scenarios import EXPONENTS, read_scenario, usual_divisor
from tanglebank.digests import named_seed
from tanglebank.errors import InputError, listed
from tanglebank.generative import FittedModel, SeriesModel, SurveyModel

# On a logarithmic scale, a level of 0 shows as this share of the floor.
NOTHING = 2.0**-9


def cannot_predict(*methods: str) -> InputError:
    return InputError(
        f"{listed(methods)} cannot predict. `kinetic` can for a series, and `field` for a survey."
    )


@dataclass(frozen=True, eq=False)
class Predictor:
    model: FittedModel[Any]
    like: Data
    """The fitted data without their rows."""
    floors: Floats
    """(targets,): half the least level that was measured."""
    seed: int
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """What the model says without being handed a table."""

    @classmethod
    def of(cls, model: FittedModel[Any], data: Data, seed: int) -> Self:
        rng, tables = np.random.default_rng(named_seed(seed, "tables")), {}
        if isinstance(model, SeriesModel):
            tables = {"knockouts": model.knockouts(rng)}
        elif isinstance(model, SurveyModel):
            tables = {"responses": model.responses(rng), "variation": model.variation()}
        no_rows = part_of(data, np.empty(0, np.int64))
        return cls(model, no_rows, floors_of(data, model.targets), seed, tables)

    def predict(self, source: Source) -> pd.DataFrame:
        model = self.model
        scenario = read_scenario(source, self.like, model.needs)
        rows, columns = scenario.wanted(model.targets)
        rng = np.random.default_rng(named_seed(self.seed, "predict"))
        *bounds, diverged = model.predict(scenario.data, rng)
        values = np.array(bounds)[:, scenario.rows[rows], columns]
        if diverged == 1 or not np.isfinite(values).all():
            raise InputError(
                "Every network that was drawn diverges on this table, so there is no prediction. "
                "Ask for conditions nearer to those of the data, or for a shorter time."
            )
        floors, divisors = self.floors[columns], scenario.divisors[rows]
        mean, low, high = in_file_units(values, self.like, floors, divisors)
        names = np.array(model.targets, object)[columns]
        table = pd.DataFrame(
            {"row": rows, "variable": names, "mean": mean, "low": low, "high": high}
        )
        for note in scenario.notes:
            warnings.warn(note, stacklevel=3)
        if not diverged:
            return table
        warnings.warn(
            f"{diverged:.1%} of the networks that were drawn diverge on this table. The "
            "prediction is that of the others, so its intervals may be too narrow.",
            stacklevel=3,
        )
        return table.assign(diverged=diverged)


def floors_of(data: Data, names: Sequence[str]) -> Floats:
    """Half the least positive level of each."""
    values = measurements(data)[1][list(names)]
    return values.where(values > 0).min().to_numpy() / 2


def in_file_units(
    levels: Floats, data: Data, floors: Floats, divisors: Floats | None = None
) -> Floats:
    """The last three of `levels` are means and the ends of their intervals, which a scale such as
    Ct turns round. On a logarithmic scale, no end is below both its floor and its mean."""
    if not isinstance(data, Series):
        return levels
    divisor = usual_divisor(data) if divisors is None else divisors
    if data.scale not in EXPONENTS:
        return levels * divisor
    levels = np.maximum(levels, NOTHING * floors)
    levels[-2:] = np.maximum(levels[-2:], np.minimum(floors, levels[-3]))
    values = EXPONENTS[data.scale] * np.log2(levels * divisor)
    values[-2:].sort(axis=0)
    return values
