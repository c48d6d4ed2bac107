"""A study's jobs, run without Snakemake."""

from tanglebank.workflow.simulation import observe_runs, run_simulators
from tanglebank.workflow.storage import write_value
from tanglebank.workflow.study import Study


def test_a_method_that_needs_no_rates_is_fitted_once_for_all_of_them(tmp_path):
    entry = {
        "simulator": "clock",
        "settings": {"knockouts": [], "day_lengths": [12, 24]},
        "factors": {"rates": ["coarse", "fine"], "fan_in": [1, 2]},
        "methods": {"hbr": {}, "kinetic": {"max_iterations": 100}},
    }
    study = Study.checked("rates", str(tmp_path), entry, 1, "")
    observed = observe_runs(study.cases, run_simulators(study.cases, 1))
    write_value(study.data_file("shard_1"), observed)
    distinct = {
        job.variant: len({tuple(network.edges.score) for network in study.fit(job)[0].values()})
        for job in study.fit_jobs()
    }
    assert distinct == {"hbr": 4, "kinetic": 2}
