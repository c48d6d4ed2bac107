"""Series that were once misread, and others of their kinds. The files in faults/ are invented."""

import datetime as dt
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from data.comparing import assert_noted, assert_same, refused
from tanglebank import read_series
from tanglebank.data import read_data

FAULTS = Path(__file__).parent / "faults"
GENES = ["abaK", "belM", "corT"]


def read(name, samples=None, **settings):
    return read_data(FAULTS / name, settings | {"samples": samples and FAULTS / samples})


def times(series):
    return series.samples["time"].tolist()


def test_a_gene_named_light():
    series = read("gene_named_light.csv")
    assert series.targets == ["B", "C", "D", "LIGHT"]
    assert "light" not in series.samples


@pytest.mark.parametrize("name", ["TIME", "LIGHT", "yeaR", "rep", "cycle", "Day", "strain", "well"])
@pytest.mark.parametrize("layout", ["wide", "matrix", "long"])
def test_a_role_needs_values_that_fit_it(course, save, name, layout):
    wide = course.rename(columns={"time": "hours", "GI": name})
    table = {
        "wide": wide,
        "matrix": wide.set_index("hours").T.add_prefix("ZT").reset_index(names="gene"),
        "long": wide.melt("hours"),
    }[layout]
    series = read_data(save(table), {})
    assert times(series) == course["time"].tolist()
    assert series.levels[name].tolist() == course["GI"].tolist()


@pytest.mark.parametrize("name", ["yeaR", "rep", "LIGHT", "TIME"])
def test_a_genes_counts_are_no_labels(course, name):
    counts = [310, 42, 977, 150, 68, 502, 233]
    series = read_series(course.rename(columns={"time": "hours"}).assign(**{name: counts}))
    assert series.levels[name].tolist() == counts


def test_a_doubtful_role_is_asked_about(course):
    lit = course.rename(columns={"GI": "light"})
    with refused("inputs='light'", "keep='light'"):
        read_series(lit)
    assert read_series(lit, inputs="light").samples["light"].tolist() == course["GI"].tolist()
    assert "light" in read_series(lit, keep="light").targets
    both = course.rename(columns={"time": "hours", "GI": "Time"})
    with refused("'Time', 'hours'", "keep='Time'"):
        read_series(both)
    assert read_series(both, keep="Time").levels["Time"].tolist() == course["GI"].tolist()


def test_a_gene_never_becomes_the_time():
    table = pd.read_csv(FAULTS / "no_time_column.tsv", sep="\t")
    for source in (FAULTS / "no_time_column.tsv", table.sort_values("abaK"), table.round()):
        with refused("no column holds times"):
            read_series(source)


def test_a_plate_readers_cycles_and_temperature(save):
    turned = pd.read_csv(FAULTS / "plate_cycles.csv", header=None).T
    for series in (read("plate_cycles.csv"), read_data(save(turned, header=False), {})):
        assert times(series) == [0, 600, 1200, 1800, 3600, 7200]
        assert series.variables == ["A1", "A2", "A3"]
        assert_noted(series, "not used", "'Temp. [°C]'")
    assert read("plate_cycles.csv", inputs="Temp. [°C]").inputs == ("Temp. [°C]",)


def test_times_under_an_identifiers_heading():
    series = read("id_holds_times.csv")
    assert (times(series), series.variables) == ([1, 3, 5, 7, 9, 11], GENES)
    assert series.levels["abaK"][0] == (4.63 + 4.62) / 2


def test_a_read_counters_summary_rows(save):
    long = pd.read_csv(FAULTS / "counter_summary_rows.tsv", sep="\t").melt("gene", var_name="time")
    for series in (read("counter_summary_rows.tsv"), read_series(save(long))):
        assert series.variables == GENES
        assert_noted(series, "'__no_feature'", "'N_unmapped'", "reads of no gene")


def test_every_column_is_accounted_for(course):
    table = course.assign(rep=1, sample=list("abcdefg"), who="Ann", LHY_sd=0.1, RIN=9)
    notes = " ".join(read_series(table, ignore="RIN").notes)
    assert "'time' as the times; 'GI', 'LHY', 'Müller' as variables; 'rep' as the repl" in notes
    assert (
        "not used: 'sample' (labels); 'who' (text); 'LHY_sd' (the spread of another); "
        "'RIN' (named in `ignore`)."
    ) in notes


