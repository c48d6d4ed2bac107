from itertools import product

import numpy as np
import pandas as pd
import pytest

from tanglebank.data import read_edges
from tanglebank.simulate.clock.parameters import SPECIES
from tanglebank.simulate.clock.protocol import NETWORKS
from tanglebank.simulate.clock.simulator import Clock

SEED = np.random.SeedSequence(1)


@pytest.fixture(scope="module")
def run():
    return Clock().run(SEED)


def observed(simulation):
    data = simulation.data
    return data.samples.join(data.levels).set_index(["series", "time"])


def hidden(simulation):
    return simulation.hidden["trajectories"].round({"time": 6}).set_index(["series", "time"])


@pytest.mark.parametrize("network", NETWORKS)
def test_truth_is_the_authors(published, network):
    run = Clock(network=network).run(SEED)
    for scenario, file in [("mrna", "truth.tsv"), ("protein", "truth_protein.tsv")]:
        truth = Clock(network=network, scenario=scenario).observe(run).truth
        pd.testing.assert_frame_equal(truth, read_edges(published / "clock" / network / file))


def test_experiments_are_the_authors(published, run):
    theirs = pd.read_csv(published / "clock" / "wildtype" / "protein_1.tsv", sep="\t")
    theirs = theirs.fillna("").set_index(["series", "time"]).sort_index()
    ours = observed(Clock(scenario="protein").observe(run))
    assert list(ours.index) == list(theirs.index)
    assert set(ours.columns) == set(theirs.columns)
    assert list(ours["light"]) == list(theirs["light"])
    assert list(ours["knockout"].map("+".join)) == list(theirs["knockout"])


@pytest.mark.parametrize(("scenario", "pairs", "true"), [("mrna", 49, 20), ("protein", 61, 21)])
def test_candidates(run, scenario, pairs, true):
    simulation = Clock(scenario=scenario).observe(run)
    data = simulation.data
    candidates = {pair for pair in product(data.regulators, data.targets) if pair[0] != pair[1]}
    candidates -= set(simulation.forbidden)
    assert len(data.samples) == 143
    assert len(candidates) == pairs
    assert len(candidates & set(map(tuple, simulation.truth.to_numpy()))) == true


def test_levels_are_the_counts_and_p_acts_in_light(run):
    simulation = Clock().observe(run)
    levels = observed(simulation).loc["LD8"]
    counts = hidden(simulation).loc["LD8"].loc[levels.index]
    assert list(levels["LHY"]) == list(counts["LHY"])
    assert list(levels["P"]) == list(counts["P"] * counts["light"])


def test_silenced_species_are_gone_and_measured_as_noise():
    simulation = Clock(network="TOC1", scenario="protein").simulate(SEED)
    levels, counts = observed(simulation), hidden(simulation)
    assert counts["TOC1_protein"].max() == counts.loc["ko_LHY", "LHY"].max() == 0
    assert counts.loc["LD12", "TOC1"].max() > 10
    pruned = levels[["TOC1_protein", "TOC1_modified"]]
    knocked_out = levels.loc["ko_LHY", ["LHY", "LHY_protein", "LHY_modified"]]
    for noise in pruned.to_numpy(), knocked_out.to_numpy():
        assert noise.min() > 0
        assert noise.std() == pytest.approx(1, abs=3 / np.sqrt(noise.size))


@pytest.mark.parametrize(("levels", "scale"), [("raw", float), ("log", np.log1p)])
def test_fine_rates_span_24_minutes_either_way(run, levels, scale):
    simulation = Clock(rates="fine", levels=levels).observe(run)
    rates = simulation.data.rates.set_index(observed(simulation).index)
    counts = hidden(simulation).loc["LD12", "PRR9"].map(scale)
    assert rates.loc[("LD12", 2), "PRR9"] == pytest.approx((counts[2.4] - counts[1.6]) / 0.8)
    assert observed(simulation).loc[("LD12", 2), "PRR9"] == counts[2.0]
    assert rates.notna().all(axis=None)


@pytest.mark.parametrize(
    ("rates", "kind"), [("coarse", "central"), ("gp", "gp"), ("forward", "forward")]
)
def test_other_rates_are_estimated_from_the_observed_levels(run, rates, kind):
    assert Clock(rates=rates).observe(run).data.rates == kind


def test_observation_settings_leave_the_run_alone(run):
    other = Clock(scenario="protein", rates="fine", levels="log")
    assert other.model_fields_set == set(Clock.observation_settings)
    assert np.array_equal(other.run(SEED).counts, run.counts)
    mrna, protein = (observed(Clock(scenario=name).observe(run)) for name in ("mrna", "protein"))
    pd.testing.assert_frame_equal(mrna, protein[mrna.columns])


def test_experiments_can_be_chosen():
    clock = Clock.parse({"knockouts": "Y+NI,NI+Y", "day_lengths": "10,24"}, "clock")
    assert [experiment.name for experiment in clock.experiments] == ["ko_NI_Y", "LD10", "LL"]
    assert not clock.run(SEED).counts[0, :, SPECIES.index("Y")].any()
