from itertools import product

import numpy as np
import pandas as pd
import pytest

from tanglebank.evaluate.anova import main_effects
from tanglebank.evaluate.paired import holm, mean_interval, paired_test

# The 97.5% points of Student's t with 4 and with 8 degrees of freedom, from tables.
T_4, T_8 = 2.776445, 2.306004


def test_a_paired_test_matches_the_answer_by_hand():
    test = paired_test(np.arange(1.0, 6))

    assert test[:3] == pytest.approx((3, 3 - T_4 * 0.5**0.5, 3 + T_4 * 0.5**0.5))
    assert test.p_t == pytest.approx(0.0132356, rel=1e-4)
    # One of the 2⁵ ways to sign five ranks is as high.
    assert (test.p_wilcoxon, test.p_wilcoxon_higher) == pytest.approx((2 / 32, 1 / 32))


@pytest.mark.parametrize(
    ("differences", "verdict"),
    [
        ([1, 2, 3, 4, 5], "higher"),
        ([-1, -2, -3, -4, -5], "lower"),
        ([-1, 2, 3], "undecided"),
        ([0, 0.1 + 0.2 - 0.3], "equal"),
        ([0.3, 0.1 + 0.2], "undecided"),
    ],
)
def test_a_verdict_follows_the_interval_and_ignores_rounding_error(differences, verdict):
    assert paired_test(np.array(differences, float)).verdict == verdict


def test_one_value_has_no_interval():
    assert mean_interval(np.array([0.7])) == pytest.approx((0.7, np.nan, np.nan), nan_ok=True)


def test_holm_counts_only_the_tests_that_were_made():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03]))

    assert adjusted == pytest.approx([0.06, np.nan, 0.03, 0.06], nan_ok=True)


def planted(noise):
    """Effects of 0, 2 and 7 for `gene` and of 0 and 1 for the other, about 10."""
    rows = list(product({"z": 0, "a": 2, "m": 7}.items(), {"on": 0, "off": 1}.items(), noise))
    factors = pd.DataFrame([(a[0], b[0]) for a, b, _ in rows], columns=["gene", "exit() + 1"])
    return factors, np.array([10.0 + a[1] + b[1] + error for a, b, error in rows])


def test_the_anova_recovers_planted_effects_and_their_intervals():
    fit = main_effects(*planted(noise=[-1, 1]))

    variance = 12 / 8
    assert fit.terms["term"].tolist() == ["gene", "exit() + 1", "residual"]
    assert fit.terms["df"].tolist() == [2, 1, 8]
    assert fit.terms["sum_of_squares"].tolist() == pytest.approx([104, 3, 12])
    assert fit.terms["f"][:2].tolist() == pytest.approx([52 / variance, 3 / variance])
    effects = fit.effects
    assert effects["level"].tolist() == ["z", "a", "m", "on", "off"]
    assert effects["mean"].tolist() == pytest.approx([10.5, 12.5, 17.5, 13, 14])
    assert effects["difference"].tolist() == pytest.approx([0, 2, 7, 0, 1])
    counts = np.array([4, 4, 4, 6, 6])
    assert (effects["high"] - effects["mean"]).tolist() == pytest.approx(
        T_8 * np.sqrt(variance / counts)
    )
    assert effects.at[1, "difference_low"] == pytest.approx(
        2 - T_8 * np.sqrt(variance / 2), abs=1e-6
    )


def test_an_exact_fit_gives_no_anova():
    assert main_effects(*planted(noise=[0])) is None


def test_the_residual_checks_tell_good_noise_from_bad():
    rng = np.random.default_rng(1)
    factors, values = planted(noise=np.zeros(50))
    noise = rng.standard_normal(len(values))

    good = main_effects(factors, values + noise)
    skewed = main_effects(factors, values + np.exp(noise))
    uneven = main_effects(factors, values + noise * np.where(factors["gene"] == "m", 3, 1))

    assert min(good.p_normal, good.p_equal_variance) > 0.01
    assert max(skewed.p_normal, uneven.p_equal_variance) < 1e-6
