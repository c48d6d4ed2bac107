"""Steady states, perturbations, shared controls, counts and reference genes."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from data.comparing import assert_noted, assert_same, refused
from tanglebank import read_series
from tanglebank.data import read_data

GENES = ["GI", "LHY", "Müller"]


@pytest.fixture
def steady():
    levels = np.random.default_rng(5).uniform(1, 9, (6, 3)).round(2)
    return pd.DataFrame(levels, columns=GENES).assign(
        time="steady",
        knockout=["", "", "GI", "", "", "GI"],
        knockdown=["", "", "", "LHY", "", "LHY"],
        overexpression=["", "", "", "", "GI+LHY", ""],
    )


def rows_of(states):
    return sorted(states.samples.join(states.levels).itertuples(index=False))


def test_steady_states_stand_beside_a_series_and_are_never_averaged(course, steady, save):
    table = pd.concat([steady[:3], course.assign(series="a"), steady[3:]], ignore_index=True)
    series = read_data(save(table), {})
    assert_same(series, read_series(course.assign(series="a", knockdown="", overexpression="")))
    assert len(series.steady.samples) == 6
    assert ("", (), (), ("GI", "LHY"), *steady[GENES].iloc[4]) in rows_of(series.steady)
    assert_noted(series, "6 steady states")
    assert_frame_equal(read_series(table[::-1]).steady.levels, series.steady.levels)


def test_steady_states_alone_in_any_layout(steady, save):
    expected = read_series(steady)
    assert (len(expected.samples), expected.targets) == (0, GENES)
    named = steady.assign(sample=list("abcdef"))
    sheet, about = named.drop(columns=GENES), list(named.columns.difference(GENES))
    for table, settings in [
        (named.melt(about).sample(frac=1, random_state=0), {}),
        (named.set_index("sample")[GENES].T.reset_index(names="gene"), {"samples": sheet}),
        (named.set_index("sample").T.reset_index(names="gene"), {}),
    ]:
        assert rows_of(read_data(save(table), settings).steady) == rows_of(expected.steady)


def test_a_gene_that_varies_only_at_steady_state_is_a_target(course, steady):
    series = read_series(pd.concat([course.assign(GI=1), steady]))
    assert "GI" in series.targets
    assert series.without_steady_states().set_aside == {"GI": "it varies only at steady state"}


def test_too_few_samples_of_any_kind(course, steady):
    with refused("too thin", "2 steady states", "2 steps"):
        read_series(pd.concat([course[:3], steady[:2]]))


def test_perturbations_that_contradict_each_other(steady):
    with refused("row 6", "'GI'", "'knockout' and 'overexpression'"):
        read_series(steady.assign(overexpression=[""] * 5 + ["GI"]))


def test_a_perturbed_gene_that_was_not_measured(steady):
    series = read_series(steady.replace({"knockout": {"GI": "ZTL"}}))
    assert series.unmeasured == ["ZTL"]
    assert_noted(series, "not measured", "'ZTL'")
    widened = series.with_unmeasured()
    assert (widened.regulators, widened.targets) == ([*GENES, "ZTL"], GENES)
    assert widened.steady.levels["ZTL"].isna().all()


@pytest.mark.parametrize("slip", ["LYH", "lhy", "lhy-21", "LHY;GI", "yes", "1", "GI+"])
def test_a_slip_does_not_pass_for_an_unmeasured_gene(steady, slip):
    with refused("row 3", "'knockout'", "Known: 'GI', 'LHY'"):
        read_series(steady.replace({"knockout": {"GI": slip}}))


def test_an_unmeasured_gene_with_a_name_like_a_measured_one(steady):
    table = steady.replace({"knockout": {"GI": "LHY2"}})
    assert read_series(table, unmeasured="LHY2").unmeasured == ["LHY2"]


def treated(course, *labels):
    """Each without a time 0."""
    return [course[1:].assign(series=label, GI=course["GI"] + len(label)) for label in labels]


@pytest.mark.parametrize("label", ["untreated", "", "heat+salted"])
def test_a_control_at_time_0_starts_every_series(course, save, label):
    later = treated(course, "heat", "salted")
    series = read_series(save(pd.concat([course[:1].assign(series=label), *later])))
    starts = [course[:1].assign(series=each) for each in ("heat", "salted")]
    assert_same(series, read_series(pd.concat([*starts, *later])))
    assert series.shared_start == ("heat", "salted")


def test_a_shared_control_in_the_headings(course):
    headings = ["0h", *(f"{label}_{time}h" for label in ("heat", "cold") for time in (1, 2, 4))]
    series = read_series(course[GENES].set_axis(headings).T)
    assert series.samples["time"].tolist() == [0, 1, 2, 4] * 2
    assert series.levels["GI"].tolist() == course["GI"][[0, 4, 5, 6, 0, 1, 2, 3]].tolist()


def test_each_series_starts_from_its_own_control(course):
    controls = course[:2].assign(time=0, series=["WT_mock", "mut_mock"])
    table = pd.concat([controls, *treated(course, "WT_heat", "mut_heat")])
    series = read_series(table)
    assert series.levels["GI"][[0, 7]].tolist() == course["GI"][:2].tolist()
    mutant = pd.concat([course[:1].assign(series="c"), *treated(course, "heat", "mut")])
    mutant["knockout"] = np.where(mutant["series"] == "mut", "LHY", "")
    assert read_series(mutant).shared_start == ("heat",)
    with refused("'heat'", "'a', 'b'", "`control`"):
        read_series(pd.concat([controls.assign(series=["a", "b"]), *treated(course, "heat")]))


def test_a_series_that_was_cut_short_is_no_control(course):
    table = pd.concat(
        [course.assign(series="Ann"), course[:1].assign(series="Bob"), *treated(course, "Cy")]
    )
    series = read_series(table)
    assert (series.shared_start, len(series.samples)) == ((), 14)
    assert_noted(series, "'Bob'", "'Cy'", "`control`")


def test_a_control_with_a_course_of_its_own_is_shared_if_named(course):
    table = pd.concat([course.assign(series="mock"), *treated(course, "heat")])
    assert read_series(table).shared_start == ()
    series = read_series(table, control="mock")
    assert (series.shared_start, len(series.samples)) == (("heat",), 14)


def test_single_replicates_are_kept(course):
    table = pd.concat([course, course[:2] * [1, 2, 2, 2]]).sort_values("time")
    replicates = read_series(table).replicates
    assert replicates.row.tolist() == [0, 0, 1, 1, 2, 3, 4, 5, 6]
    assert replicates.levels["LHY"][:2].tolist() == [course["LHY"][0], 2 * course["LHY"][0]]
    assert read_series(course).replicates is None


@pytest.fixture
def counts():
    """Thirty genes that do not change and one that rises, at depths from 1 to 32."""
    depth = 2 ** np.array([3, 0, 5, 1, 4, 2])
    table = pd.DataFrame(np.outer(depth, np.arange(10, 40))).add_prefix("flat")
    return table.assign(time=range(6), rising=depth * 1000 * np.arange(1, 7)), depth


def test_counts_are_divided_by_their_depth(counts):
    table, depth = counts
    series = read_series(table, scale="counts")
    assert series.variables == ["rising"]
    np.testing.assert_allclose(series.replicates.depth, depth / 2**2.5)
    np.testing.assert_allclose(series.levels["rising"] * series.replicates.depth, table["rising"])
    states = read_series(table.assign(time="steady"), scale="counts").steady
    np.testing.assert_allclose(
        sorted(states.levels["rising"] * states.depth), sorted(table["rising"])
    )


def test_library_sizes_give_the_depth_of_a_few_genes(counts):
    table, depth = counts
    sheet = pd.DataFrame({"sample": list("abcdef"), "time": range(6), "reads": depth * 10**6})
    few = table[["rising", "flat0"]].set_axis(sheet["sample"]).T
    series = read_series(few, samples=sheet, scale="counts", reference="reads")
    np.testing.assert_allclose(series.levels["rising"], 1000 * 2**2.5 * np.arange(1, 7))


def test_counts_that_cannot_be(counts):
    table, _ = counts
    with refused("row 2", "'flat0' is -3", "`scale`"):
        read_series(table.assign(flat0=[1, -3, 1, 1, 1, 1]), scale="counts")
    table.loc[2, table.columns != "time"] = 0
    with refused("row 3", "no reads"):
        read_series(table, scale="counts")


def test_a_reference_gene_takes_out_the_loading(course):
    loading = np.array([0.5, -1, 0, 2, 1, -0.5, 0.25])
    cycles = (course.add([0, 20, 20, 20])).assign(ACT=17, UBQ=19)
    loaded = cycles.drop(columns="time").add(loading, axis=0).assign(time=course["time"])
    series = read_series(loaded, scale="ct", reference="ACT,UBQ")
    np.testing.assert_allclose(series.levels, 2 ** -(course[GENES] + 2))
    assert series.set_aside == dict.fromkeys(["ACT", "UBQ"], "it is the reference")
    with refused("`reference`", "did you mean 'ACT'"):
        read_series(loaded, scale="ct", reference="ACT2")


def test_wells_share_their_samples_reference(course):
    wells = (course.add([0, 20, 20, 20])).assign(ACT=np.arange(15.0, 22), sample=list("abcdefg"))
    long = wells.melt(["sample", "time"], var_name="Target", value_name="Cq")
    twice = pd.concat([long, long[long["Target"] == "GI"]]).sort_values("time")
    series = read_series(twice, scale="ct", reference="ACT")
    assert_same(series, read_series(wells, scale="ct", reference="ACT"))
    assert series.replicates.levels["GI"].notna().sum() == 14


def test_published_experiments(published):
    ecoli = read_series(published / "genes/ecoli/series.tsv.gz")
    assert len(ecoli.variables) == 3959
    assert {"yeaR", "rep"} <= set(ecoli.targets)
    bacillus = read_series(published / "genes/bsubtilis/series.tsv.gz")
    assert (len(bacillus.given_order), bacillus.steady.levels.shape) == (23, (132, 4218))


def test_the_depth_of_published_counts_follows_their_totals(published):
    path = published / "as_saved/liver_diets/counts.csv.gz"
    with refused("scale='counts'"):
        read_series(path)
    replicates = read_series(path, scale="counts").replicates
    totals = replicates.levels.sum(axis=1) * replicates.depth
    assert np.corrcoef(totals, replicates.depth)[0, 1] > 0.9
