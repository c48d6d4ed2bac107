"""Small problems and data sets with known answers."""

from itertools import pairwise

import numpy as np
import pandas as pd

import tanglebank as tb
from tanglebank.methods import JointRegression, method_class
from tanglebank.problems.problem import Problem, Timing

ON_SURVEYS = [
    *("lasso", "elastic_net", "ard_sbr", "ggm", "bsa", "gp"),
    *("aracne", "mbn", "bge", "banjo", "forest"),
]
METHODS = [*ON_SURVEYS, "tesla", "ssm"]
# Less search than the defaults, which are timed in benchmarks/.
QUICK = {
    "gp": {"fan_in": 2},
    "mbn": {"fan_in": 2, "components": 3, "restarts": 3},
    "banjo": {"networks": 10, "restarts": 2, "sweeps": 200},
    "forest": {"trees": 60},
    "bsa": {"max_iterations": 300},
    "ssm": {"max_iterations": 150},
}
PLANTED = [("a", "c"), ("b", "c"), ("a", "d"), ("e", "b")]


def pose(response, candidates, forced=None, light=None):
    """The problem of one series, with the values as they are."""
    rows, count = candidates.shape
    times = np.arange(rows, dtype=float)
    light = times // 3 % 2 if light is None else light
    return Problem(
        "y",
        tuple(f"x{index:03}" for index in range(count)),
        response,
        candidates,
        np.empty((rows, 0)) if forced is None else forced,
        timing=Timing(np.zeros(rows, int), ("one",), times, light.astype(float), next_values=False),
    )


def fit(name, problem, seed=0, **options):
    method = method_class(name).parse({**QUICK.get(name, {}), **options}, name)
    method.check(problem)
    rng = np.random.default_rng(seed)
    if isinstance(method, JointRegression):
        return method.fit([problem], rng)[0]
    return method.fit(problem, rng)


def planted_table(rows=120):
    """Levels that follow PLANTED from one time to the next; b represses c."""
    rng = np.random.default_rng(3)
    levels = rng.normal(size=(rows, 5))
    for now, then in pairwise(levels):
        a, b, _, _, e = now
        then[1:4] = 0.3 * then[1:4] + [e, a - b, a]
    table = pd.DataFrame(levels, columns=list("abcde"))
    return table.assign(time=np.arange(rows), light=np.arange(rows) // 6 % 2)


def planted_survey(side=12):
    """Species a and b go together, and so do c and d; e is on its own."""
    rng = np.random.default_rng(4)
    a, b, c, d, e = rng.normal(size=(5, side**2))
    x, y = np.divmod(np.arange(side**2), side)
    columns = {"x": x, "y": y, "a": a, "b": a + 0.4 * b, "c": c, "d": 0.4 * d - c, "e": e}
    return tb.read_survey(pd.DataFrame(columns)), [("a", "b"), ("c", "d")]
