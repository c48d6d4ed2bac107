"""The filter and the sampler against the model written out with dense matrices."""

import numba
import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp
from scipy.special import betaln

import tanglebank as tb
from tanglebank.compiled.lanes import LANES, packed
from tanglebank.methods.kinetic import Kinetic
from tanglebank.models.kinetic import gates, gating, model, sparsity
from tanglebank.models.kinetic.kalman import adopt_filter
from tanglebank.models.kinetic.sampler import KineticSampler
from tanglebank.models.kinetic.sweeps import evaluate
from tanglebank.models.kinetic.work import make_work
from tanglebank.problems import Question
from tanglebank.problems.courses import Courses

FAN_IN = 2
# Low enough for weighted draws from the prior to give a precise posterior.
POWER = 0.5
TARGETS = {"A": ["B", "C", "D"], "B": ["A", "C"]}
# B has a spike at one of the samples.
SAMPLES, SPIKE = 10, 7


@pytest.fixture(scope="module")
def series():
    """Two short series at uneven times, with light, a spike, and gaps, one at the start."""
    table = {
        "series": [1] * 5 + [2] * 5,
        "time": [0, 1, 2, 4, 5, 0, 1, 2.5, 3, 4],
        "light": [1, 1, 0, 0, 1, 0, 0, 1, 1, 1],
        "A": [1, 5, 8, np.nan, 3, 2, 1, 1, 3, 6],
        "B": [np.nan, 3, 7, 6, 4, 3, 2, 20, 1, 4],
        "C": [9, 8, 4, 1, 1, 0, 1, 4, 8, 9],
        "D": [2, 2, 3, 8, 9, 1, 3, 2, 1, 2],
    }
    return tb.read_series(pd.DataFrame(table), inputs=["D"])


@pytest.fixture(scope="module")
def question():
    return Question(tuple(TARGETS), tuple("ABCD"), {("D", "B"): 0})


@pytest.fixture(scope="module")
def network(series, question):
    return model.make_model(Courses(series), question, fan_in=FAN_IN, light=True)


@pytest.fixture(scope="module")
def targets(network):
    return [model.Target(*fields) for fields in zip(*network.targets, strict=True)]


def dense_evidence(network, target, slots, parameters, perturbed, wild, release, power):
    """The log evidence, less its factors of 2π, for each of many states, which are on axis 0.

    A level is tracked as its loadings on independent standard normals, after one for its mean.
    """
    steps, values = network.steps, np.exp(parameters).T
    count, series_count = perturbed.shape
    source, lag, response, mask = np.moveaxis(slots, -1, 0)
    activations = network.sources.gates.reshape(*network.sources.lags.shape, -1, LANES)
    factors = np.concatenate([activations, 1 - activations], axis=3)[source, lag, :, response]
    amplitude = values[model.AMPLITUDE][:, None]
    basal, shifts = 1 + model.TERMS, 2 + model.TERMS
    size = shifts + 2 * series_count + 2 * len(steps.first)
    fresh = iter(np.eye(size)[shifts + series_count :])

    rates = np.zeros((count, len(steps.first), size))
    rates[..., basal] = model.BASAL_SD
    for term in range(model.TERMS):
        inside = (source != model.EMPTY) & (mask >> term & 1 == 1)
        product = np.where(inside[..., None], factors, 1).prod(axis=1) * inside.any(axis=1)[:, None]
        rates[..., 0] += amplitude * product
        rates[..., 1 + term] = model.COEFFICIENT_SPREAD * amplitude * product

    def observation(sample):
        """A standard normal's part in the error of this observation."""
        seen = target.observed[sample]
        variance = values[model.ERROR] ** 2 + (values[model.LEVEL_ERROR] * seen) ** 2
        variance += wild[:, sample] * model.WILD_VARIANCE * (1 + seen**2)
        return np.sqrt(variance + model.LEAST_VARIANCE)[:, None] * next(fresh)

    rows = []
    for index in range(series_count):
        level = None
        for step in range(*steps.bounds[index : index + 2]):
            sample = steps.first[step]
            before, after = target.observed[sample : sample + 2]
            if level is None and np.isnan(before):
                continue
            if level is None:
                level = before * np.eye(size)[0] + observation(sample)
            shifted = perturbed[:, index] * (steps.elapsed[step] < release)
            rates[:, step, shifts + index] = values[model.SHIFT] * shifted
            speed = (1 + (values[model.LIGHT_DECAY] - 1) * steps.light[step])[:, None]
            kept = np.exp(-values[model.DECAY][:, None] * speed * steps.lengths[step])
            drift = values[model.DRIFT] ** 2 + values[model.LEVEL_DRIFT] ** 2 * target.levels[step]
            drift *= 1 + values[model.EARLY_DRIFT] / (1 + steps.elapsed[step] ** 2)
            level = kept * level + (1 - kept) / speed * rates[:, step]
            level += np.sqrt(drift * steps.lengths[step])[:, None] * next(fresh)
            if not np.isnan(after):
                rows.append(level + observation(sample + 1) - after * np.eye(size)[0])
    rows = np.stack(rows, axis=1)
    deviation, *parts = np.split(rows, [1, shifts], axis=2)
    signal, noise = (part @ part.swapaxes(1, 2) for part in parts)
    covariance = signal + noise / power
    square = (deviation * np.linalg.solve(covariance, deviation)).sum(axis=(1, 2))
    tempering = power * np.linalg.slogdet(noise)[1] - np.linalg.slogdet(noise / power)[1]
    return -(square + np.linalg.slogdet(covariance)[1] + tempering) / 2


