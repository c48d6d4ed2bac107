import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from linear import linked_table
from tanglebank.checks.surrogates import surrogate_of
from tanglebank.data.parts import measurements, own_perturbations


def scrambled(data):
    return surrogate_of(data, np.random.default_rng(0))


def several(data):
    """The levels of five surrogates, one below the other, since one alone is noisy."""
    parts = (surrogate_of(data, rng) for rng in np.random.default_rng(0).spawn(5))
    return pd.concat(map(levels_of, parts), ignore_index=True)


def levels_of(data):
    return (getattr(data, "steady", None) or data).levels


def likeness(frame, first, second, given):
    """The partial correlation."""
    precision = np.linalg.inv(frame[[first, second]].join(given).cov())
    return -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])


@pytest.mark.parametrize(
    "read",
    [
        lambda table: tb.read_series(table, inputs=["heat"]),
        lambda table: tb.read_series(table.assign(series=0, time=table.index), inputs=["heat"]),
        lambda table: tb.read_series(table.assign(time="steady"), inputs=["heat"]),
        lambda table: tb.read_survey(
            table.rename(columns={"series": "x", "time": "y"}), environment=["heat"]
        ),
        lambda table: tb.read_survey(
            table.drop(columns=["series", "time"]), environment=["heat"], coordinates="none"
        ),
    ],
)
def test_the_response_to_the_environment_stays_and_the_link_goes(read):
    data = read(linked_table("series", 1.5, rows=600))
    real, fake = levels_of(data), several(data)
    np.testing.assert_array_equal(np.sort(fake, axis=0)[::5], np.sort(real, axis=0))
    np.testing.assert_allclose(fake.corr()["heat"], real.corr()["heat"], atol=0.07)
    assert likeness(real, "a", "b", real["heat"]) > 0.8
    assert abs(likeness(fake, "a", "b", fake["heat"])) < 0.15


def test_a_rhythm_and_a_trend_stay_in_their_phase():
    time, noise = np.arange(200.0), np.random.default_rng(1).normal(0, 0.5, 200)
    courses = pd.DataFrame({"wave": np.sin(time / 2), "rise": time / 80})
    series = tb.read_series((courses.add(noise, axis=0) + 5).assign(time=time))
    fake, courses = several(series), pd.concat([courses] * 5, ignore_index=True)
    assert (fake.corrwith(courses) > series.levels.corrwith(courses[:200]) - 0.05).all()
    assert abs(likeness(fake, "wave", "rise", courses.add_suffix("!"))) < 0.2


def test_presences_keep_the_strength_of_their_response_and_their_patches():
    rng, (x, y) = np.random.default_rng(1), np.divmod(np.arange(900), 30)
    heat = rng.normal(size=900)
    present = {
        "hump": heat**2 + rng.normal(0, 0.4, 900) < 0.6,
        "patchy": np.sin(x / 1.5) * np.sin(y / 1.5) > 0,
    }
    table = pd.DataFrame(present).astype(int).assign(x=x, y=y, heat=heat)
    fake = scrambled(tb.read_survey(table, environment=["heat"])).observed
    assert (
        fake["hump"].corr(pd.Series(np.abs(heat)))
        < table["hump"].corr(pd.Series(np.abs(heat))) + 0.08
    )
    assert fake["patchy"].autocorr() > 0.25
    assert abs(fake["patchy"].corr(table["patchy"])) < 0.3


def test_gaps_replicates_and_a_genes_own_knockout_stay_as_they_are():
    table = linked_table("series", 1).eval("time = time // 2")
    table["knockout"] = np.where(table["series"] == 3, "a", "")
    table.loc[table["series"] == 3, "a"], table.loc[::7, "b"] = 0, np.nan
    series = tb.read_series(table, replicates="mean")
    (rows, real), (_, fake) = measurements(series), measurements(surrogate := scrambled(series))
    assert fake.isna().equals(real.isna())
    assert (fake["a"][own_perturbations(series, ["a"])[rows, 0]] == 0).all()
    np.testing.assert_allclose(surrogate.levels, fake.groupby(rows).mean())
    assert (fake["c"] != real["c"]).mean() > 0.9