def test_stacked_runs_are_not_averaged_unasked(save):
    table = pd.read_csv(FAULTS / "stacked_runs.tsv", sep="\t")
    with refused("line 10", "3 runs", "replicates='traces'"):
        read("stacked_runs.tsv")
    for other in (table.melt("Time"), table[::-1]):
        with refused("3 runs"):
            read_series(other)
    series = read("stacked_runs.tsv", replicates="traces")
    assert series.samples["series"].tolist() == [*"111111222222333333"]
    assert series.levels.equals(table[GENES])
    assert len(read("stacked_runs.tsv", replicates="mean").samples) == 6
    # A run keeps its own rows where the one above it is shorter.
    assert read_series(table.drop(5), replicates="traces").levels["abaK"][10] == table["abaK"][11]


def test_stacked_runs_whose_times_are_as_measured(course):
    runs = pd.concat([course, course.assign(time=course["time"] + 0.1)])
    with refused("row 8", "2 runs"):
        read_series(runs)
    assert read_series(runs, replicates="traces").given_order == ("1", "2")
    with refused("row 8", "2 runs"):
        read_series(runs[:-2])
    assert_same(read_series(course.iloc[[0, 1, 2, 4, 5, 6, 3]]), read_series(course))


def test_repeated_names_in_other_units(course):
    table = pd.concat([course, 30 * course.drop(columns="time")], axis="columns")
    with refused("'GI'", "different measurements", "repeats='replicates'"):
        read_series(table)
    assert len(read_series(table, repeats="replicates").variables) == 3


def test_row_numbers_and_a_total_among_the_genes(course):
    assert_same(read_series(course.assign(No=range(1, 8))), read_series(course))
    in_rows = course.assign(Total=9.5).set_index("time").T[::-1]
    assert_same(read_series(in_rows), read_series(course))


def test_a_column_of_numbers_that_tells_runs_apart(course):
    doses = pd.concat([course.assign(dose=0), (course * [1, 2, 2, 2]).assign(dose=10)])
    with refused("'dose'", "`series`"):
        read_series(doses.sort_values("time"))
    assert read_series(doses, series="dose", inputs="dose").given_order == ("0", "10")


def test_channels_are_not_averaged(save):
    with refused("line 10", "'Density', 'Glow'"):
        read("plate_channels.csv")
    lines = (FAULTS / "plate_channels.csv").read_text("utf-8").splitlines()
    for between in ([""], ["Glow"]):
        with refused("'A1' is also on line 2", "another block"):
            read_series(save("\n".join([lines[2], *lines[4:7], *between, *lines[12:]])))


@pytest.mark.parametrize(("code", "least"), [(-1, 20), (0, 20), (-99, 20), (-1, 5)])
def test_a_ct_that_stands_for_none(course, code, least):
    cycles = course.add([0, least, least, least])
    coded, blank = (cycles.assign(GI=[cell, *cycles["GI"][1:]]) for cell in (code, np.nan))
    series = read_series(coded, scale="ct")
    assert_same(series, read_series(blank, scale="ct"))
    assert_noted(series, "0 or less", "'GI'")


def test_durations_are_hours(course, save):
    hours = [0, 1.5, 6, 12, 24, 30, 49]
    elapsed = course.assign(time=pd.to_timedelta(hours, unit="h"))
    in_rows = elapsed.set_index("time").T
    for source in (elapsed, save(elapsed), elapsed.set_index("time").rename_axis(None), in_rows):
        assert_same(read_data(source, {}), read_series(course.assign(time=hours)))


@pytest.mark.parametrize("form", ["[h]:mm:ss", "h:mm"])
def test_a_workbooks_elapsed_times(course, tmp_path, form):
    book, hours = Workbook(), [0, 1.5, 6, 12, 24, 30, 49]
    book.active.append(["time", "GI"])
    for line, (hour, level) in enumerate(zip(hours, course["GI"], strict=True), 2):
        book.active.append([dt.timedelta(hours=hour), level])
        book.active.cell(line, 1).number_format = form
    book.save(tmp_path / "elapsed.xlsx")
    assert times(read_series(tmp_path / "elapsed.xlsx")) == hours


def test_compact_dates(course):
    assert times(read("compact_dates.csv")) == list(range(0, 12 * 24, 24))
    with refused("'2024-03-01'", "31012024"):
        read_series(course.assign(time=31012024 + np.arange(7)).rename(columns={"time": "date"}))


