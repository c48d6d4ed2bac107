import ast
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from tanglebank import InputError
from tanglebank.simulate.clock import ssa, stepwise
from tanglebank.simulate.clock.compiler import compile_propensities
from tanglebank.simulate.clock.light import light_at, light_bounds, light_curve
from tanglebank.simulate.clock.model import clock_model
from tanglebank.simulate.clock.parameters import CONSTANTS, HILL_EXPONENTS, INITIAL, SPECIES
from tanglebank.simulate.clock.protocol import OBSERVED, RECORDED, STEP_TIMES, Experiment
from tanglebank.simulate.clock.reactions import REACTIONS, model_values
from tanglebank.simulate.clock.simulator import Clock

# The published model's names for SPECIES.
SBML_NAMES = [
    *("cG_m", "cG", "cZG", "cL_m", "cL", "cLm", "cNI_m", "cNI", "cP7_m", "cP7", "cP9_m", "cP9"),
    *("cT_m", "cT", "cTm", "cY_m", "cY", "cP", "cZTL"),
]

needs_compiler = pytest.mark.skipif(shutil.which("g++") is None, reason="g++ is not installed")


def sample(engine, runs, values, times, day_length=12):
    rng = np.random.default_rng(1)
    return np.array([engine.trajectory(values, day_length, times, rng) for _ in range(runs)])


@pytest.fixture(scope="module")
def ode(reference):
    return pd.read_csv(reference / "clock" / "ode_reference.tsv", sep="\t")


def test_light_is_the_published_curve(ode):
    assert light_curve(ode["time"].to_numpy(float), 12.0) == pytest.approx(ode["light"], abs=1e-8)


def test_constant_darkness_has_no_dawn_and_constant_light_no_dusk():
    assert light_curve(np.linspace(116, 145, 200), 0.0).max() < 1e-9
    assert light_curve(np.array([116.0, 120.0]), 24.0) == pytest.approx([0, 0.5], abs=1e-6)
    assert light_curve(np.linspace(124, 145, 200), 24.0).min() > 1 - 1e-6


@pytest.mark.parametrize("day_length", [0.0, 1.0, 12.0, 23.0, 24.0])
def test_light_stays_within_its_bounds(day_length):
    for start in np.arange(100, 145, 0.7):
        dim, bright = light_bounds(start, start + 0.9, day_length)
        light = light_curve(np.linspace(start, start + 0.9, 20), day_length)
        assert dim - 1e-12 <= light.min() <= light.max() <= bright + 1e-12


def test_both_engines_propensities_are_the_rate_laws_and_linear_in_the_light():
    counts = model_values(100)
    levels = counts | HILL_EXPONENTS | {name: counts[name] / 100 for name in SPECIES}
    compiled = compile_propensities(list(counts))
    model = clock_model()
    known = {name: float(each.expression) for name, each in model.listOfParameters.items()} | counts
    for number, (name, reaction) in enumerate(REACTIONS.items()):
        text = model.listOfReactions[name].propensity_function
        on_gillespy2 = [eval(text, known | {"light": on}) for on in (0, 1)]
        on_numba = compiled.py_func(number, list(counts.values()))
        rate = eval(reaction.rate, levels | {"light": 0.3})
        for dark, lit in on_gillespy2, on_numba:
            assert 0.7 * dark + 0.3 * lit == pytest.approx(100 * rate), name


def test_gillespy2_is_given_no_number_that_it_could_drop(monkeypatch):
    """Python 3.14 and later never call the `visit_Num` by which it copies them."""

    def propensities():
        return [each.propensity_function for each in clock_model().listOfReactions.values()]

    as_they_are = propensities()
    monkeypatch.delattr(ast.NodeVisitor, "visit_Constant", raising=False)
    assert propensities() == as_they_are


def test_the_rates_integrate_to_the_published_solution(ode):
    reactions = REACTIONS.values()
    rates = compile(f"[{','.join(reaction.propensity for reaction in reactions)}]", "rates", "eval")
    changes = np.zeros((len(SPECIES), len(reactions)))
    for column, reaction in enumerate(reactions):
        for sign, side in (-1, reaction.consumed), (1, reaction.made):
            changes[[SPECIES.index(name) for name in side], column] += sign
    values = model_values(1) | HILL_EXPONENTS

    def slopes(time, levels):
        state = dict(zip(SPECIES, levels, strict=True), light=light_at(time, 12.0))
        return changes @ eval(rates, values | state)

    levels = integrate.odeint(slopes, list(INITIAL.values()), ode["time"], tfirst=True, rtol=1e-10)
    assert levels == pytest.approx(ode[SBML_NAMES].to_numpy(), abs=1e-5)


