"""The measure of how far data depart from the model, and what co-expression then counts for."""

import numpy as np
import pytest

from tanglebank.models.kinetic.dependence import co_expressed, inflation


def test_independent_residuals_are_not_inflated_by_gaps_or_by_one_linked_pair():
    rng = np.random.default_rng(0)
    residuals = rng.standard_normal((1, 30, 100)) * (rng.random((30, 100)) > 0.3)
    residuals[:, 0] = residuals[:, 1]
    assert 1 <= inflation(residuals) < 1.15
    assert inflation(residuals[:, :1]) == 1


def test_inflation_is_the_factor_by_which_the_samples_are_fewer_than_they_seem():
    residuals = np.random.default_rng(0).standard_normal((1, 40, 50)).repeat(3, axis=2)
    assert inflation(residuals) == pytest.approx(3, rel=0.15)


def test_look_alikes_divide_what_co_expression_counts_for():
    correlations, candidates = np.array([[0.95, -0.95, 0.1, 1]]), np.array([[1, 1, 1, 0]], bool)
    np.testing.assert_allclose(
        co_expressed(correlations, candidates, 2), [[0.125, 0.125, 0, 0]], atol=0.002
    )
    assert not co_expressed(correlations, candidates, 1).any()