@pytest.mark.parametrize(
    ("columns", "step"),
    [
        ({"Year": "%Y", "Month": "%m"}, "MS"),
        ({"month": "%b", "yr": "%Y"}, "MS"),
        ({"time": "%Y-%m"}, "MS"),
        ({"date": "%Y%m"}, "MS"),
        ({"Year": "%Y", "Month": "%B", "Day": "%d"}, "24h"),
        ({"year": "%Y", "month": "%m", "day": "%d", "hour": "%H"}, "9h"),
        ({"Year": "%Y", "DOY": "%j"}, "24h"),
        ({"Date": "%Y-%m-%d", "Time": "%H:%M"}, "9h"),
        ({"stamp": "%Y%m%d%H%M"}, "9h"),
    ],
)
def test_a_date_in_parts_is_one_time_axis(course, save, columns, step):
    dates = pd.date_range("2023-12-30", periods=7, freq=step)
    parts = pd.DataFrame({name: dates.strftime(form) for name, form in columns.items()})
    series = read_data(save(parts.join(course.drop(columns="time"))), {})
    step = 1 if step == "MS" else int(step[:-1])
    assert_same(series, read_series(course.assign(time=step * np.arange(7.0))))


def test_dates_in_another_order_are_refused_by_name(course):
    dates = pd.date_range("2024-01-30", periods=7).strftime("%d/%m/%Y")
    with refused("column 'date'", "'30/01/2024' is not a time"):
        read_data(course.drop(columns="time").assign(date=dates), {})
    assert_same(read_series(course.assign(date=dates)), read_series(course))


def test_a_knockout_that_was_merged_before_it_was_saved_as_text(course):
    with refused("row 2", "only at the series' first time"):
        read_series(course.assign(knockout=["GI", *[""] * 6]))


@pytest.mark.parametrize(
    ("shift", "words"), [(-5, "scale='log2'"), (20, "scale='ct'"), (100, "assumed to be linear")]
)
def test_the_likely_scale_is_named(course, shift, words):
    assert_noted(read_series(course.add([0, shift, shift, shift])), words)


def test_counts_are_asked_about_where_their_depth_would_make_edges():
    rng = np.random.default_rng(0)
    means = rng.lognormal(5, 1, 60) * rng.lognormal(0, 0.3, (12, 60))
    even, uneven = (
        pd.DataFrame(rng.poisson(means * depth)).add_prefix("gene").assign(time=range(12))
        for depth in (1, rng.lognormal(0, 0.3, (12, 1)))
    )
    assert_noted(read_series(even), "scale='counts'")
    with refused("raw read counts", "scale='counts'"):
        read_series(uneven)
    assert read_series(uneven, scale="linear").levels["gene0"].tolist() == uneven["gene0"].tolist()


def test_wells_without_a_sample():
    series = read("qpcr_blank_wells.csv", "qpcr_blank_wells_samples.csv", scale="ct")
    assert (times(series), series.variables) == ([0, 4, 8, 12, 16, 20], GENES)
    assert series.levels["belM"][1] == pytest.approx(2**-29.76)
    assert_noted(series, "not used: 8, 15, 22 (an empty well)")


def test_empty_wells_without_a_sample_sheet():
    wells = pd.read_csv(FAULTS / "qpcr_blank_wells.csv")
    hours = 4 * wells["Sample"].str[1:].astype(float) - 4
    labelled = wells.assign(Sample=hours.map("ZT{:g}".format, na_action="ignore"))
    expected = read("qpcr_blank_wells.csv", "qpcr_blank_wells_samples.csv", scale="ct")
    for table in (wells.assign(time=hours), labelled):
        assert_same(read_series(table, scale="ct"), expected)


def test_one_branch_of_cells():
    with refused("'PseudoTime1', 'PseudoTime2'", "`time`"):
        read("branches.csv", "branches_samples.csv")
    series = read("branches.csv", "branches_samples.csv", time="PseudoTime1")
    assert times(series) == [1.5, 3.5, 5.5, 7.5, 9.5, 11.5]
    assert series.levels["abaK"].tolist() == [2.36, 1.64, 3.48, 2.19, 3.54, 3.58]
    assert_noted(series, "not used", "'c0', 'c2'", "no time")


@pytest.mark.parametrize("header", [",time", "time"])
def test_a_sample_sheet_of_row_names_and_times(save, header):
    sheet = save(header + "".join(f"\nc{number},{2 * number}" for number in range(12)))
    assert times(read_series(FAULTS / "branches.csv", samples=sheet)) == list(range(0, 24, 2))


def test_a_matrix_below_its_repositorys_remarks():
    series = read("series_matrix.txt", "series_matrix_samples.csv")
    assert series.variables == GENES
    assert series.levels["corT"].tolist() == [1.31, 3.31, 3.05, 2.23, 7.34, 8.7]


