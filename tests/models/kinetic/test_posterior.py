"""The filter and the sampler against the model in dense matrices, with every part of it on."""

from io import StringIO

import numba
import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp

import tanglebank as tb
from models.kinetic import dense
from tanglebank.compiled.lanes import LANES, packed
from tanglebank.methods.kinetic import Kinetic
from tanglebank.models.kinetic import gates, gating, priors, state
from tanglebank.models.kinetic.hidden import move_causes
from tanglebank.models.kinetic.kalman import adopt_filter
from tanglebank.models.kinetic.model import ModelMaker
from tanglebank.models.kinetic.sampler import KineticSampler
from tanglebank.models.kinetic.steps import lay_out
from tanglebank.models.kinetic.sweeps import Workload, advance, evaluate
from tanglebank.models.kinetic.tallies import TALLIES, TOTALS
from tanglebank.models.kinetic.work import make_work
from tanglebank.problems import Question

FAN_IN = 2
# Low enough for weighted draws from the prior to give a precise posterior.
POWER = 0.4
# Counts at uneven times, with light, replicates, gaps, a spike in B, and steady states.
TABLE = """series,time,light,knockdown,A,B,C,D
1,0,1,,10,,90,20
1,1,1,,50,30,80,20
1,1,1,,62,25,70,25
1,2,0,,80,70,40,30
1,4,0,,,60,10,80
1,5,1,,30,40,10,90
2,0,0,,20,30,5,10
2,1,0,,10,20,10,30
2,2.5,1,,10,200,40,20
2,3,1,,30,10,80,10
2,4,1,,60,40,90,20
3,steady,1,,55,60,70,30
4,steady,0,C,15,25,20,40
"""
SPIKE = 8
STATED, BELIEVED, FORBIDDEN = ("D", "A", 0.3), ("C", "B"), ("D", "B")
QUESTION = Question(
    ("A", "B"), tuple("ABCD"), {STATED[:2]: STATED[2], FORBIDDEN: 0}, frozenset([BELIEVED])
)


@pytest.fixture(scope="module")
def series():
    table = pd.read_csv(StringIO(TABLE))
    # A gene that is no candidate evens out the depths.
    table["E"] = 400 - table[[*"ABCD"]].sum(axis=1)
    return tb.read_series(table, inputs=["D"], scale="counts")


@pytest.fixture(scope="module")
def model(series):
    return ModelMaker(series, QUESTION, fan_in=FAN_IN, light=True)()


@pytest.fixture(scope="module")
def targets(model):
    return [state.Target(*fields) for fields in zip(*model.targets, strict=True)]


def some_states(model, target, count, rng):
    return dense.prior_states(model, target, dense.prior_shared(model, count, rng), rng, 0.2)


def copies(fields, count):
    return state.State(*(np.array([field] * count) for field in fields))


def summaries(states):
    """Which sources are present, and some other features of states on axis 0."""
    source, lag, response, mask = np.moveaxis(states.slots, -1, 0)
    filled = source != state.EMPTY
    edges = (source[..., None] == np.arange(len(QUESTION.regulators))).any(axis=1)
    kinds = (response >= gates.ACTIVATIONS, np.bitwise_count(mask) > 1, lag == priors.CURRENT)
    gated = [(filled & kind).any(axis=1) for kind in kinds]
    high = states.parameters > np.array(list(priors.PARAMETERS.values()))[:, 0]
    causes = np.hstack([states.sizes > 0, states.sizes > 5])
    return np.column_stack([edges, filled, *gated, high, causes, states.perturbed, states.wild])


def shared_summaries(model, shared):
    return np.hstack(
        [
            shared.occupancy > model.priors.occupancies[2],
            shared.popularity > priors.POPULARITY_SHAPE,
            shared.trust > priors.MEAN_TRUST,
            shared.sizes[..., 0],
            shared.release == model.releases,
        ]
    )


def net_effects(model, states, coefficients, source):
    """The slope of the mean production against the level at which the source is held."""
    held = (np.arange(8) + 0.5) / 8
    curves = np.array(gates.activation_curves(held))
    own, lag, response, mask = np.moveaxis(states.slots, -1, 0)
    table = model.sources.gates.reshape(*model.sources.lags.shape, -1, LANES)
    courses = np.concatenate([table, 1 - table], axis=3)[own, lag, :, response]
    production = 0
    for term, coefficient in enumerate(coefficients.T):
        inside = ((own != state.EMPTY) & (mask >> term & 1 == 1))[..., None]
        its = (own == source)[..., None]
        others = np.where(inside & ~its, courses, 1).prod(axis=1).mean(axis=1)
        gate = np.where(inside & its, np.vstack([curves, 1 - curves])[response], 1).prod(axis=1)
        production += (coefficient * others)[:, None] * gate
    return np.polyfit(held, production.T, 1)[0]


