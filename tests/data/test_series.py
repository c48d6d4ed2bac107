"""The layouts of a time series, and what is made of its samples."""

import inspect
import pydoc

import numpy as np
import pandas as pd
import pytest

from data.comparing import assert_noted, assert_same, refused
from tanglebank import infer, read_series
from tanglebank.data import SeriesSettings, read_data
from tanglebank.problems import SeriesProblems

TIMES = [0, 4, 8, 12, 20]
GENES = ["A1", "B1", "C1"]


@pytest.fixture
def replicated():
    """Two replicates at each time."""
    levels = np.random.default_rng(3).uniform(1, 9, (10, 3)).round(2)
    keys = {"time": np.repeat(TIMES, 2), "replicate": [1, 2] * 5}
    return pd.DataFrame(keys).join(pd.DataFrame(levels, columns=GENES))


@pytest.fixture
def experiments(replicated):
    mutant = replicated.assign(series="mut", A1=replicated["A1"] * 2)
    return pd.concat([replicated.assign(series="WT"), mutant], ignore_index=True)


def labels(frame, pattern):
    rows = frame.to_dict("records")
    return [pattern.format(letter="ab"[row["replicate"] - 1], **row) for row in rows]


def matrix(frame, pattern, corner="gene"):
    return frame[GENES].set_axis(labels(frame, pattern)).T.reset_index(names=corner)


def test_replicates_are_averaged(replicated):
    series = read_series(replicated)
    assert series.samples["time"].tolist() == TIMES
    assert series.levels["B1"][1] == (replicated["B1"][2] + replicated["B1"][3]) / 2
    assert_noted(series, "2 replicates", "averaged")


@pytest.mark.parametrize(
    "names", [("gene", "value"), ("Target Name", "Expression"), ("ID_REF", "q")]
)
def test_long_is_the_same_as_wide(experiments, save, names):
    wide = experiments.assign(light=experiments["time"] < 12)
    long = wide.melt(
        ["series", "time", "replicate", "light"], var_name=names[0], value_name=names[1]
    )
    assert_same(read_data(save(long), {}), read_series(wide))
    assert_same(read_data(save(long.drop(columns="replicate")), {}), read_series(wide))


def test_long_asks_for_columns_that_it_cannot_tell(replicated):
    long = replicated.melt(["time", "replicate"], var_name="Gen", value_name="Wert")
    with refused("same series, time and replicate"):
        read_series(long.drop(columns="Gen"))
    with refused("'Gen'", "`variable`"):
        read_series(long)
    long["SD"] = long["Wert"] / 10
    with refused("'Wert', 'SD'", "`value`"):
        read_series(long, variable="Gen")
    assert_same(read_series(long, variable="Gen", value="Wert"), read_series(replicated))


@pytest.mark.parametrize(
    "pattern",
    [
        *["CT{time}", "ZT{time}", "{time}h", "{time}", "{time} min", "Day {time}", "ZT-{time}"],
        *["CT{time}.Rep{replicate}", "{time}-{replicate}", "ZT{time}_{replicate}"],
        *["T{time}{letter}", "{time}h_R{replicate}", "rep{replicate}_{time}hpi", "liver_{time}h"],
    ],
)
def test_genes_in_rows_with_times_in_the_header(replicated, save, pattern):
    assert_same(read_data(save(matrix(replicated, pattern)), {}), read_series(replicated))


def test_names_in_row_names_or_numbers(replicated, save):
    expected, named = read_series(replicated), matrix(replicated, "{time}").set_index("gene")
    assert_same(read_data(named, {}), expected)
    assert_same(read_data(save(named, index=True, index_label=False), {}), expected)
    numbered = named.set_axis([5187, 1407, 406]).reset_index(names="Entrez")
    assert read_series(save(numbered)).variables == ["1407", "406", "5187"]
    path = save(numbered.rename(columns={"Entrez": "Nummer"}))
    with refused("could be times", "layout="):
        read_series(path)
    assert read_series(path, layout="matrix").variables == ["1407", "406", "5187"]


def test_annotation_beside_a_matrix(replicated, save):
    table = matrix(replicated, "ZT{time}_{replicate}", "probe")
    table = table.assign(symbol=["Per", "Cry", "Day"], about=["14-3-3", "a, b", "c"], qvalue=0.01)
    with refused("column 'qvalue'", "`ignore`"):
        read_series(save(table))
    assert_same(read_series(save(table), ignore="qvalue"), read_series(replicated))
    assert read_series(table, ignore="qvalue", variable="symbol").variables == ["Cry", "Day", "Per"]