def test_annotation_beside_counts():
    series = read("annotated_counts.txt")
    assert (times(series), series.variables) == ([0, 4, 8, 12, 16, 20], GENES)
    assert_noted(series, "not used", "'Chr', 'Start', 'End', 'Strand', 'Length' (annotation)")
    with refused("'wt_ZT0_rep1'", "'aln/wt_ZT0_rep1.sorted.bam'"):
        read("annotated_counts.txt", "annotated_counts_samples.csv")


def test_a_bare_time_inside_a_name():
    series = read("bare_time_in_name.csv")
    assert (series.given_order, times(series)) == (("wt", "mut"), [0, 4, 8, 12, 16, 20] * 2)
    assert series.levels["abaK"][0] == (5.15 + 2.19) / 2
    mice = pd.DataFrame([range(6)], ["gene"], [f"mouse_{number}_r1" for number in range(1, 7)])
    with refused("only number the samples"):
        read_series(mice)


def test_a_sample_sheet_without_times():
    with refused("chain_samples.tsv", "add a column 'time'"):
        read("chain.tsv", "chain_samples.tsv")
    sheet = pd.read_csv(FAULTS / "chain_samples.tsv", sep="\t").assign(time=range(0, 70, 10))
    assert read_series(FAULTS / "chain.tsv", samples=sheet).levels["abaK"][1] == 7.25


@pytest.mark.parametrize("names", [("wt", "mut"), ("C", "T")])
@pytest.mark.parametrize("layout", ["wide", "long", "sheet"])
def test_samples_whose_names_differ_in_a_word_are_not_averaged_unasked(course, layout, names):
    def named(*words):
        parts = (course.assign(sample=[f"{word}_{n}" for n in range(7)]) for word in words)
        table = pd.concat(parts).sort_values("time").reset_index(drop=True)
        if layout == "sheet":
            matrix = table.drop(columns="time").set_index("sample").T
            return {"source": matrix, "samples": table[["sample", "time"]]}
        return {"source": table.melt(["sample", "time"]) if layout == "long" else table}

    with refused("'sample'", repr(names[1].casefold()), "a column 'series'"):
        read_series(**named(*names))
    assert_same(read_series(**named(*names), replicates="mean"), read_series(course))
    assert_same(read_series(**named("wt_a", "wt_b")), read_series(course))