def prior_states(network, target, popularity, rng, wild_rates):
    """One state for each row of `popularity`, from the prior but for which samples are wild."""
    candidates = np.flatnonzero(target.candidates)
    shape = (len(popularity), len(target.reserved))
    race = rng.exponential(size=(*shape, len(candidates)))
    winners = candidates[(race / popularity[:, None, candidates]).argmin(axis=2)]
    source = np.where(target.reserved == model.OPEN, winners, target.reserved)
    lag = (network.sources.lags[source].cumsum(axis=2) < rng.random((*shape, 1))).sum(axis=2)
    source[rng.random(shape) > sparsity.OCCUPANCY] = model.EMPTY
    fields = [
        source,
        lag,
        rng.integers(gates.RESPONSES, size=shape),
        rng.choice(model.MASKS, shape),
    ]
    parameters = rng.normal(
        model.PARAMETER_MEANS, model.PARAMETER_SDS, (shape[0], len(model.PARAMETER_SDS))
    )
    share = rng.beta(*model.PERTURBED_PRIOR, (shape[0], 1))
    perturbed, wild = (
        rng.random((shape[0], 2)) < share,
        rng.random((shape[0], SAMPLES)) < wild_rates,
    )
    return np.stack(fields, axis=2), parameters, perturbed.astype(float), wild.astype(float)


def prior_over_proposal(wild, rates):
    raised, (up, down) = wild.sum(axis=1), model.WILD_PRIOR
    prior = np.exp(betaln(up + raised, down + wild.shape[1] - raised) - betaln(up, down))
    return prior / np.where(wild, rates, 1 - rates).prod(axis=1)