def test_series_in_the_labels_of_samples(experiments, save):
    pattern, expected = "{series}_ZT{time}_rep{replicate}", read_series(experiments)
    series = read_data(save(matrix(experiments, pattern)), {})
    assert_same(series, expected)
    assert_noted(series, "'mut_ZT20_rep2'", "time 20, replicate 2, series 'mut'")
    assert_same(
        read_data(experiments[GENES].assign(Sample=labels(experiments, pattern)), {}), expected
    )


def test_series_beside_or_above_a_matrix(experiments, save):
    expected = read_series(experiments)
    beside = experiments.set_index(["series", "replicate", "time"]).rename_axis(columns="gene")
    assert_same(read_data(save(beside.stack().unstack("time").reset_index()), {}), expected)
    above = experiments[["series", "time", "replicate", *GENES]].T
    assert_same(read_data(save(above, index=True, header=False), {}), expected)


def test_groups_over_repeated_times_are_not_averaged_unasked(experiments, save):
    path = save(",WT" + "," * 10 + "mut\n" + matrix(experiments, "{time}").to_csv(index=False))
    with refused("'WT', 'mut'", "`header`"):
        read_series(path)
    assert_noted(read_series(path, header=2), "4 replicates")


@pytest.mark.parametrize(
    "pattern", ["CT{time}.{replicate}", "X{time}.{replicate}", "{time}.{replicate}"]
)
def test_a_dot_that_could_number_replicates(replicated, pattern):
    table = matrix(replicated, pattern)
    with refused("after_dot="):
        read_series(table)
    assert_same(read_series(table, after_dot="replicate"), read_series(replicated))
    assert read_series(table, after_dot="decimals").samples["time"][2] == 4.1


def times_of(headings):
    table = pd.DataFrame([range(len(headings))], ["gene"], headings)
    return read_series(table).samples["time"].tolist()


@pytest.mark.parametrize(
    ("headings", "times"),
    [
        ("0 30min 1h 1.5h 2d", [0, 0.5, 1, 1.5, 48]),
        ("CT10 CT2 CT18 CT1 CT6", [1, 2, 6, 10, 18]),
        ("ZT-2 ZT0 ZT2 ZT4 ZT6", [-2, 0, 2, 4, 6]),
        ("-1 0 0,5 1,5 2", [-1, 0, 0.5, 1.5, 2]),
        ("0:00 0:30 1:00 1:45 25:00", [0, 0.5, 1, 1.75, 25]),
    ],
)
def test_times_are_numbers_in_order(headings, times):
    assert times_of(headings.split()) == times


@pytest.mark.parametrize(
    ("headings", "cause"),
    [
        ("0-2 2-4 4-6 6-8 8-10", "which number is the time"),
        ("1-0 1-4 1-8 2-0 2-4 2-8", "which number is the time"),
        ("X1 X2 X3 X4 X5", "only number the samples"),
        ("ZT0 ZT4 ZT8 CT0 CT4 CT8", "as ZT and as CT"),
        ("M1_0h M2_4h M3_8h M4_12h M5_16h", "a single time"),
        ("15 30 1h 2h 4h", "unit of '30'"),
        ("control 1h 2h 4h 8h", "column 'control'"),
        ("D1_ZT0 D1_ZT8 D2_ZT0 D2_ZT8 D3_ZT0", "no column holds times"),
    ],
)
def test_labels_that_could_mean_two_things_need_a_sample_sheet(headings, cause):
    with refused(cause, "`samples`"):
        times_of(headings.split())


def test_dates_and_times_of_day(course, save):
    dates = pd.Timestamp("2024-02-28 20:00") + pd.to_timedelta(course["time"], unit="h")
    dated = course.assign(time=dates)
    for source in (dated, save(dated), save(dated, "dated.xlsx")):
        assert_same(read_series(source), read_series(course))
    with refused("row 3", "next day"):
        read_series(course.assign(time=dates.dt.strftime("%H:%M")))
    with refused("row 1", "'28/02/2024' is not a time"):
        read_series(course.assign(time=dates.dt.strftime("%d/%m/%Y")))


def test_a_spreadsheets_date_serials_are_dates_unless_they_have_a_unit(course, save):
    serials = course.assign(time=45350 + (20 + course["time"]) / 24)
    for source in (serials, save(serials), save(serials.set_index("time").T.reset_index())):
        series = read_series(source)
        assert_same(series, read_series(course))
        assert any("2024-02-28 20:00" in note for note in series.notes)
    seconds = read_series(serials.rename(columns={"time": "time (s)"}))
    assert seconds.samples["time"].tolist() == serials["time"].tolist()


def test_dated_rates_that_start_later_stay_with_their_samples(course):
    dated = course.assign(time=pd.Timestamp("2024-02-28") + pd.to_timedelta(course["time"], "h"))
    rates = read_series(dated, rates=dated.iloc[1:]).rates
    assert rates.equals(read_series(course, rates=course.iloc[1:]).rates)
    assert rates.iloc[0].isna().all()


