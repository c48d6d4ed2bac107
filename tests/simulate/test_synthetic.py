from graphlib import TopologicalSorter

import numpy as np
import pytest
from scipy import ndimage

from tanglebank.simulate.piecewise import SynthBram, SynthBramp
from tanglebank.simulate.toys import ToyProduct, ToySigmoid

SEED = np.random.SeedSequence(1)


@pytest.mark.parametrize(
    "simulator", [SynthBram(noise_sd=1e-9), SynthBramp(noise_sd=1e-9, size=60)], ids=repr
)
def test_each_segment_has_its_own_weights_on_the_true_parents(simulator):
    simulation = simulator.simulate(SEED)
    levels, segments = simulation.data.levels, simulation.hidden["segments"]["segment"]
    parents = simulation.truth.groupby("target")["regulator"].agg(list).to_dict()
    order = list(TopologicalSorter(parents).static_order())
    # Without noise, only a species whose parents are roots has weights that can be told apart.
    target = next(name for name in order if name in parents)
    weights = np.array(
        [
            np.linalg.lstsq(sites[parents[target]].assign(intercept=1), sites[target])[0]
            for _, sites in levels.groupby(segments)
        ]
    )
    assert 0.5 <= np.abs(weights).min() <= np.abs(weights).max() <= 1
    assert len(np.unique(weights.round(6))) == weights.size > weights.shape[1]


def test_parents_are_poisson_in_number():
    truth = SynthBram(species=200).simulate(SEED).truth
    assert len(truth) / 200 == pytest.approx(2, abs=0.3)
    assert 200 - truth["target"].nunique() == pytest.approx(200 * np.exp(-2), abs=15)


def test_global_segments_start_at_5_and_10():
    segments = SynthBram().simulate(SEED).hidden["segments"].groupby("segment")[["x", "y"]]
    starts = set(map(tuple, segments.min().to_numpy()))
    assert starts == {(x, y) for x in (1, 5, 10) for y in (1, 5, 10)}


@pytest.mark.parametrize("budget", [0.3, 2.0])
def test_mondrian_segments_are_boxes_in_the_expected_number(budget):
    """A Mondrian process on the unit square has (1 + budget)² boxes on average."""
    rng, simulator, counts = np.random.default_rng(1), SynthBramp(size=200, budget=budget), []
    for _ in range(1500):
        labels = simulator.segments(rng)
        boxes = ndimage.find_objects(labels + 1)
        assert sum(labels[box].size for box in boxes) == labels.size
        counts.append(len(boxes))
    uncut = np.exp(-2 * budget)
    assert min(counts) == 2
    assert np.mean(counts) == pytest.approx(((1 + budget) ** 2 - uncut) / (1 - uncut), rel=0.05)


@pytest.mark.parametrize(("toy", "drivers"), [(ToySigmoid, ["X5"]), (ToyProduct, ["X4", "X5"])])
def test_toy_effects_are_a_noisy_sigmoid_of_their_drivers(toy, drivers):
    simulation = toy(samples=20_000, noise_variance=0.1, theta=0.4).simulate(SEED)
    levels = simulation.data.levels
    assert set(levels.min()) == {0}
    assert levels.std(ddof=0).to_numpy() == pytest.approx(1)
    signal = 2 / (1 + np.exp(-(levels - levels.mean())[drivers].prod(axis=1) / 0.4))
    explained = signal.var() / (signal.var() + 0.1)
    correlations = levels[["X6", "X7", "X8"]].corrwith(signal).to_numpy()
    assert correlations**2 == pytest.approx(explained, abs=0.01)
    assert sorted(simulation.truth["regulator"]) == sorted(drivers * 3)
    assert {target for _, target in simulation.forbidden} == {"X1", "X2", "X3", "X4", "X5"}
