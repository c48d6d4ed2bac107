"""The tables that a plug-in is handed. docs/plugins.md lists their columns."""

import numpy as np
import pandas as pd

from tanglebank.data import Data, Series
from tanglebank.data.edges import PAIR
from tanglebank.data.series import PERTURBATIONS, RateKind
from tanglebank.methods.knowledge import EdgeBeliefs
from tanglebank.problems import Question, SeriesProblems


def plugin_tables(
    data: Data, question: Question, priors: EdgeBeliefs, default_rates: RateKind
) -> dict[str, pd.DataFrame]:
    if isinstance(data, Series):
        samples = _samples(data)
        rates = samples[["series", "time"]].join(_rates(data, question, default_rates))
    else:
        samples, rates = data.sites.join(data.levels), pd.DataFrame()
    rows, columns = np.nonzero(question.candidates)
    pairs = np.array(question.regulators)[columns], np.array(question.targets)[rows]
    known = pd.DataFrame(priors, columns=[*PAIR, "probability"])
    return {
        "data": samples,
        "rates": rates,
        "pairs": pd.DataFrame(dict(zip(PAIR, pairs, strict=True))),
        "priors": known[known[PAIR].isin(data.variables).all(axis="columns")],
    }


def _samples(series: Series) -> pd.DataFrame:
    """Any steady states come last, without a time."""
    parts = []
    for part in (series, series.steady):
        if part is not None:
            keys = part.samples.assign(**part.samples.filter(PERTURBATIONS).map("+".join))
            parts.append(keys.drop(columns=series.variables, errors="ignore").join(part.levels))
    return pd.concat(parts, ignore_index=True)


def _rates(series: Series, question: Question, default_rates: RateKind) -> pd.DataFrame:
    if series.samples.empty:
        return pd.DataFrame(columns=question.targets, dtype=float)
    response = SeriesProblems(series, default_rates).response
    return pd.DataFrame({target: response(target) for target in question.targets})
