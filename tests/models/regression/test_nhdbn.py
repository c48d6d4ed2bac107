"""The nine noise schemes, against a sum over all networks and segmentations.

The continuous hyperparameters are averaged over draws from their prior, which the tests make
informative enough for that. Two targets, whose noise differs by target and by segment, make the
schemes' posteriors differ.
"""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tanglebank as tb
from brute_force import inclusion, scaled, subsets
from tanglebank.methods import nhdbn
from tanglebank.models.regression import filtering, sampler
from tanglebank.models.regression.partitions import change_points

ROWS = 6
DRAWS = 40_000
SCHEMES = [f"S{number}" for number in range(1, 10)]
METHODS = ["nhdbn", "nhdbn_coupled"]
PRIORS = {
    "noise_shape": 1.5,
    "noise_scale_prior": (1.0, 5.0),
    "delta_shape": 2.0,
    "delta_scale_prior": (1.0, 0.5),
}
# Whether σ² differs by (target, segment), whether its scale does, and whether that is sampled.
STRUCTURE = {
    "S1": ((1, 1), (0, 0), False),
    "S2": ((1, 1), (0, 1), True),
    "S3": ((0, 1), (0, 0), False),
    "S4": ((1, 1), (1, 0), True),
    "S5": ((1, 1), (0, 0), True),
    "S6": ((0, 1), (0, 0), True),
    "S7": ((1, 0), (0, 0), False),
    "S8": ((1, 0), (0, 0), True),
    "S9": ((0, 0), (0, 0), False),
}
SETS = subsets([0, 1], 2)
CHANGE_PROBABILITY = 0.3


def make_table(seed=0):
    rng = np.random.default_rng(seed)
    p, q = rng.standard_normal((2, ROWS + 1))
    late = np.arange(ROWS) >= 3
    a = np.r_[0, p[:-1] + np.where(late, 0.5, 0.05) * rng.standard_normal(ROWS)]
    b = np.r_[
        0, np.where(late, -1, 1) * q[:-1] + np.where(late, 1.5, 0.3) * rng.standard_normal(ROWS)
    ]
    return pd.DataFrame({"time": range(ROWS + 1), "A": a, "B": b, "P": p, "Q": q})


TABLE = make_table()


def infer(method, table=TABLE, **options):
    series = tb.read_series(table, inputs=["P", "Q"])
    return tb.infer(series, method, regulators=["P", "Q"], **PRIORS | options)


def draw_hyperparameters(scheme, segments):
    """δ (draws, targets) and σ² (draws, targets, segments)."""
    rng = np.random.default_rng(1)
    variance_axes, scale_axes, sampled = STRUCTURE[scheme]

    def size(axes):
        return DRAWS, 2 if axes[0] else 1, segments if axes[1] else 1

    def gamma(shape, rate, size):
        return rng.gamma(shape, size=size) / rate

    deltas = 1 / gamma(
        PRIORS["delta_shape"], gamma(*PRIORS["delta_scale_prior"], (DRAWS, 1)), (DRAWS, 2)
    )
    prior = PRIORS["noise_scale_prior"]
    scales = gamma(*prior, size(scale_axes)) if sampled else prior[0] / prior[1]
    variances = 1 / gamma(PRIORS["noise_shape"], scales, size(variance_axes))
    return deltas, np.broadcast_to(variances, (DRAWS, 2, segments))


def gaussian_likelihood(response, design, labels, deltas, variances, coupled):
    """(draws,), by conditioning on one row after another."""
    gram = design @ design.T
    within = np.eye(ROWS)[..., None] + (gram * (labels[:, None] == labels))[..., None] * deltas
    covariance = within * variances.T[labels] + coupled * gram[..., None]
    residual, likelihood = np.tile(response[:, None], DRAWS), 1.0
    while len(residual):
        variance, slopes = covariance[0, 0], covariance[1:, 0] / covariance[0, 0]
        likelihood *= np.exp(-(residual[0] ** 2) / variance / 2) / np.sqrt(variance)
        residual = residual[1:] - slopes * residual[0]
        covariance = covariance[1:, 1:] - slopes[:, None] * covariance[0, 1:]
    return likelihood


@cache
def exact(method, scheme, inferred):
    """The probabilities of P -> A, Q -> A, P -> B, Q -> B, and each target's mean segments."""
    cut_sets = subsets(range(1, ROWS), ROWS) if inferred else [(3,)]
    deltas, variances = draw_hyperparameters(scheme, max(map(len, cut_sets)) + 1)
    candidates = scaled(TABLE[["P", "Q"]][:-1])
    weights = np.empty((2, len(SETS), len(cut_sets), DRAWS))
    for target, chosen, cut in np.ndindex(weights.shape[:3]):
        weights[target, chosen, cut] = gaussian_likelihood(
            scaled(TABLE["AB"[target]][1:]),
            np.column_stack([np.ones(ROWS), candidates[:, SETS[chosen]]]),
            np.searchsorted(cut_sets[cut], range(ROWS), side="right"),
            deltas[:, target],
            variances[:, target],
            coupled=method == "nhdbn_coupled",
        ) * (CHANGE_PROBABILITY / (1 - CHANGE_PROBABILITY)) ** len(cut_sets[cut])
    joint = [weights[own] @ weights[1 - own].sum(axis=(0, 1)) for own in (0, 1)]
    edges = np.concatenate([inclusion(SETS, table.sum(axis=1), [0, 1]) for table in joint])
    sizes = [len(cuts) + 1 for cuts in cut_sets]
    return edges, [np.average(sizes, weights=table.sum(axis=0)) for table in joint]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("method", METHODS)