def test_a_dose_sets_numbered_replicates_apart(course):
    table = pd.concat([course.assign(rep=rep, dose=5 * (rep // 2)) for rep in range(4)])
    with refused("'dose'", "`series`"):
        read_series(table)
    assert read_series(table, series="dose").given_order == ("0", "5")


@pytest.mark.parametrize("label", ["timepoint", "Time point"])
def test_numbered_time_points_give_way_to_their_hours(course, label):
    table = course.rename(columns={"time": "hours"}).assign(**{label: range(1, 8)})
    assert_same(read_series(table), read_series(course))


@pytest.mark.parametrize(("larger", "smaller"), [("year", "week"), ("Year", "day"), ("day", "ZT")])
def test_a_time_that_starts_over_is_not_sorted(course, larger, smaller):
    parts = {larger: [2020] * 4 + [2021] * 3, smaller: [16, 18, 20, 22, 2, 4, 6]}
    table = course.drop(columns="time").assign(**parts)
    with refused(f"{larger!r}, {smaller!r} may be parts of one time"):
        read_series(table)
    assert_same(read_series(table.assign(time=course["time"])), read_series(course))


@pytest.mark.parametrize("counter", ["Frame", "Kinetic read", "Messung"])
def test_the_numbers_of_readings_are_neither_times_nor_a_gene(course, counter):
    table = pd.DataFrame({counter: range(1, 8)}).join(course)
    assert_same(read_series(table), read_series(course))
    assert counter in read_series(table, keep=counter).targets
    table = table.rename(columns={"time": "Zeit"})
    with refused("`time`"):
        read_series(table)
    assert_same(read_series(table, time="Zeit"), read_series(course))


@pytest.mark.parametrize("form", ["%y%m%d", "%d%m%y", "%d%m%Y"])
def test_dates_as_bare_digits_are_no_steps(course, form):
    dates = pd.date_range("2024-01-29", periods=7).strftime(form).astype(int)
    with refused("'2024-03-01'", str(dates[0])):
        read_series(course.assign(time=dates))
    assert times(read_series(course.assign(time=dates.astype(str) + "s"))) == sorted(dates)


def test_whole_numbers_that_grow_together_are_no_read_counts():
    rng = np.random.default_rng(0)
    light = rng.poisson(np.outer(np.arange(1, 13), rng.uniform(50, 900, 24)))
    table = pd.DataFrame(light).add_prefix("well").assign(time=range(12))
    assert read_series(table).levels["well0"].tolist() == table["well0"].tolist()


def test_a_merged_title_beside_a_date_is_no_row_of_headings(course, tmp_path):
    book = Workbook()
    for row in (["Trial 3", None, None, 2024], list(course), *course.to_numpy().tolist()):
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.save(tmp_path / "titled.xlsx")
    assert_same(read_series(tmp_path / "titled.xlsx"), read_series(course))


@pytest.mark.parametrize(
    "levels",
    [[0, 0.37, 1.21, 2.9, 4.55, 6.1, 6.32], [0, 1, 3, 4, 7, 9, 12], [90, 50, 30, 20, 10, 5, 0]],
)
def test_a_first_gene_that_only_rises_or_falls_is_not_the_time(course, levels):
    table = course.assign(time=levels).rename(columns={"time": "abaK"})
    with refused("no column holds times", "`time`"):
        read_series(table)
    assert times(read_series(table, time="abaK")) == sorted(levels)


def test_uneven_times_under_any_heading_must_be_rounder_than_the_levels(course):
    minutes, counts = [0, 5, 15, 30, 60, 120, 240], (100 * course.drop(columns="time")).round()
    assert (
        times(read_series(pd.DataFrame({"Zeit": minutes}).join(counts), scale="linear")) == minutes
    )
    with refused("no column holds times"):
        read_series(pd.DataFrame({"Clock": [0, 2, 5, 11, 23, 47, 52]}).join(counts))


def test_minutes_and_seconds_do_not_pass_for_hours(course):
    mixed = ["00:00", "00:30", "01:00", "0:02:00", "0:04:00", "30:00", "1:00:00"]
    for clock in (mixed, [*mixed[:3], "2:00:00", "3:00:00", "4:00:00", "5:00:00"]):
        with refused("row 2", "minutes and seconds"):
            read_series(course.assign(time=clock))
    spreadsheet = ["0:00", "8:00", "16:00", "24:00:00", "32:00:00", "40:00:00", "48:00:00"]
    assert times(read_series(course.assign(time=spreadsheet))) == list(range(0, 49, 8))


@pytest.mark.parametrize("labels", [["Mean", "SD"], ["Min", "Max", "Average"], ["lib.size"]])
def test_summaries_are_no_genes(course, save, labels):
    wide, expected = course.assign(**dict.fromkeys(labels, course["GI"] / 2)), read_series(course)
    in_rows = wide.set_index("time").T
    for table in (wide, wide.melt("time"), in_rows, save(in_rows[::-1], index=True)):
        assert_same(series := read_series(table), expected)
        assert_noted(series, "not used", *map(repr, labels))
    assert labels[-1] in read_series(in_rows, keep=labels[-1]).targets


def test_rows_that_sum_up_the_samples_are_skipped(course, save):
    table = pd.concat([course, course[:2].assign(time=["Mean", "SD"])])
    assert_same(read_series(save(table)), read_series(course))


def test_library_sizes_among_the_genes_can_be_the_reference(course):
    wide = (100 * course).round().assign(**{"lib.size": 10**6 * np.arange(1, 8)})
    for table in (wide, wide.melt("time"), wide.set_index("time").T):
        depth = read_series(table, scale="counts", reference="lib.size").replicates.depth
        np.testing.assert_allclose(depth / depth[0], np.arange(1, 8))


def test_genes_and_series_that_are_named_like_summaries(course):
    assert "MAX" in read_series(course.assign(MAX=course["GI"] / 2)).targets
    fractions = pd.concat([course.assign(series="polysome"), course.assign(series="total")])
    assert read_series(fractions[["series", *course]]).given_order == ("polysome", "total")


@pytest.mark.parametrize("genes", [3, 6])
def test_the_counts_of_a_few_genes_are_asked_about(genes):
    rng = np.random.default_rng(0)
    means = rng.lognormal(5, 1, genes) * rng.lognormal(0, 0.2, (12, genes))
    depth = rng.lognormal(0, 0.5, (12, 1))
    uneven, even = (pd.DataFrame(rng.poisson(means * each)).add_prefix("g") for each in (depth, 1))
    with refused("raw read counts", "`reference`"):
        read_series(uneven.assign(time=range(12)))
    assert len(read_series(even.assign(time=range(12))).targets) == genes
