"""Whatever the names and numbers: written and read back, in any layout and order, they are kept."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.comparing import assert_same
from tanglebank import InputError
from tanglebank.data import read_data, read_edges

# The first letter keeps a name from being a heading with a role, and the number from repeating.
names = st.lists(st.text("aZü0 ,;.\"'*/<=-|", max_size=6), min_size=2, max_size=5).map(
    lambda middles: [f"g{middle}{number}" for number, middle in enumerate(middles)]
)
generators = st.integers(0, 2**32).map(np.random.default_rng)
dialects = st.fixed_dictionaries(
    {
        "sep": st.sampled_from(",;\t"),
        "decimal": st.sampled_from(".,"),
        "lineterminator": st.sampled_from(["\n", "\r\n"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig"]),
        "na_rep": st.sampled_from(["", "NA"]),
    }
)


@pytest.fixture(scope="module")
def shuffled_file(tmp_path_factory):
    def write(frame, rng, dialect, name="data.csv"):
        path = tmp_path_factory.getbasetemp() / name
        rows, columns = map(rng.permutation, frame.shape)
        frame.iloc[rows, columns].to_csv(path, index=False, **dialect)
        return path

    return write


@given(names, generators, dialects, st.sampled_from(["wide", "long", "matrix"]))
def test_a_series_survives_any_layout_and_order(shuffled_file, names, rng, dialect, layout):
    times = np.sort(rng.choice(200, 7, replace=False)) / 4
    keys = pd.DataFrame(
        [
            (series, time, replicate)
            for series in ("WT", "mut")
            for time in times
            for replicate in range(1, rng.integers(2, 5))
        ],
        columns=["series", "time", "replicate"],
    )
    levels = pd.DataFrame(rng.lognormal(0, 5, (len(keys), len(names))), columns=names)
    levels = levels.mask(rng.random(levels.shape) < 0.1)
    wide = keys.join(levels)
    headings = [f"{series}_{time}h_{replicate}" for series, time, replicate in keys.to_numpy()]
    laid_out = {
        "wide": wide,
        "long": wide.melt(list(keys)),
        "matrix": levels.set_axis(headings).T.reset_index(names="gene"),
    }
    series = read_data(shuffled_file(laid_out[layout], rng, dialect), {})
    assert_same(series, read_data(wide, {}))
    means = wide.groupby(["series", "time"])[sorted(names)].mean()
    np.testing.assert_allclose(series.levels, means, rtol=1e-12)


@given(names, generators, dialects, st.sampled_from(["one table", "wide", "long", "matrix"]))
def test_a_survey_survives_any_layout_and_order(shuffled_file, names, rng, dialect, layout):
    # So few places that some are sampled twice.
    sites = pd.DataFrame(rng.integers(0, 6, (20, 2)) * 1.5, columns=["x", "y"])
    sites["plot"] = [f"P{number}" for number in range(20)]
    cover = pd.DataFrame(rng.random((20, len(names))) * (rng.random((20, 1)) < 0.8), columns=names)
    wide = cover.assign(plot=sites["plot"])
    laid_out = {
        "one table": sites.join(cover),
        "wide": wide,
        "long": wide.melt("plot", var_name="species").query("value > 0"),
        "matrix": wide.set_index("plot").T.reset_index(names="species"),
    }
    path = shuffled_file(laid_out[layout], rng, dialect)
    tables = [] if layout == "one table" else [shuffled_file(sites, rng, dialect, "sites.csv")]
    survey = read_data(path, {"sites": tables})
    assert_same(survey, read_data(sites.join(cover), {}))
    rows = survey.sites.join(survey.levels[names]).to_numpy().tolist()
    assert sorted(rows) == sorted(sites[["x", "y"]].join(cover).to_numpy().tolist())


@given(names, generators, dialects)
def test_edges_survive_any_order(shuffled_file, names, rng, dialect):
    pairs = rng.choice(names, (6, 2)).tolist()
    path = shuffled_file(pd.DataFrame(pairs, columns=["regulator", "target"]), rng, dialect)
    assert list(map(tuple, read_edges(path).to_numpy())) == sorted(set(map(tuple, pairs)))


cells = st.sampled_from(
    ["", "time", "x", "y", "gene", "species", "plot", "count", "ZT4", "1", "2,5", "NA", '"', "#"]
)


@given(st.lists(st.lists(cells, max_size=5), max_size=6), st.sampled_from(["series", "survey"]))
def test_a_table_too_small_to_use_is_refused_and_never_crashes(tmp_path_factory, rows, kind):
    path = tmp_path_factory.getbasetemp() / "scraps.csv"
    path.write_text("\n".join(map(";".join, rows)))
    with pytest.raises(InputError, match=r"scraps\.csv"):
        read_data(path, {"kind": kind})
