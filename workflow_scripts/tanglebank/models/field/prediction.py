"""What a fitted survey model can be asked. It needs no compiler until it has to predict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data import Survey
from tanglebank.generative import INTERVAL, Prediction, SurveyModel
from tanglebank.models.field.curves import CURVES, gradient_curves
from tanglebank.models.field.posterior import SOURCES, Draw, Posterior
lazy from tanglebank.models.field.forward import Asked, simulate

RESPONSE_POINTS = 21
# All else that bears on a species is summed over at this many of its quantiles.
RESPONSE_NODES = 40


@dataclass(frozen=True, eq=False)
class FieldModel(SurveyModel):
    posterior: Posterior

    def predict(self, table: Survey, rng: np.random.Generator) -> Prediction:
        return simulate(self.posterior, table, Asked.UNKNOWN, rng)

    def each_given_the_rest(self, held_out: Survey, rng: np.random.Generator) -> Prediction:
        return simulate(self.posterior, held_out, Asked.HIDDEN, rng)

    def fitted(self, data: Survey, rng: np.random.Generator) -> Prediction:
        return simulate(self.posterior, data, Asked.FITTED, rng)

    def responses(self, rng: np.random.Generator) -> pd.DataFrame:
        """Averaged over the surveyed sites' gradients, regions and deviations."""
        first = len(self.posterior.curves.centres) - len(self.needs)
        least, greatest = self.posterior.curves.ranges[:, first:]
        values = np.linspace(least, greatest, RESPONSE_POINTS).T
        variables = np.full(
            (len(self.needs), RESPONSE_POINTS, len(self.posterior.curves.centres)), np.nan
        )
        for column, own in enumerate(values):
            variables[column, :, first + column] = own
        curves = self.posterior.curves.smooth(variables.reshape(values.size, variables.shape[2]))
        expected = np.array([self._expected(draw, curves, rng) for draw in self.posterior.draws])
        low, high = np.quantile(expected, INTERVAL, axis=0)
        return pd.DataFrame(
            {
                "species": np.repeat(self.targets, values.size),
                "environment": np.tile(np.repeat(self.needs, RESPONSE_POINTS), len(self.targets)),
                "value": np.tile(values.ravel(), len(self.targets)),
                "mean": expected.mean(axis=0).ravel(),
                "low": low.ravel(),
                "high": high.ravel(),
            }
        )

    def variation(self) -> pd.DataFrame:
        """Of the levels. Effort and groups count as environment, and regions as space."""
        shares = np.mean([draw.shares for draw in self.posterior.draws], axis=0)
        return pd.DataFrame({"species": self.targets} | dict(zip(SOURCES, shares, strict=True)))

    def _expected(self, draw: Draw, smooth: Floats, rng: np.random.Generator) -> Floats:
        """(S, points): the mean records where the known smooth curves are these."""
        x, gradients = np.vsplit(draw.deviations.astype(float), [len(self.targets)])
        sizes = [CURVES * len(gradients), len(smooth), *map(len, self.posterior.curves.groups)]
        on_gradients, on_smooth, *on_groups, on_regions = np.hsplit(draw.slopes, np.cumsum(sizes))
        rest = x + on_gradients @ gradient_curves(gradients)
        rest += on_regions[:, draw.labels[self.posterior.regions.cells(self.posterior.places)]]
        rest += sum(each.mean(axis=1, keepdims=True) for each in on_groups)
        # Resampled, since other sites might have been surveyed.
        rest = rng.choice(rest, rest.shape[1], axis=1)
        nodes = np.quantile(rest, (np.arange(RESPONSE_NODES) + 0.5) / RESPONSE_NODES, axis=1)
        levels = nodes[..., None] + on_smooth @ smooth
        return np.asarray(self.posterior.scale.records(levels, draw.powers, None).mean(axis=0))