@pytest.fixture(scope="module")
def posterior(model, targets):
    """Means of each target's summaries and effects, and of what they share, by weighted draws."""
    rng, outer, inner, parts = np.random.default_rng(1), 5000, 30, 50
    shared, evidences, means = dense.prior_shared(model, outer, rng), [], []
    for target in targets:
        rates = np.where(target.observed > 1, 0.3, 0.005) * (
            np.diff(target.suspicion, prepend=0) > 0
        )
        weights, features = [], []
        for rows in np.split(np.arange(outer).repeat(inner), parts):
            given = state.Shared(*(field[rows] for field in shared))
            states = dense.prior_states(model, target, given, rng, rates)
            evidence, coefficients = dense.evidence(model, target, states, given.release, POWER)
            weights.append(np.exp(evidence) * dense.prior_over_proposal(states.wild, rates))
            effects = [net_effects(model, states, coefficients, source) for source in range(4)]
            features.append(np.column_stack([summaries(states), *effects]))
        weights = np.reshape(weights, (outer, inner))
        evidences.append(weights.sum(axis=1))
        features = np.reshape(features, (outer, inner, -1))
        means.append(np.einsum("oi,oif->of", weights, features) / evidences[-1][:, None])
    joint = np.prod(evidences, axis=0)
    joint /= joint.sum()
    assert 1 / (joint**2).sum() > outer / 2
    features, effects = np.hsplit(joint @ np.array(means), [-4])
    return features, effects, joint @ shared_summaries(model, shared)


@pytest.mark.parametrize("power", [1.0, POWER])
def test_the_filter_gives_the_dense_likelihood(model, targets, power):
    rng, work = np.random.default_rng(2), make_work(model)
    releases = np.resize(model.releases, LANES)
    for index, target in enumerate(targets):
        states, found = some_states(model, target, 40, rng), []
        states.sizes[:], states.offsets[:] = 0, rng.normal(0, 0.1, states.offsets.shape)
        for one in zip(*states, strict=True):
            work.weights[:] = 0
            evaluate(model, copies(one, 2), index, releases, power, work)
            found.append(work.weights[:LANES].copy())
        expected = [dense.evidence(model, target, states, at, power)[0] for at in releases]
        np.testing.assert_allclose(np.transpose(found), expected, 1e-6, 1e-6)


@numba.njit
def weigh_causes_and_gates(model, target, one, gate, work, sizes, found, rng):
    """After `evaluate`: the chances of a group's `sizes`, then `found` (masks, RESPONSES)."""
    columns, amplitude = work.columns, np.exp(one.parameters[priors.AMPLITUDE])
    adopt_filter(work.variants, 0, target.observed, columns)
    columns.acting[0] = 0
    gating.filter_columns(model.steps, work.variants.release[0], columns)
    move_causes(model.steps, target, one, sizes, work, POWER, rng)
    packed(sizes)[0, 0] = packed(work.weights)[0]
    gating.filter_columns(model.steps, work.variants.release[0], columns)
    for mask in range(len(found)):
        gating.filter_gate(model.steps.bounds, gate, mask, columns, work.gated)
        for represses in range(2):
            terms = gating.terms_of(one.slots)
            packed(found)[mask, represses] = gating.gated_evidence(
                columns, work.gated, work.matrix, terms, amplitude, POWER, mask, represses
            )


def test_causes_and_gates_are_weighed_by_their_dense_likelihoods(model, targets):
    rng, work, target = np.random.default_rng(4), make_work(model), targets[1]
    found, gate = np.zeros((1 + state.ALL_TERMS, gates.RESPONSES)), model.sources.gates[2, 3]
    for fields in zip(*some_states(model, target, 12, rng), strict=True):
        one, chances = state.State(*fields), np.full((len(target.causes), LANES), 1 / LANES)
        one.slots[0, state.SOURCE], one.sizes[:] = state.EMPTY, rng.integers(3, 8, len(one.sizes))
        evaluate(model, copies(one, 2), 1, np.full(LANES, 2.0), POWER, work)
        weigh_causes_and_gates(model, target, one, gate, work, chances, found, rng)

        sized = copies(one, LANES)
        sized.sizes[:, work.hidden.groups[-1]] = range(LANES)
        expected = np.exp(dense.evidence(model, target, sized, 2.0, POWER)[0])
        np.testing.assert_allclose(chances[0], expected / expected.sum(), atol=1e-6)
        filled = copies(one, found.size)
        filled.slots[:, 0] = [(2, 3, response, mask) for mask, response in np.ndindex(found.shape)]
        expected = dense.evidence(model, target, filled, 2.0, POWER)[0]
        np.testing.assert_allclose(found.ravel() - found[0, 0], expected - expected[0], atol=1e-6)