def test_mean_of_a_large_volume_follows_the_published_solution(ode):
    """The phase drifts even here, so errors are judged by the runs' own spread."""
    omega, runs = 10_000, 16
    levels = sample(ssa, runs, model_values(omega), STEP_TIMES)[:, ::5] / omega
    errors = levels.mean(axis=0) - ode[SBML_NAMES].to_numpy()
    z = errors / (stats.sem(levels) + 1 / omega)
    print(f"rms error {np.sqrt((errors**2).mean()):.4f}, largest |z| {np.abs(z).max():.1f}")
    assert np.abs(z).max() < 6


def test_thinning_is_exact_when_one_step_spans_a_whole_dusk():
    """P's Ω places fill and empty independently, so from none it is binomial."""
    omega, runs, times = 4, 20_000, np.array([10.0, 13.0])

    def filling(time, share):
        light = light_at(time, 12.0)
        return CONSTANTS["p7"] * (1 - light) * (1 - share) - CONSTANTS["m11"] * light * share

    share = integrate.solve_ivp(filling, times, [0.0], rtol=1e-9, atol=1e-12).y[0, -1]
    counts = sample(ssa, runs, model_values(omega) | {"P": 0}, times)[:, -1, SPECIES.index("P")]
    expected = runs * stats.binom.pmf(np.arange(omega + 1), omega, share)
    assert stats.chisquare(np.bincount(counts), expected).pvalue > 0.001


def test_counts_never_fall_below_zero_in_the_smallest_volume():
    assert sample(ssa, 200, model_values(1), STEP_TIMES).min() == 0


@pytest.mark.parametrize(
    "experiment",
    [Experiment((), hours) for hours in (0, 4, 12, 18, 24)]
    + [Experiment(("LHY",)), Experiment(("TOC1",))],
    ids=lambda experiment: experiment.name,
)
def test_means_and_spreads_are_the_authors(published, experiment):
    table = pd.read_csv(published / "clock" / "wildtype_counts.tsv", sep="\t")
    theirs = table[table["series"] == experiment.name].pivot(index="time", columns="species")
    their_mean, their_sd = (theirs[name][list(SPECIES)].to_numpy() for name in ("mean", "sd"))
    values = model_values(100, experiment.knockouts)
    ours = sample(ssa, 1000, values, STEP_TIMES, experiment.day_length)[:, RECORDED[OBSERVED]]
    mean, sd = ours.mean(axis=0), ours.std(axis=0, ddof=1)

    z = (their_mean - mean) / np.sqrt((sd**2 + 0.25) / 5)
    rms_z = np.sqrt((z**2).mean())
    ratio = np.sqrt(((their_sd[sd > 1] / sd[sd > 1]) ** 2).mean())
    print(f"rms z {rms_z:.2f}, largest |z| {np.abs(z).max():.2f}, ratio of s.d.s {ratio:.2f}")
    assert rms_z < 2
    assert np.abs(z).max() < 7
    assert 0.65 < ratio < 1.65


@needs_compiler
class TestEnginesAgree:
    """Through a dawn, a day and a dusk, in a volume large enough to show a small difference."""

    values, times = model_values(1000), STEP_TIMES[:71]

    @pytest.fixture(scope="class")
    @classmethod
    def on_gillespy2(cls):
        return sample(stepwise, 24, cls.values, cls.times)

    def p_value(self, theirs, **changes):
        """Kolmogorov-Smirnov tests of each species at 2, 8 and 14 h, with Bonferroni's bound."""
        ours = sample(ssa, 200, self.values | changes, self.times)
        tests = stats.ks_2samp(ours[:, 10::30], theirs[:, 10::30])
        corrected = min(tests.pvalue.min() * tests.pvalue.size, 1)
        print(f"p = {corrected:.2g}")
        return corrected

    def test_in_distribution(self, on_gillespy2):
        assert self.p_value(on_gillespy2) > 0.01

    @pytest.mark.parametrize("rate", ["m14", "p7"])
    def test_but_not_once_a_rate_is_altered(self, on_gillespy2, rate):
        assert self.p_value(on_gillespy2, **{rate: 1.2 * CONSTANTS[rate]}) < 0.01


@needs_compiler
def test_gillespy2_engine_takes_knockouts_and_pruning():
    clock = Clock(engine="gillespy2", network="TOC1", knockouts="GI", day_lengths=())
    peaks = dict(zip(SPECIES, clock.run(np.random.SeedSequence(1)).counts[0].max(0), strict=True))
    assert peaks["GI"] == peaks["TOC1_protein"] == 0
    assert min(peaks["LHY"], peaks["TOC1"]) > 10


def test_only_the_gillespy2_engine_needs_a_compiler(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert Clock(knockouts=(), day_lengths=12).run(np.random.SeedSequence(1)).counts.any()
    with pytest.raises(InputError, match=r"engine='gillespy2' needs g\+\+"):
        stepwise.built_solver(clock_model(), variable=True)
