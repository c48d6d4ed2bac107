"""The Elastic Net (thesis 2.4): the Lasso with a ridge penalty, which keeps correlated parents."""

from typing import Annotated

import numpy as np
from pydantic import Field

from tanglebank.fit import Fit
from tanglebank.methods.lasso import Lasso
from tanglebank.problems import Problem


class ElasticNet(Lasso):
    name = "elastic_net"

    l1_ratio: Annotated[float, Field(ge=0.01, le=1)] = 0.5

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        return self._fit(problem, rng, self.l1_ratio)