def test_a_chain_visits_the_posterior(model, posterior):
    """With tuned proposals, and with more sweeps for one target than the other."""
    sampler = KineticSampler(lambda wild: model, POWER, 1, np.random.default_rng(3))
    sampler.warm_up(200)
    (chain,), visits, shares = sampler.chains, [], []
    workload = Workload(np.array([5, 8]), sampler.powers, 0.0)
    counts, totals = (
        np.zeros((2, len(TALLIES), len(model.sources.lags))),
        np.zeros((2, len(TOTALS))),
    )
    for _ in range(15_000):
        advance(model, *chain[:4], workload, counts, totals, chain.rng)
        visits.append([field.copy() for field in chain.states])
        shares.append([field.copy() for field in chain.shared])
    features, _, shared = posterior
    steps = len(model.steps.kinds)
    for index, expected in enumerate(features):
        states = state.State(*(np.array(field)[:, index] for field in zip(*visits, strict=True)))
        found = summaries(states).mean(axis=0)
        np.testing.assert_allclose(found, expected, atol=0.03)
        np.testing.assert_allclose(found[-steps:], expected[-steps:], atol=0.01)
    found = shared_summaries(model, state.Shared(*map(np.array, zip(*shares, strict=True))))
    np.testing.assert_allclose(found.mean(axis=0), shared, atol=0.025)
    assert features[1, SPIKE - steps] > 0.02, "the prior of wild values would pass"


def infer(series, **options):
    knowledge = {"priors": [STATED, BELIEVED], "forbidden": [FORBIDDEN], "regulators": [*"ABCD"]}
    return tb.infer(
        series, "kinetic", targets=["A", "B"], max_iterations=100_000, **knowledge | options
    )


def test_scores_and_effects_are_those_of_the_posterior(series, posterior):
    network, (features, effects, _) = infer(series, fan_in=FAN_IN, power=POWER), posterior
    assert network.convergence.converged.all()
    for index, (result, own) in enumerate(
        zip(network.results.values(), QUESTION.candidates, strict=True)
    ):
        np.testing.assert_allclose(result.fit.scores, features[index, :4][own], atol=0.02)
        # Counting 0 where the edge is absent, as few draws hold an improbable one.
        overall = result.fit.effects * result.fit.scores
        np.testing.assert_allclose(overall, effects[index, own], atol=0.01)
    assert np.abs(effects).max() > 0.05, "no effects at all would pass"
    prior = infer(series, fan_in=FAN_IN, power=0).edges.score
    assert (network.edges.score - prior).abs().max() > 0.05, "the prior alone would pass"


def test_without_the_likelihood_scores_are_the_stated_prior(series):
    network = infer(series, power=0, priors=[STATED])
    scores = network.edges.set_index(["regulator", "target"]).score
    assert scores[STATED[:2]] == pytest.approx(STATED[2], abs=0.005)
    assert scores.mean() == pytest.approx(Kinetic().prior_probability(QUESTION), abs=0.015)
    empty = np.mean((1 - priors.occupancies(np.array([2, 2]), 6)) ** 6)
    np.testing.assert_allclose(network.unregulated, [empty * (1 - STATED[2]), empty], atol=0.025)


@pytest.mark.parametrize("cyclic", [False, True])
def test_proteins_solve_their_equation(series, cyclic):
    layout, lifetime = lay_out(series, light=False), priors.LIFETIMES[-1]
    lag = priors.LAGS - 2 + cyclic
    everywhere, span = np.random.default_rng(5).random(len(layout.levels)), layout.spans[1]
    times, levels = layout.times[span], everywhere[span]
    starts = gates.proteins_at_points(lag, everywhere[None], layout.points)[0, span][:-1]
    shares = np.array(gates.NODES)[:, None]
    found = gates.protein(lag, starts, levels[:-1], levels[1:], np.diff(times), shares)

    def solve(start):
        def slope(time, protein):
            return (np.interp(time, times, levels) - protein) / lifetime

        return solve_ivp(slope, times[[0, -1]], start, dense_output=True, rtol=1e-9, atol=1e-9).sol

    solution = solve(solve(levels[:1])(times[-1]) if cyclic else levels[:1])
    nodes = times[:-1] + shares * np.diff(times)
    np.testing.assert_allclose(found.ravel(), solution(nodes.ravel())[0], atol=1e-5)