def summaries(target, slots, parameters, perturbed, wild):
    """Which candidates are present, and some other features of states on axis 0."""
    edges = (slots[:, :, model.SOURCE, None] == np.flatnonzero(target.candidates)).any(axis=1)
    filled = slots[..., model.SOURCE] != model.EMPTY
    repressing = (filled & (slots[..., model.RESPONSE] >= gates.RESPONSES // 2)).any(axis=1)
    joint = (filled & (np.bitwise_count(slots[..., model.MASK]) > 1)).any(axis=1)
    high = parameters > model.PARAMETER_MEANS
    return np.column_stack([edges, filled, repressing, joint, high, perturbed, wild])


@pytest.fixture(scope="module")
def posterior(network, targets):
    """Each target's mean summaries, and the release's distribution, by weighting prior draws."""
    rng, outer, inner = np.random.default_rng(1), 9000, 60
    popularity = rng.gamma(sparsity.POPULARITY_SHAPE, size=(outer, 5)).repeat(inner, axis=0)
    choices = np.r_[np.unique(network.steps.elapsed)[1:], np.inf]
    releases = np.resize(choices, outer)
    evidences, means = [], []
    for target in targets:
        rates = np.where(target.observed > 1, 0.3, 0.005)
        states = prior_states(network, target, popularity, rng, rates)
        weights = []
        for *part, release in zip(*(np.split(a, 30) for a in (*states, releases)), strict=True):
            evidence = dense_evidence(network, target, *part, release.repeat(inner), POWER)
            weights.append(np.exp(evidence) * prior_over_proposal(part[-1], rates))
        weights = np.reshape(weights, (outer, inner))
        evidences.append(weights.sum(axis=1))
        features = summaries(target, *states).reshape(outer, inner, -1)
        means.append(np.einsum("oi,oif->of", weights, features) / evidences[-1][:, None])
    joint = np.prod(evidences, axis=0)
    joint /= joint.sum()
    assert 1 / (joint**2).sum() > outer / 2
    return [joint @ mean for mean in means], {at: joint[releases == at].sum() for at in choices}


@pytest.mark.parametrize("power", [1.0, POWER])
def test_the_filter_gives_the_dense_likelihood(network, targets, power):
    rng, work = np.random.default_rng(2), make_work(network)
    releases = np.resize(network.releases, LANES)
    for index, target in enumerate(targets):
        states, found = prior_states(network, target, np.ones((40, 5)), rng, 0.2), []
        for state in zip(*states, strict=True):
            work.weights[:] = 0
            both = model.State(*(np.array([field, field]) for field in state))
            evaluate(network, both, index, releases, power, work)
            found.append(work.weights[:LANES].copy())
        expected = [dense_evidence(network, target, *states, at, power) for at in releases]
        np.testing.assert_allclose(np.transpose(found), expected, 1e-6, 1e-6)


@numba.njit
def evidence_of_every_gate(network, slots, gate, amplitude, work, found):
    """Into `found` (masks, RESPONSES), for a slot beside `slots`, after a call of `evaluate`."""
    adopt_filter(work.variants, 0, work.columns)
    terms = gating.multiply_gates(slots, work.columns.gates, work.columns.inputs, model.EMPTY)
    gating.filter_columns(network.steps, work.variants.release[0], work.columns)
    for mask in range(len(found)):
        gating.filter_gate(network.steps.bounds, gate, mask, work.columns, work.gated)
        for represses in range(2):
            packed(found)[mask, represses] = gating.gated_evidence(
                work.columns, work.gated, work.matrix, terms, amplitude, POWER, mask, represses
            )


def test_a_slot_is_offered_its_gates_at_their_dense_likelihoods(network, targets):
    rng, work = np.random.default_rng(4), make_work(network)
    found = np.zeros((1 + model.ALL_TERMS, gates.RESPONSES))
    states = prior_states(network, targets[1], np.ones((12, 5)), rng, 0.2)
    for slots, *others in zip(*states, strict=True):
        slots[0, model.SOURCE] = model.EMPTY
        both = model.State(*(np.array([field, field]) for field in (slots, *others)))
        evaluate(network, both, 1, np.full(LANES, 2.0), POWER, work)
        amplitude = np.exp(others[0][model.AMPLITUDE])
        evidence_of_every_gate(network, slots, network.sources.gates[2, 3], amplitude, work, found)
        filled, *rest = (np.array([field] * found.size) for field in (slots, *others))
        filled[:, 0] = [(2, 3, response, mask) for mask, response in np.ndindex(found.shape)]
        expected = dense_evidence(network, targets[1], filled, *rest, 2.0, POWER)
        np.testing.assert_allclose(found.ravel(), expected, 1e-6, 1e-6)


def test_a_chain_visits_the_posterior(network, targets, posterior):
    """With tuned proposals, and with more sweeps for one target than the other."""
    sampler = KineticSampler(lambda wild: network, POWER, 1, np.random.default_rng(3))
    sampler.warm_up(200)
    (chain,), visits, releases = sampler.chains, [], []
    for _ in range(20_000):
        sampler.advance(0, np.array([2, 5]))
        visits.append([field.copy() for field in chain.states])
        releases.append(chain.shared.release[0])
    for index, target in enumerate(targets):
        states = (np.array(field)[:, index] for field in zip(*visits, strict=True))
        found = summaries(target, *states).mean(axis=0)
        np.testing.assert_allclose(found, posterior[0][index], atol=0.03)
        np.testing.assert_allclose(found[-SAMPLES:], posterior[0][index][-SAMPLES:], atol=0.01)
    for release, probability in posterior[1].items():
        assert np.mean(np.equal(releases, release)) == pytest.approx(probability, abs=0.02)
    assert posterior[0][1][SPIKE - SAMPLES] > 0.025, "the prior of wild values would pass"


def question_about(target):
    return Question((target,), tuple(TARGETS[target]), {})


def infer(series, **options):
    settings = {"targets": list(TARGETS), "forbidden": [("D", "B")], "max_iterations": 100_000}
    return tb.infer(series, "kinetic", **settings, **options).results


def test_scores_are_the_posterior_probabilities(series, posterior):
    results = infer(series, fan_in=FAN_IN, power=POWER)
    for target, means in zip(TARGETS, posterior[0], strict=True):
        expected = means[: len(TARGETS[target])]
        np.testing.assert_allclose(results[target].fit.scores, expected, atol=0.015)
        assert results[target].converged
    prior = Kinetic(fan_in=FAN_IN).prior_probability(question_about("A"))
    assert np.abs(posterior[0][0][:3] - prior).max() > 0.05, "the prior alone would pass"


def test_without_the_likelihood_scores_are_the_stated_prior(series):
    results = infer(series, power=0)
    for target in TARGETS:
        prior = Kinetic().prior_probability(question_about(target))
        np.testing.assert_allclose(results[target].fit.scores, prior, atol=0.015)


@pytest.mark.parametrize("cyclic", [False, True])
def test_proteins_solve_their_equation(network, cyclic):
    steps, levels, lifetime = network.steps, np.random.default_rng(5).random(SAMPLES), 2.0
    ends = (levels[None, None, steps.first + offset] for offset in (0, 1))
    found = gates.proteins(*ends, steps, lifetime, cyclic=cyclic)[0, :, 4:]
    times = np.r_[steps.elapsed[4:], steps.elapsed[-1] + steps.lengths[-1]]

    def solve(start):
        def slope(time, protein):
            return (np.interp(time, times, levels[5:]) - protein) / lifetime

        return solve_ivp(slope, times[[0, -1]], start, dense_output=True, rtol=1e-9, atol=1e-9).sol

    solution = solve(solve(levels[5:6])(times[-1]) if cyclic else levels[5:6])
    nodes = times[:-1] + gates.NODES * np.diff(times)
    np.testing.assert_allclose(found.ravel(), solution(nodes.ravel())[0], atol=1e-5)
