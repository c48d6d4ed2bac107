import numpy as np
import pandas as pd
import pytest

from tanglebank.evaluate.clusters import chosen_count, gap_clusters


def test_the_gap_statistic_is_that_of_r(reference):
    points = pd.read_csv(reference / "r" / "gap_input.tsv", sep="\t").to_numpy()
    expected = pd.read_csv(reference / "r" / "gap.tsv", sep="\t", index_col="k")

    clusters = gap_clusters(points, 6, np.random.default_rng(1))

    # R halves the dispersion. Past the three true clusters, restarts find nearly equal optima.
    excess = clusters.gaps["log_dispersion"] - np.log(2) - expected["logW"]
    np.testing.assert_allclose(excess.loc[:3], 0, atol=1e-9)
    np.testing.assert_allclose(excess, 0, atol=0.03)
    np.testing.assert_allclose(clusters.gaps["gap"], expected["gap"], atol=0.05)
    np.testing.assert_allclose(clusters.gaps["error"], expected["SE.sim"], rtol=0.3)
    assert set(clusters.labels) == {1, 2, 3}


def test_clusters_are_numbered_from_the_largest():
    rng = np.random.default_rng(1)
    points = np.repeat([[0.0], [10.0]], [5, 15], axis=0) + rng.uniform(size=(20, 1))

    assert gap_clusters(points, 3, rng, references=10).labels.tolist() == [2] * 5 + [1] * 15


def test_uniform_points_are_one_cluster():
    rng = np.random.default_rng(1)

    assert set(gap_clusters(rng.uniform(size=(100, 2)), 3, rng, references=10).labels) == {1}


@pytest.mark.parametrize(
    ("gaps", "count"), [([1, 1.05, 3], 1), ([1, 2, 2.05], 2), ([1, 2, 1], 2), ([1, 2, 3], 3)]
)
def test_a_rise_within_the_error_adds_no_cluster(gaps, count):
    assert chosen_count(pd.DataFrame({"gap": gaps, "error": 0.1}, index=[1, 2, 3])) == count
