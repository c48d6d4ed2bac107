"""The Lasso, the Elastic Net and Tesla, against glmnet, scikit-learn and a general solver."""

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize
from sklearn.linear_model import lasso_path

from models.comparison.examples import fit, pose
from tanglebank.models.comparison import penalised
from tanglebank.models.comparison.penalised import PenalisedRegression, within_one_error
from tanglebank.problems.problem import standardised


def regression_of(table):
    return PenalisedRegression(pose(table[:, 0], table[:, 1:]), (np.ones(len(table), bool),))


def test_weights_match_glmnet(from_r, r_input):
    expected = from_r("glmnet_coef").query("standardize")
    assert set(expected["alpha"]) == {1, 0.5}
    for row in expected.to_dict("records"):
        table = r_input.copy()
        if row["y_scaled"]:
            table[:, 0] = standardised(table[:, 0])
        penalties = row["lambda"] * np.array([[row["alpha"], 1 - row["alpha"], 0]])
        (weights,) = regression_of(table).weights(penalties)
        assert weights == pytest.approx([row[f"x{j}"] for j in range(1, 9)], abs=1e-6)


@pytest.mark.parametrize(("tolerance", "error"), [(1e-20, 1e-7), (penalised.PATH_TOLERANCE, 2e-3)])
def test_cross_validation_matches_glmnet(from_r, r_input, r_scalars, monkeypatch, tolerance, error):
    monkeypatch.setattr(penalised, "PATH_TOLERANCE", tolerance)
    expected = from_r("glmnet_cv")
    path = np.outer(expected["lambda"], [1, 0, 0])
    errors, spread = regression_of(r_input).cross_validate(path, np.arange(143) % 10)
    assert errors == pytest.approx(expected["cvm"], rel=error)
    assert spread == pytest.approx(expected["cvsd"], rel=error)
    assert path[errors.argmin(), 0] == pytest.approx(r_scalars["cv_lambda_min"])
    assert path[within_one_error(errors, spread), 0] == pytest.approx(r_scalars["cv_lambda_1se"])


def test_a_wide_problem_matches_scikit_learn():
    table = standardised(np.random.default_rng(1).normal(size=(40, 201)).cumsum(axis=1))
    table[:, 0] = standardised(table[:, [5, 90, 150]] @ [1, -2, 2] + 0.3 * table[:, 0])
    regression = regression_of(table)
    path = regression.penalties(30)
    _, expected, _ = lasso_path(
        table[:, 1:], table[:, 0], alphas=path[:, 0], tol=1e-12, max_iter=10**6
    )
    assert np.count_nonzero(expected[:, -1]) > 5
    assert regression.weights(path)[0] == pytest.approx(expected[:, -1], abs=1e-4)


@pytest.mark.parametrize("count", [5, 40])
def test_folds_with_phases_and_forced_columns_equal_separate_fits(count, monkeypatch):
    monkeypatch.setattr(penalised, "PATH_TOLERANCE", penalised.FINAL_TOLERANCE)
    table = np.random.default_rng(4).normal(size=(36, count + 2)).cumsum(axis=1)
    light, folds, penalties = np.arange(36) < 15, np.arange(36) % 3, np.array([[0.05, 0, 0.02]])

    def regression_on(rows):
        problem = pose(table[rows, 3], np.delete(table[rows], [0, 3], axis=1), table[rows, :1])
        return PenalisedRegression(problem, (light[rows], ~light[rows]))

    errors = []
    for held in np.arange(3)[:, None] == folds:
        weights = regression_on(~held).weights(penalties)
        for phase, own in zip((light, ~light), weights, strict=True):
            rest = table[:, 3] - np.delete(table, [0, 3], axis=1) @ own
            line = np.polyfit(table[phase & ~held, 0], rest[phase & ~held], 1)
            errors += list((rest - np.polyval(line, table[:, 0]))[phase & held] ** 2)
    found, _ = regression_on(slice(None)).cross_validate(penalties, folds)
    assert found == pytest.approx([np.mean(errors)], rel=1e-5)


def test_bic_picks_the_step_that_its_formula_does(r_input):
    table = standardised(r_input)
    response, candidates = table[:, 0], table[:, 1:]
    _, weights, _ = lasso_path(candidates, response, eps=1e-4, tol=1e-12)
    misfit = ((response[:, None] - candidates @ weights) ** 2).mean(axis=0)
    bic = 143 * np.log(misfit) + (np.abs(weights) > 1e-12).sum(axis=0) * np.log(143)
    found = fit("lasso", pose(response, candidates), penalty="bic")
    assert found.effects == pytest.approx(weights[:, bic.argmin()], abs=1e-6)


def test_the_one_standard_error_rule_shrinks_more(r_input):
    problem = pose(standardised(r_input[:, 0]), standardised(r_input[:, 1:]))
    least, cautious = (fit("lasso", problem, penalty=rule) for rule in ("cv_min", "cv_1se"))
    assert 0 < cautious.scores.sum() < 0.9 * least.scores.sum()


def test_the_elastic_net_shares_the_weight_between_twins():
    parent, noise = np.random.default_rng(2).normal(size=(2, 80))
    scores = fit("elastic_net", pose(parent + noise, np.column_stack([parent, parent]))).scores
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)
    assert scores[0] > 0.3


@pytest.mark.parametrize(
    ("lasso", "fusion"), [(0.02, 0.02), (0.005, 0.05), (0.05, 0.004), (0.03, 0)]
)
def test_tesla_reaches_the_optimum_of_a_general_convex_solver(r_input, lasso, fusion):
    table, light = standardised(r_input), np.arange(143) % 5 < 2
    response, candidates, forced = table[:, 0], table[:, 1:7], table[:, 8:]
    response = response + light * candidates[:, 3]
    regression = PenalisedRegression(pose(response, candidates, forced), (light, ~light))
    found = regression.weights(np.array([[lasso, 0, fusion]]))

    # As a quadratic programme in 12 weights, 4 free ones and bounds on 18 absolute values.
    blocks = (candidates, np.column_stack([np.ones(143), forced]))
    design = np.hstack([block * rows[:, None] for block in blocks for rows in (light, ~light)])
    penalised_terms = np.vstack([np.eye(12, 16), np.eye(6, 16) - np.eye(6, 16, 6)])
    prices = np.repeat([lasso, fusion], [12, 6])
    bounds = np.block([[penalised_terms, np.eye(18)], [-penalised_terms, np.eye(18)]])

    def objective(values):
        residual = response - design @ values[:16]
        slopes = np.r_[-design.T @ residual / 143, prices]
        return (residual**2).mean() / 2 + prices @ values[16:], slopes

    best = minimize(
        objective,
        np.zeros(34),
        jac=True,
        method="SLSQP",
        constraints=LinearConstraint(bounds, lb=0),
        options={"ftol": 1e-15, "maxiter": 1000},
    )
    assert found.ravel() == pytest.approx(best.x[:12], abs=1e-5)
    assert (found[0] != found[1]).any()


def test_tesla_finds_a_parent_whose_sign_flips_with_the_light():
    rng, light = np.random.default_rng(3), np.arange(120) % 2 == 0
    candidates = rng.normal(size=(120, 4))
    response = np.where(light, 1, -1) * candidates[:, 2] + 0.3 * rng.normal(size=120)
    problem = pose(response, candidates, light=light)
    assert fit("tesla", problem).scores == pytest.approx([0, 0, 1, 0], abs=0.1)
    assert fit("lasso", problem).scores[2] < 0.3
