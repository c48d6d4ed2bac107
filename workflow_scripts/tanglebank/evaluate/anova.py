"""The analysis of variance with main effects alone (thesis 4.5.7.1, equation 4.6)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.diagnostic import het_breuschpagan

from tanglebank.arrays import Floats
from tanglebank.evaluate.paired import CONFIDENCE, DECIMALS


@dataclass(frozen=True, eq=False)
class MainEffects:
    terms: pd.DataFrame
    """A row per factor and one for the residual: `term`, `df`, `sum_of_squares`, `f` and `p`."""
    effects: pd.DataFrame
    """A row per `factor` and `level`: its `mean` with every other factor's levels weighted alike,
    and its `difference` from the factor's first level, each with an interval."""
    fitted: Floats
    residuals: Floats
    p_normal: float
    """Of Shapiro and Wilk's test of the residuals."""
    p_equal_variance: float
    """Of Breusch and Pagan's test that no factor changes the residuals' variance."""


def main_effects(factors: pd.DataFrame, values: Floats) -> MainEffects | None:
    """None if the factors explain the values exactly, which leaves no estimate of the noise."""
    # Users' names stay out of the formula, which is evaluated as code.
    codes = {f"f{index}": pd.factorize(factors[name])[0] for index, name in enumerate(factors)}
    formula = "y ~ " + " + ".join(f"C({name}, Sum)" for name in codes)
    fit = ols(formula, pd.DataFrame(codes).assign(y=values)).fit()
    residuals = fit.resid.to_numpy()
    if not residuals.round(DECIMALS).any():
        return None

    def estimates(contrasts: Floats) -> Floats:
        test = fit.t_test(contrasts)
        return np.column_stack([test.effect, test.conf_int(1 - CONFIDENCE)])

    effects, start = [], 1
    for name in factors:
        levels = factors[name].unique()
        free = len(levels) - 1
        # In sum coding, the last level's effect is minus the sum of the others'.
        contrasts = np.zeros((len(levels), len(fit.params)))
        contrasts[:, 0] = 1
        contrasts[:, start : start + free] = np.vstack([np.eye(free), -np.ones(free)])
        start += free
        differences = np.vstack([[0, np.nan, np.nan], estimates(contrasts[1:] - contrasts[0])])
        table = pd.DataFrame({"factor": name, "level": levels})
        table[["mean", "low", "high"]] = estimates(contrasts)
        table[["difference", "difference_low", "difference_high"]] = differences
        effects.append(table)

    table = anova_lm(fit, typ=2)
    terms = {
        "term": [*factors, "residual"],
        "df": table["df"].to_numpy(int),
        "sum_of_squares": table["sum_sq"].to_numpy(),
        "f": table["F"].to_numpy(),
        "p": table["PR(>F)"].to_numpy(),
    }
    return MainEffects(
        terms=pd.DataFrame(terms),
        effects=pd.concat(effects, ignore_index=True),
        fitted=fit.fittedvalues.to_numpy(),
        residuals=residuals,
        p_normal=float(stats.shapiro(residuals).pvalue),
        p_equal_variance=float(het_breuschpagan(residuals, fit.model.exog)[1]),
    )
