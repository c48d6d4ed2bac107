"""From a Series and a Question to the arrays of the model, and a chain's first state."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.compiled.lanes import LANES
from tanglebank.data.series import Series
from tanglebank.models.kinetic import priors
from tanglebank.models.kinetic.causes import unmeasured_causes
from tanglebank.models.kinetic.draws import Draw, Precedents, Wiring
from tanglebank.models.kinetic.dynamics import Dynamics
from tanglebank.models.kinetic.gates import gate_table
from tanglebank.models.kinetic.levels import Scale, scaled_levels
from tanglebank.models.kinetic.loading import log_loading, without_loading
from tanglebank.models.kinetic.state import (
    EMPTY,
    LAG,
    MASK,
    OPEN,
    SOURCE,
    UNUSED,
    Model,
    Shared,
    Sources,
    State,
    Target,
)
from tanglebank.models.kinetic.steps import FOLLOWING, STEADY, lay_out
from tanglebank.problems import Question
from tanglebank.problems.problem import standardised


class ModelMaker:
    """Makes the model, given any values (targets, measurements) to bridge as spikes are."""

    def __init__(self, data: Series, question: Question, *, fan_in: int, light: bool) -> None:
        self._inputs, self._question, self._fan_in = data.inputs, question, fan_in
        self._counted = data.scale == "counts"
        layout = lay_out(data, light=light)
        logs = log_loading(layout, data.inputs)
        self._loading = np.zeros(len(layout.levels)) if logs is None else logs
        self.layout = without_loading(layout, self._loading, data.inputs)
        self._in_time = bool((layout.points.kinds == FOLLOWING).any())

    def __call__(self, wild: Mask | None = None) -> Model:
        layout, question, steps = self.layout, self._question, self.layout.steps
        marks = {} if wild is None else dict(zip(question.targets, wild, strict=True))
        levels = {name: scaled_levels(layout, name, marks.get(name)) for name in question.variables}
        fitted = (levels[name][:-1] for name in question.targets)
        courses, observed, counting, oddness = map(np.array, zip(*fitted, strict=True))
        regulators = np.array([levels[name].course for name in question.regulators])

        before = np.where(layout.points.kinds == FOLLOWING, np.roll(courses, 1, axis=1), courses)
        suspicion = oddness + oddness.mean(axis=1, keepdims=True) / 2 + 1e-9
        believed = [
            [(name, target) in question.believed_edges for name in question.regulators]
            for target in question.targets
        ]
        reserved, vacancy = self._slots()
        causes, periods = unmeasured_causes(layout, self._inputs, question.targets, courses)
        targets = Target(
            levels=((before + courses) / 2).clip(0, 1).take(layout.point, axis=1),
            observed=observed,
            counting=counting,
            suspicion=(suspicion * ~layout.screened[layout.point]).cumsum(axis=1),
            causes=causes,
            candidates=_and_light(np.isnan(question.priors)),
            believed=_and_light(np.array(believed)),
            reserved=reserved,
            vacancy=vacancy,
        )
        releases = np.union1d(steps.elapsed[steps.elapsed > 0], [np.inf])
        lit = np.vstack([regulators, layout.light])
        gates = gate_table(lit, layout.points, layout.point)
        self._made = levels, gates, periods
        sources = Sources(gates.activations, self._lags())
        return Model(steps, sources, targets, self._priors(), releases)

    def correlations(self) -> Floats:
        """(targets, regulators), in the model that was made last."""
        targets, regulators = (
            standardised(np.column_stack([self._made[0][name].course for name in names]))
            for names in (self._question.targets, self._question.regulators)
        )
        return targets.T @ regulators / len(targets)

    def dynamics(self, draws: Sequence[Draw], needs: Sequence[str]) -> Dynamics:
        """What predicts, from draws of the model that was made last."""
        (levels, gates, periods), layout, question = self._made, self.layout, self._question
        names = pd.Index(question.variables)
        sources, targets = (
            names.get_indexer(pd.Index(some)) for some in (question.regulators, question.targets)
        )
        courses = [*(own.course for own in levels.values()), layout.light]
        perturbed = [*map(layout.perturbs, names), np.zeros(len(layout.levels), bool)]
        all_periods = np.full(len(courses), np.inf)
        all_periods[targets] = periods
        drawn = Draw(*map(np.array, zip(*draws, strict=True)))
        if STEADY not in layout.points.kinds:
            # The drift that accrues over endless steps stands in for what no data have told.
            decay = np.exp(drawn.parameters[..., priors.DECAY])
            drawn.parameters[..., priors.STEADY_DRIFT] = -np.log(-np.expm1(-2 * decay))

        measured = layout.levels.notna().any()
        acting = compress(question.regulators, question.candidates.any(axis=0))
        return Dynamics(
            targets=question.targets,
            needs=tuple(needs),
            variables=tuple(names),
            genes=tuple(name for name in acting if name not in self._inputs or not measured[name]),
            scales=Scale(*np.array([own.scale for own in levels.values()]).T),
            units=layout.units,
            counted=self._counted,
            loading=self._loading,
            wiring=Wiring(np.r_[sources, len(names)], targets, gates.peaks),
            precedents=Precedents(
                bounds=layout.points.bounds[layout.points.bounds <= len(layout.times)],
                times=layout.times,
                levels=np.column_stack(courses),
                perturbed=np.column_stack(perturbed),
                proteins=gates.proteins.astype(np.float32),
                periods=all_periods,
            ),
            draws=drawn,
        )

    def _lags(self) -> Floats:
        """(sources, lags): prior probabilities."""
        genes = np.array([*(name not in self._inputs for name in self._question.regulators), False])
        lags = np.where(genes[:, None], priors.GENE_LAGS, priors.INPUT_LAGS)
        if not self._in_time:
            lags *= np.arange(priors.LAGS) == priors.CURRENT
        return lags / lags.sum(axis=1, keepdims=True)

    def _slots(self) -> tuple[Integers, Floats]:
        """Open ones, the light's, and one for each edge that is required or has a stated prior."""
        stated, light = self._question.priors, len(self._question.regulators)
        common = [OPEN] * self._fan_in
        common += [light] * priors.LIGHT_SLOTS if self.layout.points.light.any() else []
        shape = (len(stated), len(common) + (stated > 0).sum(axis=1).max())
        reserved, chances = np.full(shape, UNUSED), np.full(shape, priors.LIGHT_OCCUPANCY)
        reserved[:, : len(common)] = common
        reserved[~np.isnan(stated).any(axis=1), : self._fan_in] = UNUSED
        for target, own in enumerate(stated):
            sources = np.flatnonzero(own > 0)
            slots = slice(len(common), len(common) + len(sources))
            reserved[target, slots], chances[target, slots] = sources, own[sources]
        with np.errstate(divide="ignore"):
            return reserved, np.log(1 / chances - 1)

    def _priors(self) -> priors.Priors:
        points, question = self.layout.points, self._question
        timed = (priors.DECAY, priors.SHIFT, priors.EARLY_DRIFT, priors.MEMORY)
        matters = dict.fromkeys(priors.PARAMETERS, True) | dict.fromkeys(timed, self._in_time)
        matters[priors.LIGHT_DECAY] = bool(points.light.any())
        matters[priors.STEADY_DRIFT] = STEADY in points.kinds
        fitted = set(question.targets)
        elsewhere = Counter(name for name, other in question.believed_edges if other not in fitted)
        counts = [*(elsewhere[name] for name in question.regulators), 0]
        free = np.isnan(question.priors).sum(axis=1)
        return priors.Priors(
            occupancies=priors.occupancies(free, self._fan_in),
            popularity=priors.POPULARITY_SHAPE + np.array(counts),
            parameters=np.array(list(priors.PARAMETERS.values())),
            relevant=np.flatnonzero(list(matters.values())),
        )


