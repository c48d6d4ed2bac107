"""The plainest baseline: how alike two variables' ranks are over all the samples."""

import numpy as np
import pandas as pd

from tanglebank.data import Data, Series
from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.methods.method import DataSetMethod, fits_from
from tanglebank.problems import Question
from tanglebank.problems.problem import standardised

MAX_PAIRS = 30_000_000


class Correlation(DataSetMethod[Data]):
    """Spearman's correlation. A missing value takes the middle rank."""

    name = "correlation"
    uses_steady_states = True

    def check(self, data: Data, question: Question) -> None:
        if len(question.targets) * len(question.regulators) > MAX_PAIRS:
            raise InputError(
                f"correlation takes at most {MAX_PAIRS:,} pairs. Name fewer `regulators`."
            )

    def fit(self, data: Data, question: Question, rng: np.random.Generator) -> list[Fit]:
        steady = data.steady if isinstance(data, Series) else None
        ranks = pd.concat([data.levels, *([steady.levels] if steady else [])]).rank()
        ranks = (ranks - ranks.mean()).fillna(0)
        targets, regulators = (
            standardised(ranks[list(names)].to_numpy())
            for names in (question.targets, question.regulators)
        )
        correlations = targets.T @ regulators / len(ranks)
        return fits_from(np.abs(correlations), correlations, question)
