"""Small data sets with a plain answer: B drives A, and C holds it back."""

import numpy as np
import pandas as pd

TRUTH = pd.DataFrame({"regulator": ["B", "C"], "target": ["A", "A"]})


def series_table(seed=0, series=3, times=12):
    rng = np.random.default_rng(seed)
    tables = []
    for label in range(series):
        table = pd.DataFrame(rng.gamma(4, size=(times, 4)), columns=list("ABCD"))
        for step in range(1, times):
            last = table.iloc[step - 1]
            table.loc[step, "A"] = 0.5 * last.A + last.B - last.C + 0.2 * rng.standard_normal()
        tables.append(table.assign(series=f"s{label}", time=2.0 * np.arange(times)))
    return pd.concat(tables, ignore_index=True)


def survey_table(seed=0, side=7):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame([(x, y) for x in range(side) for y in range(side)], columns=["x", "y"])
    table[["B", "C", "D"]] = rng.gamma(4, size=(len(table), 3))
    return table.assign(A=10 + table.B - table.C + 0.3 * rng.standard_normal(len(table)))


def patchy_survey_table():
    """B's effect on A changes sign in a fine pattern, which short chains cannot settle."""
    table = survey_table(seed=1, side=10)
    return table.assign(A=table.A.where(table.x * table.y % 3 == 0, table.A - 2 * table.B + 8))
