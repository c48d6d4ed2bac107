import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from tanglebank.data import read_edges
from tanglebank.simulate.published.yeast import Yeast
from tanglebank.simulate.raf import PARENTS, Raf

SEED = np.random.SeedSequence(1)


def segment_coefficients(epsilon):
    """Least-squares fits of AKT to the intercept and all proteins, in four long segments."""
    levels = Raf(epsilon=epsilon, steps=4000).run(SEED)[0]
    design, response = np.column_stack([np.ones(16_000), levels[:-1]]), levels[1:, 0]
    return np.array(
        [
            np.linalg.lstsq(design[rows], response[rows])[0]
            for rows in np.split(np.arange(16_000), 4)
        ]
    )


def test_each_segment_has_a_unit_vector_of_coefficients_on_the_true_parents():
    coefficients = segment_coefficients(1.0)
    others = [1 + index for index, name in enumerate(PARENTS) if name not in PARENTS["AKT"]]
    np.testing.assert_allclose(np.linalg.norm(coefficients, axis=1), 1, atol=0.08)
    np.testing.assert_allclose(coefficients[:, others], 0, atol=0.06)


def test_epsilon_is_how_far_the_segments_differ():
    spreads = [segment_coefficients(epsilon).std(axis=0).max() for epsilon in (0, 0.25, 1)]
    assert spreads[0] < 0.05 < spreads[1] < 0.25 < spreads[2]


def test_the_ratio_of_signal_to_noise_is_one_of_standard_deviations():
    simulator = Raf(snr=3, steps=2000)
    run = simulator.run(SEED)
    errors = simulator.observe(run).data.levels.to_numpy() - run[0]
    np.testing.assert_allclose(run[0].std(axis=0) / errors.std(axis=0), 3, rtol=0.05)


def test_the_poster_s_sizes():
    simulation = Raf().simulate(SEED)
    assert simulation.data.levels.shape == (41, 11)
    assert len(simulation.truth) == 20


def test_the_published_yeast_files_give_the_known_table(published):
    simulation = Yeast(folder=str(published / "published")).simulate(SEED)
    known = tb.read_series(published / "irma/series.tsv")
    pd.testing.assert_frame_equal(simulation.data.levels, known.levels, atol=1e-6)
    pd.testing.assert_frame_equal(simulation.data.samples, known.samples)
    assert simulation.data.given_order == known.given_order
    pd.testing.assert_frame_equal(simulation.truth, read_edges(published / "irma/truth.tsv"))


def test_impossible_settings_are_named():
    with pytest.raises(tb.InputError, match="snr=0"):
        Raf.parse({"snr": 0}, "raf")
