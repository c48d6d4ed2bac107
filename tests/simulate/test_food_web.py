import numpy as np
import pytest

from tanglebank import InputError
from tanglebank.simulate.food_web.dispersal import LEAST_WEIGHT, dispersal_on
from tanglebank.simulate.food_web.fields import power_law_fields
from tanglebank.simulate.food_web.lattice import Dynamics, evolve
from tanglebank.simulate.food_web.niche import niche_web
from tanglebank.simulate.food_web.simulator import FoodWeb

SEED = np.random.SeedSequence(1)
STILL = Dynamics(0.01, 0.0, 0.0, 0.0, 0.0, 0.0)
NO_DISPERSAL = 100.0


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def evolved(start, steps, growth=0.0, effects=0.0, decay=NO_DISPERSAL, **dynamics):
    abundance, (species, size, _) = start.copy(), start.shape
    assert evolve(
        abundance,
        np.full(start.shape, growth),
        np.full((species, species), effects),
        dispersal_on(size, decay),
        STILL._replace(**dynamics),
        steps,
        np.random.default_rng(1),
    )
    return abundance


def test_one_species_alone_has_the_stationary_mean_and_variance():
    """X is autoregressive, with coefficient 1 - γ dt."""
    noise = {"species_noise": 0.4, "shared_noise": 0.3}
    logs = np.log(evolved(np.ones((1, 150, 150)), 150, 5.0, density_dependence=13.0, **noise))
    variance = 0.25 * 0.01 / (1 - (1 - 13 * 0.01) ** 2)
    print(f"mean {logs.mean():.4f} of {5 / 13:.4f}, variance {logs.var():.5f} of {variance:.5f}")
    assert logs.mean() == pytest.approx(5 / 13, abs=4 * np.sqrt(variance / logs.size))
    assert logs.var() == pytest.approx(variance, rel=4 * np.sqrt(2 / logs.size))


def test_demographic_noise_falls_with_abundance_and_only_shared_noise_correlates():
    start = np.ones((2, 150, 150)) * np.array([0.25, 4.0])[:, None, None]
    changes = np.log(evolved(start, 1, demographic_noise=1.0, shared_noise=0.5) / start)
    expected = np.array([[4 + 0.25, 0.25], [0.25, 0.25 + 0.25]])
    assert np.cov(changes.reshape(2, -1)) / 0.01 == pytest.approx(expected, rel=0.04, abs=0.04)


def test_predator_and_prey_settle_where_their_rates_vanish():
    effects = np.array([[0.0, 4.0], [-1.0, 0.0]])
    levels = evolved(np.ones((2, 3, 3)), 500, 5.0, effects, density_dependence=13.0)[:, 0, 0]
    assert 13 * np.log(levels) == pytest.approx(5 + effects @ levels)


@pytest.mark.parametrize("decay", [0.0, 0.5, 3.9])
def test_dispersal_conserves_individuals_and_matches_the_full_matrix(rng, decay):
    start = rng.exponential(size=(2, 9, 9))
    sites = np.argwhere(start[0] >= 0)
    weights = np.exp(-decay * np.linalg.norm(sites[:, None] - sites, axis=2))
    moved = start.reshape(2, -1) @ (weights / weights.sum(axis=1, keepdims=True))
    # The moves that are left out change what arrives and what leaves by at most their weight.
    slack = 2 * start.max() * (weights * (weights < LEAST_WEIGHT)).sum(axis=1).max() + 1e-12
    assert evolved(start, 1, decay=decay).reshape(2, -1) == pytest.approx(moved, abs=slack)
    totals = evolved(start, 1000, decay=decay).sum(axis=(1, 2))
    assert totals == pytest.approx(start.sum(axis=(1, 2)), rel=1e-11)


def test_small_populations_die_at_the_exponential_rate():
    empty = evolved(np.full((1, 150, 150), 0.1), 1, extinction_level=0.05) == 0
    assert empty.mean() == pytest.approx(np.exp(-2), abs=0.01)


def test_only_dispersal_refills_an_empty_cell():
    start = np.ones((1, 3, 3))
    start[0, 1, 1] = 0
    assert evolved(start, 5, 5.0, demographic_noise=0.1)[0, 1, 1] == 0
    assert evolved(start, 1, decay=3.9)[0, 1, 1] > 0.05


@pytest.mark.parametrize("beta", [0, -2, -4, -8])
def test_fields_have_the_spectral_slope(rng, beta):
    fields = power_law_fields(100, 25, beta, rng)
    frequencies = np.hypot(*np.meshgrid(*[np.fft.fftfreq(25)] * 2)).ravel()[1:]
    log_power = np.log(np.abs(np.fft.fft2(fields)).reshape(100, -1)[:, 1:] ** 2).mean(axis=0)
    slope = np.polyfit(np.log(frequencies), log_power, 1)[0]
    print(f"slope {slope:.3f}")
    assert slope == pytest.approx(beta, abs=0.05)
    assert set(fields.min(axis=(1, 2))) == {0}
    assert set(fields.max(axis=(1, 2))) == {1}


@pytest.mark.parametrize("connectance", [0.05, 0.1, 0.2])
def test_niche_model_has_the_connectance(rng, connectance):
    webs = np.array([niche_web(10, connectance, rng) for _ in range(4000)])
    measured = webs.sum() / (len(webs) * 10 * 9)
    print(f"connectance {measured:.4f}")
    assert measured == pytest.approx(connectance, rel=0.03)
    assert not webs.diagonal(axis1=1, axis2=2).any()


def test_webs_have_8_to_12_links(rng):
    assert {FoodWeb().draw_web(rng).sum() for _ in range(100)} == {8, 9, 10, 11, 12}


@pytest.mark.parametrize(("predation", "loss"), [("strong", 8), ("weak", 1)])
def test_predators_gain_and_prey_lose(rng, predation, loss):
    eats = np.tri(200, k=-1, dtype=bool)
    effects = FoodWeb(predation=predation).draw_effects(eats, rng)
    for strengths, mean in (effects[eats], 4), (-effects[eats.T], loss):
        assert strengths.min() > 0
        assert strengths.mean() == pytest.approx(mean, abs=0.02)
        assert strengths.var() == pytest.approx(0.5, abs=0.05)


def test_survey_follows_its_hidden_growth_fields():
    simulation = FoodWeb(beta=-4).simulate(SEED)
    survey, growth = simulation.data, simulation.hidden["growth"]
    assert not simulation.directed
    assert survey.levels.shape == (625, 10)
    assert (survey.levels == 0).sum(axis=None) <= 50
    assert np.array_equal(survey.sites, growth[["x", "y"]])
    assert survey.levels.corrwith(growth[survey.variables]).median() > 0.5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"extinction_level": 100}, "max_attempts=3 .* 0 diverged.* max_extinctions=50"),
        ({"gain": 1e6}, "max_attempts=3 .* 3 diverged"),
        ({"connectance": 0.105, "link_tolerance": 0}, "link_tolerance=0"),
    ],
)
def test_a_lattice_that_is_always_rejected_names_its_settings(settings, message):
    with pytest.raises(InputError, match=message):
        FoodWeb(max_attempts=3, steps=20, **settings).simulate(SEED)
