"""The clock benchmark: run the experiments on one network, then observe them."""

from dataclasses import dataclass
from importlib import import_module
from itertools import permutations
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, field_validator, model_validator

from tanglebank.arrays import Floats, Integers
from tanglebank.data import read_edges, read_series
from tanglebank.errors import require_known
from tanglebank.settings import Names
from tanglebank.simulate.clock.parameters import SPECIES
from tanglebank.simulate.clock.protocol import (
    DAY,
    NETWORKS,
    OBSERVED,
    RECORD_STEP,
    RECORD_TIMES,
    RECORDED,
    STEP_TIMES,
    Experiment,
)
from tanglebank.simulate.clock.reactions import (
    GENES,
    PROTEINS,
    gene_of,
    model_values,
    regulation_sign,
    regulations,
)
from tanglebank.simulate.simulator import Simulation, Simulator, WholeNumbers, sign_table
lazy from tanglebank.simulate.clock.light import light_curve

ENGINE_MODULES = {"numba": "ssa", "gillespy2": "stepwise"}
# |N(0, 1)| has this standard deviation.
HALF_NORMAL_SD = np.sqrt(1 - 2 / np.pi)


@dataclass(frozen=True, eq=False)
class ClockRun:
    """The observed day of every experiment, at RECORD_TIMES."""

    counts: Integers
    """(experiments, times, species)."""
    light: Floats
    """(experiments, times)."""
    noise_seed: int
    """Fixes what is measured of silenced species, so that every observation sees the same."""


class Clock(Simulator):
    """docs/simulators.md describes the settings."""

    observation_settings = ("scenario", "rates", "levels")

    network: str = "wildtype"
    omega: Annotated[int, Field(gt=0, le=100_000)] = 100
    knockouts: Names = ("GI", "LHY", "TOC1", "PRR7+PRR9")
    day_lengths: WholeNumbers = (0, 4, 6, 8, 12, 18, 24)
    noise_sd: Annotated[float, Field(ge=0, le=1e6)] = 1.0
    engine: Literal["numba", "gillespy2"] = "numba"
    scenario: Literal["mrna", "protein"] = "mrna"
    rates: Literal["coarse", "fine", "gp", "forward"] = "gp"
    levels: Literal["raw", "log"] = "raw"

    @field_validator("network")
    @classmethod
    def _known_network(cls, network: str) -> str:
        require_known([network], NETWORKS, "clock: `network` cannot be")
        return network

    @field_validator("knockouts")
    @classmethod
    def _known_genes(cls, knockouts: tuple[str, ...]) -> tuple[str, ...]:
        genes = [gene for knockout in knockouts for gene in knockout.split("+")]
        require_known(genes, GENES, "clock: `knockouts` names no gene")
        return knockouts

    @field_validator("day_lengths")
    @classmethod
    def _days_fit(cls, day_lengths: tuple[int, ...]) -> tuple[int, ...]:
        if not all(0 <= hours <= DAY for hours in day_lengths):
            raise ValueError(f"a day has 0 to {DAY} hours of light.")
        return day_lengths

    @model_validator(mode="after")
    def _some_experiment(self) -> Self:
        if not self.experiments:
            raise ValueError(
                "knockouts and day_lengths are both empty, which leaves no experiment."
            )
        return self

    @property
    def experiments(self) -> list[Experiment]:
        mutants = [Experiment(tuple(sorted({*genes.split("+")}))) for genes in self.knockouts]
        return list(dict.fromkeys(mutants + [Experiment((), hours) for hours in self.day_lengths]))

    def run(self, seed: np.random.SeedSequence) -> ClockRun:
        engine = import_module(f"{__package__}.{ENGINE_MODULES[self.engine]}")
        rng = np.random.default_rng(seed)
        counts, light = [], []
        for knockouts, day_length in self.experiments:
            values = model_values(self.omega, knockouts, NETWORKS[self.network])
            counts.append(engine.trajectory(values, day_length, STEP_TIMES, rng)[RECORDED])
            light.append(light_curve(STEP_TIMES[RECORDED], float(day_length)))
        return ClockRun(np.array(counts), np.array(light), int(rng.integers(2**63)))

    def observe(self, run: ClockRun) -> Simulation:
        levels = self._measured(run)
        proteins = PROTEINS if self.scenario == "protein" else ()
        table = self._table(RECORD_TIMES[OBSERVED], levels[:, OBSERVED], [*GENES, *proteins, "P"])
        day_lengths = np.repeat([hours for _, hours in self.experiments], len(OBSERVED))
        table["light"] = (table["time"] % DAY < day_lengths).astype(int)
        table["knockout"] = ["+".join(genes) for genes, _ in self.experiments for _ in OBSERVED]

        signs = {
            (name if proteins else gene_of(name), gene): regulation_sign(name, gene)
            for name, gene in regulations(untranslated=NETWORKS[self.network])
        }
        forbidden = []
        if proteins:
            forbidden = [*permutations(GENES, 2), *((name, gene_of(name)) for name in proteins)]
        trajectories = self._table(RECORD_TIMES[1:-1], run.counts[:, 1:-1], list(SPECIES))
        trajectories.insert(2, "light", run.light[:, 1:-1].ravel())
        return Simulation(
            data=read_series(
                table, scale="linear", inputs=[*proteins, "P"], rates=self._rates(levels)
            ),
            truth=read_edges(list(signs)),
            forbidden=tuple(forbidden),
            hidden={"trajectories": trajectories, "signs": sign_table(signs)},
        )

    def _measured(self, run: ClockRun) -> Floats:
        """Levels like `run.counts`, with noise for what is silenced and P as it acts: in light."""
        pruned = [name for name in PROTEINS if gene_of(name) in NETWORKS[self.network]]
        silenced = [
            [name in pruned or gene_of(name) in knockouts for name in SPECIES]
            for knockouts, _ in self.experiments
        ]
        noise = np.abs(np.random.default_rng(run.noise_seed).standard_normal(run.counts.shape))
        noise *= self.noise_sd / HALF_NORMAL_SD
        levels = np.where(np.array(silenced)[:, None], noise, run.counts)
        levels[:, :, SPECIES.index("P")] *= run.light
        return np.log1p(levels) if self.levels == "log" else levels

    def _rates(self, levels: Floats) -> str | pd.DataFrame:
        """Only the fine gradient needs more than the observed levels."""
        if self.rates != "fine":
            return "central" if self.rates == "coarse" else self.rates
        slopes = (levels[:, OBSERVED + 1] - levels[:, OBSERVED - 1]) / (2 * RECORD_STEP)
        return self._table(RECORD_TIMES[OBSERVED], slopes, list(GENES))

    def _table(self, times: Floats, values: Floats | Integers, names: list[str]) -> pd.DataFrame:
        """The columns `series`, `time` and `names`, from `values` (experiments, times, species)."""
        series = [experiment.name for experiment in self.experiments]
        keys = {"series": np.repeat(series, len(times)), "time": np.tile(times, len(series))}
        return pd.DataFrame(
            keys | {name: values[..., SPECIES.index(name)].ravel() for name in names}
        )
