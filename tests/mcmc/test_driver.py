"""The driver, on chains of independent draws whose answer is known."""

import threading

import numpy as np
import pytest

from tanglebank.mcmc.driver import COARSE_ERROR, FINE_ERROR, sample
from tanglebank.mcmc.sampler import Budget, Means, Sampler
from tanglebank.mcmc.threads import for_each_chain, using_threads


class Coins(Sampler):
    """Each target has one edge, which is there with its probability, or at first with 0."""

    chain_count = 4

    def __init__(self, probabilities, unsettled_until=0):
        self.probabilities, self.unsettled_until = np.array(probabilities), unsettled_until
        self.candidates = np.ones((len(probabilities), 1), bool)
        self.streams = np.random.default_rng(0).spawn(self.chain_count)
        self.done = np.zeros((self.chain_count, len(probabilities)), int)

    def warm_up(self, iterations):
        self.done += iterations

    def advance(self, chain, iterations):
        self.done[chain] += iterations
        settled = (self.done[chain] - self.unsettled_until).clip(0, iterations)
        edges = (self.streams[chain].binomial(settled, self.probabilities) / iterations)[:, None]
        return Means(edges, edges, np.tile([0.0, 1.0], (len(edges), 1)), (2 * edges,))


class PacedCoins(Coins):
    paces_targets = True


def final(sampled):
    return [history[-1] for history in sampled.histories]


def test_precision_is_taken_only_while_it_is_cheap():
    [coarse] = final(sample(Coins([0.5]), Budget(10, 50, 10**6)))
    [fine] = final(sample(Coins([0.5]), Budget(10, 50, 10**6, cheap=10**5)))
    assert fine.error <= FINE_ERROR < coarse.error <= COARSE_ERROR
    assert coarse.iterations < fine.iterations < 10**5


def test_the_cap_is_kept_even_if_it_is_below_the_least():
    for least in (20, 500):
        [check] = final(sample(Coins([0.5]), Budget(10, least, 60, cheap=100)))
        assert check.iterations == 60


def test_iterations_go_to_the_targets_that_need_them_if_the_sampler_can_do_so():
    budget = Budget(10, 50, 10**6, cheap=10**4)
    easy, hard = final(sample(PacedCoins([0, 0.5]), budget))
    assert hard.iterations > 3 * easy.iterations
    easy, hard = final(sample(Coins([0, 0.5]), budget))
    assert hard.iterations == easy.iterations


def test_the_rounds_before_the_chains_settled_are_dropped_from_every_mean():
    means = sample(Coins([0.9], unsettled_until=400), Budget(10, 500, 10**6, cheap=10**5)).means
    assert means.edges == pytest.approx(0.9, abs=3 * FINE_ERROR)
    assert means.others[0] == pytest.approx(2 * means.edges)


def test_chains_run_at_once_on_the_threads_that_they_are_given():
    meeting = threading.Barrier(2, timeout=30)
    with using_threads(2):
        assert sorted(for_each_chain(lambda chain: meeting.wait(), 2)) == [0, 1]
    assert set(for_each_chain(lambda chain: threading.get_ident(), 2)) == {threading.get_ident()}