@pytest.fixture
def sheet(experiments):
    names = labels(experiments, "GSM{replicate}{time}{series}")
    return experiments[["series", "time", "replicate"]].assign(library=names).iloc[::-1]


def test_a_sample_sheet_describes_any_layout(experiments, sheet, save):
    expected, samples = read_series(experiments), str(save(sheet, "sheet.csv"))
    wide = experiments[GENES].assign(sample=sheet["library"])
    for table in (wide.set_index("sample").T.reset_index(names=""), wide, wide.melt("sample")):
        assert_same(read_data(save(table), {"samples": samples}), expected)


def test_a_sample_sheet_gives_light_and_inputs(experiments, sheet):
    table = experiments[GENES].set_axis(sheet["library"].sort_index()).T
    sheet = sheet.assign(Light=np.where(sheet["time"] < 12, "L", "D"), heat=sheet["time"] / 2)
    series = read_series(table, samples=sheet, inputs="heat")
    assert series.samples["light"].tolist()[:5] == [1, 1, 1, 0, 0]
    assert series.levels["heat"].tolist()[:5] == [0, 2, 4, 6, 10]
    assert series.targets == GENES


def test_a_sample_sheet_may_choose_samples_but_not_misspell_them(experiments, sheet):
    table = experiments[GENES].set_axis(sheet["library"].sort_index()).T
    chosen = read_series(table, samples=sheet[sheet["series"] == "WT"])
    assert set(chosen.samples["series"]) == {"WT"}
    assert_noted(chosen, "not used", "not in the sample sheet", "'GSM10mut'")
    with refused("'GSM14WT'", "did you mean 'GSM14Wt'"):
        read_series(table, samples=sheet.replace("GSM14WT", "GSM14Wt"))


@pytest.mark.parametrize("heading", ["Time", "Zeit", "t", ""])
def test_a_label_repeated_once_per_trace(replicated, save, heading):
    traces = replicated.pivot(index="time", columns="replicate").droplevel(1, axis="columns")
    traces = traces.reset_index(names=heading)
    assert_same(read_data(save(traces), {}), read_series(replicated))
    assert_same(read_data(save(traces.T, index=True, header=False), {}), read_series(replicated))
    apart = read_series(save(traces), replicates="traces")
    assert_same(apart, read_series(replicated, replicates="traces"))
    assert apart.levels["A1"].tolist()[5:] == replicated["A1"].tolist()[1::2]


def test_a_gene_twice_among_unique_names_is_refused(replicated, save):
    table = matrix(replicated, "{time}h")
    path = save(pd.concat([table, table.iloc[[1]]]))
    with refused("line 5", "'B1' is also on line 3", "repeats="):
        read_series(path)
    assert read_series(path, repeats="replicates").variables == GENES
    with refused("columns 3 and 5", "'B1'"):
        read_series(save(replicated[["time", *GENES, "B1"]]))


def test_row_numbers_are_not_taken_for_times(course, save):
    with refused("`time`"):
        read_series(save(course.drop(columns="time"), index=True))
    path = save(course.rename(columns={"time": "Zeit"}).iloc[:, ::-1], index=True)
    assert_same(read_series(path, time="zeit"), read_series(course))


def test_experiments_are_never_averaged_unasked(experiments):
    expected, table = read_series(experiments), experiments.drop(columns="replicate")
    assert_same(read_series(table.rename(columns={"series": "Genotype"})), expected)
    table = table.rename(columns={"series": "line"})
    with refused("column 'line'", "'WT', 'mut'", "`series`"):
        read_series(table)
    assert_same(read_series(table, series="line"), expected)
    assert_noted(read_series(table, ignore="line", replicates="mean"), "4 replicates")
    with refused("row 11", "row 1 has the same"):
        read_series(experiments.drop(columns="series"))


def test_a_slip_of_spelling_does_not_split_a_series_or_a_gene(experiments):
    with refused("row 4", "'wt' is nearly 'WT'"):
        read_series(
            experiments.assign(series=experiments["series"].mask(experiments.index == 3, "wt"))
        )
    long = experiments.melt(["series", "time", "replicate"])
    assert "a1" in read_series(long.replace("B1", "a1")).variables
    with refused("row 4", "'wt' is nearly 'WT'"):
        read_series(long.assign(series=long["series"].mask(long.index == 3, "wt")))
    long.loc[3, "variable"] = "a1"
    with refused("row 4", "'a1' is nearly 'A1'"):
        read_series(long)