def test_given_change_points(method, scheme):
    network = infer(method, scheme=scheme, change_points=[3])
    np.testing.assert_allclose(network.edges.score, exact(method, scheme, False)[0], atol=0.02)


def assert_inferred_change_points_match(method, scheme):
    network = infer(method, scheme=scheme, change_probability=CHANGE_PROBABILITY)
    edges, segments = exact(method, scheme, True)
    np.testing.assert_allclose(network.edges.score, edges, atol=0.02)
    np.testing.assert_allclose(
        [r.fit.segments for r in network.results.values()], segments, atol=0.06
    )


@pytest.mark.parametrize("scheme", ["S1", "S4", "S5", "S7", "S8", "S9"])
@pytest.mark.parametrize("method", METHODS)
def test_inferred_change_points(method, scheme):
    assert_inferred_change_points_match(method, scheme)


@pytest.mark.parametrize("scheme", ["S1", "S5", "S8", "S9"])
@pytest.mark.parametrize("method", METHODS)
def test_inferred_change_points_when_every_iteration_leaps(monkeypatch, method, scheme):
    monkeypatch.setattr(nhdbn, "leap_rate", lambda cells: 1.0)
    assert_inferred_change_points_match(method, scheme)


def exact_by_recursion(response, candidates, change_probability):
    """One target under S7, with δ ~ IG(2, 2): its edges, and its mean number of segments.

    δ and σ² lie on a grid. Each row extends the sums over the segmentations of the rows before it.
    """
    deltas, variances = np.meshgrid(np.geomspace(0.05, 500, 30), np.geomspace(0.01, 5, 40))
    prior = deltas**-2 * np.exp(-2 / deltas) * variances**-1.5 * np.exp(-0.2 / variances)
    odds, rows, totals = change_probability / (1 - change_probability), len(response), []
    for chosen in SETS:
        design = np.column_stack([np.ones(rows), candidates[:, chosen]])
        sums, counts = [prior], [0 * prior]
        for end in range(1, rows + 1):
            terms = []
            for start in range(end):
                spread, axes = np.linalg.eigh(design[start:end] @ design[start:end].T)
                scales = variances[..., None] * (1 + deltas[..., None] * spread)
                squares = (response[start:end] @ axes) ** 2
                terms.append(odds * np.exp(-(squares / scales + np.log(scales)).sum(axis=-1) / 2))
            counts.append(np.sum(np.multiply(terms, np.add(counts, sums)), axis=0))
            sums.append(np.sum(np.multiply(terms, sums), axis=0))
        totals.append((sums[-1].sum(), counts[-1].sum()))
    weights, segments = np.transpose(totals)
    return inclusion(SETS, weights, [0, 1]), segments.sum() / weights.sum()


@pytest.mark.parametrize("negligible", [filtering.NEGLIGIBLE, 0.4])
def test_leaps_stay_exact_however_many_long_segments_they_leave_out(monkeypatch, negligible):
    monkeypatch.setattr(nhdbn, "leap_rate", lambda cells: 1.0)
    monkeypatch.setattr(filtering, "NEGLIGIBLE", negligible)
    p, q, noise = np.random.default_rng(3).standard_normal((3, 31))
    slopes = np.repeat([0.7, -0.2, 0.5], 10)
    levels = np.r_[0, slopes * p[:-1] + 0.25 * q[:-1]] + 0.7 * noise
    table = pd.DataFrame({"time": range(31), "A": levels, "P": p, "Q": q})
    options = {"scheme": "S7", "change_probability": 0.1, "delta_scale_prior": (2e6, 1e6)}
    network = infer("nhdbn", table, **options)
    edges, segments = exact_by_recursion(scaled(table.A[1:]), scaled(table[["P", "Q"]][:-1]), 0.1)
    np.testing.assert_allclose(network.edges.score, edges, atol=0.02)
    assert network.results["A"].fit.segments == pytest.approx(segments, abs=0.06)


@pytest.mark.parametrize("method", METHODS)
def test_chains_withstand_rounding_where_segments_fit_exactly(monkeypatch, method):
    """Such data draw δ up until its ridge is lost in the rounding of the sums."""
    monkeypatch.setattr(nhdbn, "leap_rate", lambda cells: 1.0)
    p, q, r = np.random.default_rng(4).random((3, 61))
    p[10:30], q[20:45] = 0, 0
    levels = {"A": np.r_[0, np.repeat([2, -1, 1], 20) * p[:-1]], "P": p, "Q": q, "R": r}
    series = tb.read_series(pd.DataFrame({"time": range(61), **levels}))
    network = tb.infer(series, method, targets=["A"], max_iterations=300)
    assert network.ranking.found.regulator.tolist() == ["P"]


