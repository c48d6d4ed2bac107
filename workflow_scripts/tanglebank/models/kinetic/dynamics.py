"""The fitted model as it predicts: from a table, through the drawn networks, to intervals."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data.series import Series
from tanglebank.errors import InputError
from tanglebank.generative import INTERVAL, Prediction, SeriesModel
from tanglebank.models.kinetic.borrowing import borrowed_points
from tanglebank.models.kinetic.draws import MOST_DRAWS, Draw, Precedents, Wiring
from tanglebank.models.kinetic.information import information
from tanglebank.models.kinetic.levels import Scale, scaled_levels
from tanglebank.models.kinetic.loading import without_loading
from tanglebank.models.kinetic.state import EMPTY, SOURCE
from tanglebank.models.kinetic.steps import (
    FOLLOWING,
    OPENING,
    STEADY,
    Layout,
    Steps,
    Units,
    lay_out,
)
lazy from tanglebank.models.kinetic.forecasts import forecast
lazy from tanglebank.models.kinetic.forward import simulate

# A simulation follows as many paths as make so many levels in all, and needs at least the fewest.
MOST_LEVELS, FEWEST_PATHS = 20_000_000, 40


@dataclass(frozen=True, eq=False)
class Dynamics(SeriesModel):
    variables: tuple[str, ...]
    genes: tuple[str, ...]
    """The regulators that could be knocked out."""
    scales: Scale
    """Of arrays (variables,)."""
    units: Units
    counted: bool
    """Whether the levels are counts of reads."""
    loading: Floats
    """(points,): the log factors that were divided out of the fitted data."""
    wiring: Wiring
    precedents: Precedents
    draws: Draw

    def predict(self, table: Series, rng: np.random.Generator) -> Prediction:
        layout = self._laid_out(table)
        kinds, targets = layout.points.kinds, self.wiring.targets
        if FOLLOWING in kinds and not self.precedents.bounds[-1]:
            raise InputError(
                "The network was fitted to steady states alone, which say nothing of how fast "
                "levels change. Give each row the time `steady`."
            )
        known, _, perturbed = self._levels(layout)
        most, asked = MOST_LEVELS // known.shape[1], _parts(layout.points).sum()
        if FEWEST_PATHS * asked > most:
            raise InputError(
                f"The table takes {asked:,.0f} steps of the fitted data's usual length. With these "
                f"variables, the limit is {most // FEWEST_PATHS:,}. Check the unit of its times, "
                "or predict fewer rows at once."
            )
        given = layout.levels[list(self.targets)].notna().to_numpy() & (kinds == OPENING)[:, None]
        known[:, targets] = np.where(given | perturbed[:, targets], known[:, targets], np.nan)
        paths = min(int(most / asked), MOST_DRAWS)
        expected, measured = self._simulated(
            layout.points, layout.times, known, perturbed, paths, rng
        )
        measured += np.sqrt(self._sample_variance(expected)) * rng.standard_normal(measured.shape)
        absent = np.column_stack([layout.perturbs(name, "knockout") for name in self.targets])
        for levels in (expected, measured):
            levels -= absent * (self.scales.low / self.scales.span)[targets].clip(0)
        return Prediction.of_draws(self._unscaled(expected), self._unscaled(measured))

    def each_given_the_rest(self, held_out: Series, rng: np.random.Generator) -> Prediction:
        layout = self._laid_out(held_out)
        levels, observed, perturbed = self._levels(layout)
        borrowed = borrowed_points(
            self.precedents, layout.points, layout.times, levels, perturbed, len(self.draws.slots)
        )
        noise = self._sample_variance(np.nan_to_num(observed, nan=0.5))
        return Prediction(*self._forecast(layout, levels, perturbed, borrowed, [observed], noise))

    def fitted(self, data: Series, rng: np.random.Generator) -> Prediction:
        """Each target from its first sample on, driven by its regulators' measured courses."""
        layout = without_loading(self._laid_out(data), self.loading, data.inputs)
        (_, observed, perturbed), levels = self._levels(layout), self.precedents.levels
        points = np.arange(len(levels))[:, None]
        borrowed = np.broadcast_to(points, (len(self.draws.slots), *levels.shape))
        series = np.searchsorted(layout.points.bounds, points[:, 0], "right")
        first = pd.DataFrame(np.isfinite(observed)).groupby(series).cumsum().to_numpy() == 1
        passes = [observed, np.where(first, observed, np.nan)]
        noise = self._sample_variance(levels[:, self.wiring.targets], loaded=False)
        found = self._forecast(layout, levels, perturbed, borrowed, passes, noise)
        return Prediction(*found * np.exp(self.loading)[:, None])

    def knockouts(self, rng: np.random.Generator) -> pd.DataFrame:
        """Where there are too many to simulate, those that the draws hold least get 0."""
        slots, usual = self.draws.slots, self.precedents.levels.mean(axis=0)
        genes = pd.Index(self.variables).get_indexer(pd.Index(self.genes))
        held = slots[..., SOURCE][slots[..., SOURCE] != EMPTY]
        counts = np.bincount(self.wiring.sources[held], minlength=len(usual))[genes]
        tried = np.argsort(-counts, kind="stable")[: MOST_LEVELS // (len(slots) * len(usual))]

        usual[self.wiring.targets], never = np.nan, np.full(len(tried), np.inf)
        absent = np.arange(len(usual)) == genes[tried, None]
        kinds, light = np.full(len(tried), STEADY), np.full(len(tried), usual[-1])
        steps = Steps(np.array([0, len(tried)]), kinds, never, never, light)
        outcomes = self._simulated(
            steps, never[:0], np.where(absent, 0, usual), absent, len(slots), rng
        )
        # What is measured of the gene itself says nothing about its regulators.
        outcomes[:, :, absent[:, self.wiring.targets]] = 0
        gains = np.zeros((len(genes), len(self.targets)))
        gains[tried] = information(outcomes[0], outcomes[1], slots, len(self.wiring.sources) - 1)
        about = np.array(self.targets, object)[gains.argmax(axis=1)]
        ranked = pd.DataFrame({"knockout": self.genes, "information": gains.sum(axis=1)})
        ranked["target"] = np.where(gains.any(axis=1), about, "")
        return ranked.sort_values("information", ascending=False, kind="stable", ignore_index=True)

    def _laid_out(self, table: Series) -> Layout:
        light = bool(self.precedents.levels[:, -1].any())
        return lay_out(replace(table, replicates=None), light=light, units=self.units)

    def _levels(self, layout: Layout) -> tuple[Floats, Floats, Mask]:
        """Scaled courses (points, variables), the targets' observations, and what is perturbed."""
        scales = map(Scale._make, zip(*self.scales, strict=True))
        levels = [
            scaled_levels(layout, name, scale=scale)
            for name, scale in zip(self.variables, scales, strict=True)
        ]
        perturbed = [layout.perturbs(name) for name in self.variables]
        return (
            np.column_stack([*(own.course for own in levels), layout.light]),
            np.column_stack([levels[variable].observed for variable in self.wiring.targets]),
            np.column_stack([*perturbed, np.zeros(len(layout.levels), bool)]),
        )

    def _each_draw(self, count: int) -> Iterator[Draw]:
        """Spread evenly over those that are kept, and so over the chains."""
        for index in np.arange(count) * len(self.draws.slots) // count:
            draw = Draw(*(part[index] for part in self.draws))
            yield draw._replace(offsets=draw.offsets.astype(float))

    def _simulated(
        self,
        steps: Steps,
        times: Floats,
        known: Floats,
        perturbed: Mask,
        paths: int,
        rng: np.random.Generator,
    ) -> Floats:
        """(2, paths, points, targets): without the newest noise, and with it."""
        held = np.isin([*self.variables, "light"], "light")
        steps, times, known, point = _in_parts(steps, times, known, held)
        perturbed = perturbed[point]
        borrowed = borrowed_points(self.precedents, steps, times, known, perturbed, paths)
        asked = np.flatnonzero(np.diff(point, append=len(point)))
        results = np.zeros((2, paths, len(asked), len(self.targets)))
        one = np.zeros((2, len(point), len(self.targets)))
        for path, draw in enumerate(self._each_draw(paths)):
            given = (self.wiring, self.precedents, draw, steps, known, perturbed, borrowed[path])
            simulate(*given, rng, *one)
            results[:, path] = one[:, asked]
        return results

    def _forecast(
        self,
        layout: Layout,
        levels: Floats,
        perturbed: Mask,
        borrowed: Integers,
        passes: list[Floats],
        noise: Floats,
    ) -> Floats:
        """(3, points, targets): the mean and interval of the draws' mixture, taken as normal.

        Each of the `passes` is what is observed. The first learns the shifts, and the last counts.
        """
        steps, one, moments = (
            layout.points,
            np.zeros((2, *noise.shape)),
            np.zeros((2, *noise.shape)),
        )
        for draw, lent in zip(self._each_draw(len(borrowed)), borrowed, strict=True):
            given = (self.wiring, self.precedents, draw, steps, levels, perturbed, lent.copy())
            shifts = np.full((len(steps.bounds) - 1, len(self.targets)), np.nan)
            for observed in passes:
                forecast(*given, observed, noise, shifts, *one)
            moments += [one[0], one[0] ** 2 + one[1]]
        mean, square = moments / len(borrowed)
        reach = NormalDist().inv_cdf(INTERVAL[1]) * np.sqrt(square - mean**2)
        targets = self.wiring.targets
        mean = np.where(perturbed[:, targets], levels[:, targets], mean)
        return self._unscaled(np.array([mean, mean - reach, mean + reach]))

    def _sample_variance(self, levels: Floats, *, loaded: bool = True) -> Floats:
        """What counting reads at the usual depth and uneven loading add to the targets' noise."""
        low, span = self.scales.low[self.wiring.targets], self.scales.span[self.wiring.targets]
        amounts = (low + span * levels).clip(0)
        return (self.counted * (amounts + 1) + loaded * self.loading.var() * amounts**2) / span**2

    def _unscaled(self, levels: Floats) -> Floats:
        """The targets'. Where the fitted levels were amounts, none is negative."""
        low, span = self.scales.low[self.wiring.targets], self.scales.span[self.wiring.targets]
        return np.maximum(low + span * levels, np.where(low >= 0, 0, -np.inf))


def _parts(steps: Steps) -> Floats:
    """(points,): how many steps of about the fitted data's usual length each one makes."""
    return np.where(steps.kinds == FOLLOWING, steps.lengths, 1).round().clip(1)


def _in_parts(
    steps: Steps, times: Floats, known: Floats, held: Mask
) -> tuple[Steps, Floats, Floats, Integers]:
    """Cut each long step into equal parts. Also returns the point that each part leads up to.

    Within a step, a known level runs in a line, or keeps its last value if it is `held`.
    """
    parts = _parts(steps).astype(np.int64)
    point, ends = np.repeat(np.arange(len(parts)), parts), parts.cumsum()
    to_come = ends[point] - 1 - np.arange(len(point))
    lengths = steps.lengths[point] / parts[point]
    finite = np.where(steps.kinds[point] == FOLLOWING, lengths, 0)
    fine = Steps(
        bounds=np.r_[0, ends][steps.bounds],
        kinds=steps.kinds[point],
        lengths=lengths,
        elapsed=steps.elapsed[point] + (parts[point] - 1 - to_come) * finite,
        light=steps.light[point],
    )
    back = np.where(held, 1, (to_come / parts[point])[:, None])
    within = known[point] + back * (known[point - 1] - known[point])
    in_time = point < len(times)
    return (
        fine,
        times[point[in_time]] - (to_come * finite)[in_time],
        np.where(to_come[:, None] > 0, within, known[point]),
        point,
    )