def test_uneven_replicates_lengths_and_steps():
    table = pd.DataFrame(
        {
            "series": list("aaaaaaaabbbb"),
            "time": [0, 0, 0, 1, 1, 1, 5, 5, 6, 7, 9, 13],
            "A": [1, 2, 3, 4, 5, 6, 6, 8, 100, 101, 105, 101],
        }
    )
    rates = SeriesProblems(read_series(table), "forward").response("A")
    np.testing.assert_array_equal(rates, [3, 0.5, np.nan, 1, 2, -1, np.nan])


def test_uninformative_variables_are_set_aside(course):
    series = read_series(course.assign(flat=2, off=0, few=[1, 2, 3, *[np.nan] * 4]))
    assert series.variables == ["GI", "LHY", "Müller"]
    assert series.set_aside == {
        "flat": "it is constant",
        "off": "it is constant",
        "few": "it has fewer than 4 values",
    }


def test_missing_cells(replicated):
    replicated.loc[[0, 4, 5], "A1"] = np.nan
    longer = pd.concat([replicated, replicated.assign(time=replicated["time"] + 24)])
    series = read_series(longer)
    assert series.levels["A1"][0] == replicated["A1"][1]
    assert np.isnan(series.levels["A1"][2])
    assert_noted(series, "lacks 6 values")
    assert infer(series, "hbr").edges["score"].between(0, 1).all()


def test_scales(course):
    logs = course.assign(GI=[0, 1, 2, 3, -1, 5, 6], heat=course["time"] * 20)
    assert_noted(read_series(logs), "assumed to be linear", "scale=")
    doubled, halved = (read_series(logs, scale=each, inputs="heat") for each in ("log2", "ct"))
    assert doubled.levels["GI"].tolist() == [1, 2, 4, 8, 0.5, 32, 64]
    assert halved.levels["GI"].tolist()[:5] == [1, 0.5, 0.25, 0.125, 2]
    assert halved.levels["heat"].tolist() == logs["heat"].tolist()
    assert_noted(halved, "Ct values")
    with refused("row 5", "'heat' is 240", "`scale`"):
        read_series(logs, scale="log2")
    with refused("'Cq'", "scale='ct'"):
        read_series(course.melt("time", value_name="Cq"))


def test_knockouts(experiments):
    table = experiments.assign(knockout=experiments["series"].replace("mut", "B1 + A1"))
    assert read_series(table).samples["knockout"].tolist() == [()] * 5 + [("A1", "B1")] * 5
    with refused("'b1' (did you mean 'B1'?)", "Known: 'A1', 'B1', 'C1'"):
        read_series(table.replace("B1 + A1", "A1+b1"))
    with refused("row 11", "another 'knockout'"):
        read_series(table.drop(columns=["series", "replicate"]))


def test_measured_rates_are_matched_by_series_and_time(course, save):
    rates = pd.DataFrame({"time": course["time"], "GI": course["time"] * 2}).iloc[:0:-1]
    series = read_series(course, rates=save(rates))
    np.testing.assert_array_equal(series.rates["GI"], [np.nan, 3, 8, 16, 24, 36, 48])
    assert series.targets == ["GI"]
    with refused("row 1", "time 25"):
        read_series(course, rates=rates.replace({"time": {24: 25}}))
    with refused("neither a file", "'forward'"):
        read_series(course, rates="forwards")


def test_three_time_points_are_too_thin(replicated):
    with refused("too thin", "3 time points", "needs 5"):
        read_series(replicated.head(6))
    with refused("too thin", "5 series make 0 steps", "`series`"):
        read_series(replicated.assign(condition=labels(replicated, "after {time}")))


def test_genes_named_like_columns_with_a_role(course):
    names = {"GI": "TRAP", "LHY": "T", "Müller": "ct"}
    assert read_series(course.rename(columns=names)).variables == ["T", "TRAP", "ct"]
    rows = course.set_index("time").set_axis(["Rep", "Day", "ID"], axis="columns").T
    assert read_series(rows).variables == ["Day", "ID", "Rep"]


def test_headings_that_number_replicates_or_hold_a_spread(replicated):
    expected, traces = read_series(replicated), replicated.pivot(index="time", columns="replicate")
    traces.columns = [f"{gene}_rep{number}" for gene, number in traces.columns]
    assert_same(read_series(traces), expected)
    assert_same(read_series(replicated.assign(A1_sd=replicated["B1"])), expected)


def test_times_that_may_pass_midnight_are_pointed_out(course):
    assert_noted(read_series(course.assign(time=[18, 22, 2, 6, 10, 12, 14])), "from 18 round to 14")
    assert not any("round to" in note for note in read_series(course).notes)


def test_help_shows_each_setting_with_its_meaning():
    parameters = inspect.signature(read_series).parameters
    assert list(parameters) == ["source", *SeriesSettings.model_fields]
    assert parameters["encoding"].default == "utf-8"
    assert all(field.description for field in SeriesSettings.model_fields.values())
    assert "time: The column of times." in pydoc.render_doc(read_series)