def test_a_target_whose_chains_agree_leaves_the_iterations_to_the_others():
    network = tb.infer(tb.read_series(switching_series()), "nhdbn", min_iterations=200)
    iterations = network.convergence.iterations
    assert network.convergence.converged.all()
    assert iterations.max() > 1.5 * iterations.min()


def test_the_comparison_can_tell_any_two_schemes_apart():
    posteriors = {s: np.r_[*(exact(method, s, False)[0] for method in METHODS)] for s in SCHEMES}
    for first, second in combinations(SCHEMES, 2):
        assert np.abs(posteriors[first] - posteriors[second]).max() > 0.02, (first, second)


def test_the_comparison_fails_when_births_lose_their_proposal_ratio(monkeypatch):
    make_model = sampler.make_model

    def broken_model(*arguments):
        model = make_model(*arguments)
        model.cut_priors.log_integers[:] = 0
        return model

    monkeypatch.setattr(sampler, "make_model", broken_model)
    with pytest.raises(AssertionError, match="Not equal to tolerance"):
        assert_inferred_change_points_match("nhdbn_coupled", "S8")


@pytest.mark.parametrize("method", METHODS)
def test_without_the_likelihood_it_returns_the_prior(method):
    network = infer(method, prior_only=True, change_probability=0.3, min_iterations=50_000)
    np.testing.assert_allclose(network.edges.score, 0.5, atol=0.005)
    np.testing.assert_allclose(network.results["A"].fit.timeline.change_points, 0.3, atol=0.015)


@pytest.mark.parametrize("successes", [1, 2, 4])
def test_the_negative_binomial_prior_is_a_distribution_with_those_distances(successes):
    by_span = change_points(np.arange(8.0), 255, None, 0.4, successes).by_span
    priors = [by_span[[0, *cuts], [*cuts, 8]].sum() for cuts in subsets(range(1, 8), 7)]
    assert np.exp(priors).sum() == pytest.approx(1)
    distances = np.arange(1, 7)
    expected = stats.nbinom.pmf(distances - successes, successes, 0.4)
    np.testing.assert_allclose(np.exp(by_span[1, 1 + distances]), expected)


def switching_series():
    """A follows P for 20 steps, and then opposes it more weakly, across two series."""
    rng = np.random.default_rng(2)
    tables = []
    for label, slope in [("first", 2.0), ("after", -1.0)]:
        p, q, noise = rng.standard_normal((3, 21))
        levels = {"A": np.r_[0, slope * p[:-1]] + 0.1 * noise, "B": noise[::-1], "P": p, "Q": q}
        tables.append(pd.DataFrame({"series": label, "time": range(21), **levels}))
    return pd.concat(tables)


@pytest.mark.parametrize("method", METHODS)
def test_series_are_joined_in_the_order_of_the_file(method):
    network = tb.infer(tb.read_series(switching_series()), method, targets=["A"])
    timeline = network.results["A"].fit.timeline
    assert timeline.positions.tolist() == [*range(20), *range(20)]
    assert timeline.change_points[17:22].sum() > 0.95
    on_p = timeline.coefficients[network.results["A"].regulators.index("P")]
    assert on_p[5] / on_p[30] == pytest.approx(-2, abs=0.3)


def test_targets_of_different_shapes_fit_together_as_they_do_alone():
    """Under S7 with a sharp prior on the scale of δ, nothing links the targets."""
    table = switching_series()
    table.iloc[3:9, table.columns.get_loc("B")] = np.nan
    series = tb.read_series(table)
    options = {
        "scheme": "S7",
        "delta_scale_prior": (2e5, 1e6),
        "forbidden": [("A", "B"), ("Q", "B")],
    }
    together = tb.infer(series, "nhdbn", targets=["B", "Q"], **options).edges
    alone = pd.concat(tb.infer(series, "nhdbn", targets=[name], **options).edges for name in "BQ")
    np.testing.assert_allclose(together.score, alone.score, atol=0.02)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"change_points": [40]}, "outside the series, whose steps start from 0 to 5"),
        ({"change_points": [0]}, "after the first step"),
        ({"change_points": ["noon"]}, "no number"),
        ({"change_points": ["other:2"]}, "names no series 'other'"),
        ({"change_points": {"A": [2]}}, "needs a list, even if empty, for 'B'"),
        ({"scheme": "S3"}, "same segments for every target"),
        ({"scheme": "S6", "change_points": {"A": [2], "B": [3]}}, "same segments for every target"),
        ({"sampler": "exact"}, "cannot be enumerated"),
    ],
)
def test_impossible_settings_say_what_to_change(options, message):
    with pytest.raises(tb.InputError, match=message):
        infer("nhdbn", **options)