def _and_light(by_regulator: Floats | Mask) -> Floats:
    """(targets, sources), with 0 for the light."""
    return np.pad(by_regulator, ((0, 0), (0, 1))).astype(float, order="C")


def initial_states(model: Model) -> State:
    """Only the required slots are filled, and only what lies far off the scale is wild."""
    targets = model.targets
    slots = np.zeros((*targets.reserved.shape, 4), np.int64)
    slots[..., SOURCE] = np.where(np.isinf(targets.vacancy), targets.reserved, EMPTY)
    slots[..., LAG] = model.sources.lags.argmax(axis=1)[slots[..., SOURCE]]
    slots[..., MASK] = priors.MASKS[0]
    suspected = np.diff(targets.suspicion, prepend=0) > 0
    return State(
        slots,
        np.tile(model.priors.parameters[:, 0], (len(slots), 1)),
        np.zeros((len(slots), len(model.steps.bounds) - 1)),
        (suspected & (np.abs(targets.observed - 0.5) > 1)).astype(float),
        np.zeros(targets.causes.shape[:2], np.int64),
        np.zeros(targets.observed.shape),
        np.zeros((len(slots), LANES)),
    )


def initial_shared(model: Model, rng: np.random.Generator) -> Shared:
    return Shared(
        occupancy=model.priors.occupancies[:1].copy(),
        popularity=model.priors.popularity.copy(),
        trust=np.array([priors.MEAN_TRUST]),
        sizes=np.full((model.targets.causes.shape[1], LANES), 1 / LANES),
        release=rng.choice(model.releases, 1),
    )
