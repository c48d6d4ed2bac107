"""Makes the data sets of a study's shard: first the random runs, then what is observed of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tanglebank.data import Series
from tanglebank.digests import named_seed
from tanglebank.mcmc.progress import Progress
from tanglebank.problems import SeriesProblems
from tanglebank.simulate.simulator import Simulation
from tanglebank.workflow.study import Case


def run_simulators(cases: Sequence[Case], seed: int) -> dict[str, Any]:
    simulators = {case.run_name: case.simulator for case in cases}
    runs, progress = {}, Progress("simulated runs", len(simulators))
    for name, simulator in simulators.items():
        runs[name] = simulator.run(named_seed(seed, name))
        progress.step()
    return runs


def observe_runs(cases: Sequence[Case], runs: Mapping[str, Any]) -> dict[str, Simulation]:
    distinct = {case.data_name: case for case in cases}
    return {
        name: _with_fitted_rates(case.simulator.observe(runs[case.run_name]))
        for name, case in distinct.items()
    }


def _with_fitted_rates(simulation: Simulation) -> Simulation:
    """Fit Gaussian processes here, once, and not in every method's job."""
    series = simulation.data
    if not (isinstance(series, Series) and isinstance(series.rates, str) and series.rates == "gp"):
        return simulation
    problems = SeriesProblems(series, "gp")
    rates = series.levels[[]].assign(**{name: problems.response(name) for name in series.targets})
    return replace(simulation, data=replace(series, rates=rates))
