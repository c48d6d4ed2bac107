import numpy as np
import pytest

from tanglebank.simulate.transcriptome import Transcriptome


@pytest.fixture(scope="module")
def simulation():
    return Transcriptome().simulate(np.random.SeedSequence(2))


def test_targets_follow_the_activities_with_the_true_signs(simulation):
    counts, activities = simulation.hidden["counts"], simulation.hidden["activities"]
    logs = np.log1p(counts.T).sub(np.log(counts.sum()), axis="index")
    edges = simulation.hidden["signs"].to_numpy()
    agree = [sign * activities[name].corr(logs[target]) > 0 for name, target, sign in edges]
    assert np.mean(agree) > 0.95
    own = activities.corrwith(logs[activities.columns])
    assert own.min() < 0.2 < 0.5 < own.max()


def test_the_priors_hold_the_stated_shares_of_true_and_wrong_edges(simulation):
    priors, truth = simulation.hidden["priors"], simulation.truth
    right = len(priors.merge(truth))
    assert right / len(truth) == pytest.approx(0.4, abs=0.06)
    assert (len(priors) - right) / right == pytest.approx(0.25, abs=0.08)


def test_silent_genes_are_set_aside_and_have_no_regulator(simulation):
    aside = simulation.data.set_aside
    assert 45 < len(aside) < 95
    assert aside.keys().isdisjoint(simulation.truth["target"])
