"""The same table, however it was saved."""

import gzip

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from data.comparing import assert_noted, assert_same, refused
from tanglebank import infer, read_series, read_survey
from tanglebank.data import files_named, limits, read_data


def as_csv(frame, **options):
    return frame.to_csv(**{"index": False} | options)


def as_r_table(frame, separator):
    """Quoted row names under no header cell."""
    frame = frame.set_axis([f"row {n}" for n in range(len(frame))])
    return as_csv(frame, sep=separator, index=True, index_label=False, quoting=2)


def with_second_line(frame, line):
    return as_csv(frame).replace("\n", f"\n{line}\n", 1)


WAYS = {
    "tabs": lambda frame: as_csv(frame, sep="\t"),
    "bars": lambda frame: as_csv(frame, sep="|"),
    "semicolons": lambda frame: as_csv(frame, sep=";"),
    "decimal commas": lambda frame: as_csv(frame, sep=";", decimal=","),
    "quoted decimal commas": lambda frame: as_csv(frame, decimal=","),
    "exponents": lambda frame: as_csv(frame, float_format="%.6E"),
    "byte order mark": lambda frame: "\ufeff" + as_csv(frame),
    "CRLF": lambda frame: as_csv(frame, lineterminator="\r\n"),
    "doubled CR": lambda frame: as_csv(frame, lineterminator="\r\r\n"),
    "CR": lambda frame: as_csv(frame, lineterminator="\r"),
    "spaces around cells": lambda frame: as_csv(frame).replace(",", " , ").replace("\n", " \n"),
    "empty rows": lambda frame: as_csv(frame).replace("\n", "\n\n,,,\n"),
    "empty last columns": lambda frame: as_csv(frame).replace("\n", ",,\n"),
    "empty first column": lambda frame: "," + as_csv(frame).replace("\n", "\n,"),
    "title": lambda frame: "Trial 3, spring\n\n" + as_csv(frame),
    "padded title": lambda frame: "Trial 3;;;\n;;;\n" + as_csv(frame, sep=";", decimal=","),
    "export details": lambda frame: "Time,10:32\nRun,4\n" * 20 + as_csv(frame),
    "comments": lambda frame: "# a, b, c, d, e\n" + with_second_line(frame, "# checked"),
    "group names": lambda frame: "Design,Values,Values,Values\n" + as_csv(frame),
    "units": lambda frame: with_second_line(frame, ",".join(["(m)"] * frame.shape[1])),
    "totals": lambda frame: as_csv(frame) + "Total" + ",99" * (frame.shape[1] - 1),
    "capitals": lambda frame: as_csv(frame.rename(columns={"time": "TIME", "x": "X", "y": "Y"})),
    "units in headings": lambda frame: as_csv(
        frame.rename(columns={"time": "Time (h)", "x": "x [m]", "y": "y [m]"})
    ),
    "column of remarks": lambda frame: as_csv(frame.assign(who="Ann", notes="2 lost,\nsee book")),
    "pandas index": lambda frame: as_csv(frame, index=True),
    "write.table": lambda frame: as_r_table(frame, " "),
    "write.table with tabs": lambda frame: as_r_table(frame, "\t"),
}


@pytest.fixture(params=["course", "quadrats"])
def clean(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("way", WAYS)
def test_a_table_saved_another_way_is_the_same(clean, save, way):
    assert_same(read_data(save(WAYS[way](clean)), {}), read_data(clean, {}))


def test_a_workbook_and_reordered_german_text_give_identical_scores(clean, save):
    sources = [clean, save(clean, "a.xlsx"), save(clean.iloc[::-1, ::-1], sep=";", decimal=",")]
    first, *others = (infer(read_data(source, {}), "hbr").edges for source in sources)
    assert first["score"].nunique() > 1
    for edges in others:
        assert_frame_equal(edges, first, check_exact=True)


def test_compressed_text(course, save):
    path = save(gzip.compress(as_csv(course).encode()), "data.csv.gz")
    assert_same(read_series(path), read_series(course))


def test_notes_say_how_the_file_was_read(course, save):
    series = read_series(save(WAYS["padded title"](course.assign(who="Ann"))))
    assert_noted(series, "data.csv", "semicolons", "line 3")
    assert_noted(series, "decimal marks")
    assert_noted(series, "not used", "'who'")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_needs_its_setting(course, save, encoding):
    path = save(as_csv(course).encode(encoding))
    with refused("data.csv", "`encoding`"):
        read_series(path)
    assert_same(read_series(path, encoding=encoding), read_series(course))


def test_sheets_of_a_workbook(quadrats, tmp_path):
    path, named = tmp_path / "book.xlsx", quadrats.assign(plot=list("abcdefghijkl"))
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["Counts"]}).to_excel(book, sheet_name="About", index=False)
        named.drop(columns=["x", "y"]).to_excel(
            book, sheet_name="Counts", index=False, startrow=2, startcol=1
        )
        named[["plot", "x", "y"]].to_excel(book, sheet_name="Plots", index=False)
    with refused("the sheets 'Counts', 'Plots'", "`sheet`"):
        read_survey(path)
    with refused("did you mean 'Counts'"):
        read_survey(path, sheet="Count")
    assert_same(read_survey(path, sheet="Counts", sites=f"{path}#Plots"), read_survey(quadrats))
    assert files_named({"sites": f"{path}#Plots"}) == [str(path)]


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [
        ("", "a.csv", ["a.csv", "empty"]),
        ("time,A,B\n", "a.csv", ["no rows"]),
        ("time,A\n0,1\n", "a.xlsx", ["not an Excel workbook"]),
        ("x", "a.xls", ["Save it as .xlsx"]),
        ("time,A\n0,1\n", "a.csv.gz", ["cannot be read"]),
        ('time,A,notes\n0,1,"odd\n1,2,\n2,3,\n', "a.csv", ["line 2", "quotation mark"]),
        ("time,A,B\n0,1,2\n1,2,5,3\n2,3,4\n", "a.csv", ["line 3", "4 cells under 3 headings"]),
        ("time,A,,B\n0,1,,2\n1,2,5,3\n", "a.csv", ["line 3", "column 3", "no heading"]),
        ("time,A\r\r\n\r\r\n0,1\r\r\n1,n.d.", "a.csv", ["line 4", "'A'", "missing='n.d.'"]),
        ("time,A\n0,12%\n1,13%\n", "a.csv", ["line 2", "'12%' is not a number"]),
        ("time,A\n0,1\n1,1_2\n", "a.csv", ["'1_2' is not a number"]),
        ("time,A\n0,1\n1,inf\n", "a.csv", ["'inf' is not a number"]),
        ("time,A\n0,1\n1,-999\n", "a.csv", ["line 3", "missing=-999"]),
        ("time;A\n0;1,5\n1;2,5\n2;1.250\n", "a.csv", ["line 4", "`decimal`"]),
        ("time,A\n0,1\n,2\n", "a.csv", ["line 3", "'time'", "missing"]),
    ],
)
def test_a_broken_file_is_refused_with_its_place_and_cause(save, content, name, words):
    with refused(*words):
        read_series(save(content, name))


def test_a_file_that_is_not_there(tmp_path):
    with refused("gone.csv", "cannot be read"):
        read_data(tmp_path / "gone.csv", {})


def column_of(save, cells, **settings):
    rows = "".join(f"{time};{cell}\n" for time, cell in enumerate([*cells, 1, 2, 3, 4]))
    return read_series(save("time;A\n" + rows), **settings).levels["A"].tolist()[: len(cells)]


@pytest.mark.parametrize(("cell", "decimals", "thousands"), [("1,250", *",."), ("1.250", *".,")])
def test_a_mark_that_could_group_thousands_needs_decimal(save, cell, decimals, thousands):
    with refused("line 2", repr(cell), "decimal="):
        column_of(save, [cell])
    assert column_of(save, [cell], decimal=decimals) == [1.25]
    assert column_of(save, [cell], decimal=thousands) == [1250]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,250", "0,5"], [1.25, 0.5]),
        (["1,250", "1,910.5"], [1250, 1910.5]),
        (["1.250", "1.910,5"], [1250, 1910.5]),
        (["1\xa0910,5", "−2"], [1910.5, -2]),
        (["TRUE", "false"], [1, 0]),
    ],
)
def test_other_cells_settle_how_a_number_is_spelt(save, cells, numbers):
    assert column_of(save, cells) == numbers


def test_marks_for_missing_values(save):
    cells = ["", "NA", "#N/A", "NaN", "Undetermined", "-999"]
    assert np.isnan(column_of(save, cells, missing="undetermined,-999")).all()


def test_a_short_line_is_noted(course, save):
    series = read_series(save(as_csv(course) + "30,1.5\n"))
    assert series.levels.iloc[-1].isna().tolist() == [False, True, True]
    assert_noted(series, "ends early", "line 9")


def test_header_and_ignore(course, save):
    path = save("time,a,b,c,d\n" + as_csv(course.assign(RIN=range(7))))
    assert_same(read_series(path, header="2", ignore="RIN"), read_series(course))
    with refused("`ignore`", "did you mean 'RIN'"):
        read_series(path, header=2, ignore="RINN")


NAMES = ["NA", "007", "Light*P", "a/b", "Poa annua", "=SUM(A1)", "<b>", "Müller", "18S", "1-Mar"]


@pytest.mark.parametrize("layout", ["wide", "matrix", "long"])
def test_names_are_kept_as_typed(save, layout):
    levels = np.random.default_rng(0).random((6, len(NAMES)))
    frame = pd.DataFrame(levels, pd.Index(range(0, 12, 2), name="time"), NAMES)
    laid_out = {
        "wide": frame.reset_index(),
        "matrix": frame.T.reset_index(names="gene"),
        "long": frame.reset_index().melt("time"),
    }
    series = read_series(save(laid_out[layout]))
    assert series.variables == sorted(NAMES)
    assert series.levels["007"].tolist() == frame["007"].tolist()
    assert_noted(series, "spreadsheet", ": '1-Mar'.")


def test_the_kind_is_asked_for_if_the_table_shows_both_or_neither(course, quadrats):
    both = quadrats.assign(time=range(12))
    with refused("both times and coordinates", "kind="):
        read_data(both, {})
    assert_same(read_data(both, {"kind": "survey"}), read_survey(quadrats))
    assert "x" in read_data(both, {"kind": "series"}).variables
    neither = course.rename(columns={"time": "Zeit"})
    with refused("neither", "kind=series"):
        read_data(neither, {})
    assert_same(read_data(neither, {"kind": "series"}), read_series(course))


def test_a_setting_of_the_other_kind_is_refused(course):
    with refused("read_series has no setting 'radius'"):
        read_data(course, {"scale": "ct", "radius": 2})


def test_files_named_lists_the_side_files(save):
    first, second = (str(save("", name)) for name in ("a.csv", "b.csv"))
    assert files_named({"sites": f"{first},{second}", "value": first}) == [first, second]
    assert files_named({"rates": "gp", "samples": second}) == [second]


@pytest.mark.parametrize(
    ("header", "row", "rows", "limit"),
    [
        ("gene,0h,4h,8h", "g,1,2,3", 60_000, "50,000 variables"),
        ("time," + ",".join(f"g{n}" for n in range(50_001)), "0" + ",1" * 50_001, 1, "50,000"),
        ("x,y,a", "1,2,3", 1_001_000, "1,000,000 samples or sites"),
    ],
    ids=["rows of genes", "columns of genes", "sites"],
)
def test_a_table_past_the_limits_is_refused(save, header, row, rows, limit):
    with refused(limit, "`regulators` and `targets`"):
        read_data(save(f"{header}\n" + f"{row}\n" * rows), {})


def test_a_file_past_the_memory_is_refused(course, save, monkeypatch):
    monkeypatch.setattr(limits.os, "sysconf", lambda name: 10)
    with refused("GB", "`regulators` and `targets`"):
        read_series(save(course))


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.csv.bz2"])
def test_an_archive_is_to_be_unpacked(save, name):
    with refused(name, "Unpack it"):
        read_series(save(b"PK\x03\x04\xff", name))


def test_composed_and_decomposed_accents_are_one_label(course, save):
    composed, decomposed = "K\xe4lte", "Ka\u0308lte"
    table = course.assign(series=[composed] * 4 + [decomposed] * 3)
    table = table.rename(columns={"Müller": "Mu\u0308ller"})
    for source in (table, save(table), save(table, "a.xlsx")):
        series = read_series(source, inputs="Mu\u0308ller")
        assert (series.given_order, series.inputs) == ((composed,), ("M\xfcller",))


@pytest.mark.parametrize("summary", ["sum", "mean"])
def test_a_last_row_without_a_label_that_adds_up(course, save, summary):
    table = course.copy()
    table.loc[7] = [np.nan, *course.iloc[:, 1:].agg(summary).round(2)]
    for source in (table, save(table), save(table, sep=";", decimal=",")):
        assert_same(read_series(source), read_series(course))
        assert_noted(read_series(source), "not used", "sums up")
    table.loc[7] = [np.nan, 1, 2, 3]
    with refused("line 9", "missing"):
        read_series(save(table))


def test_a_constant_that_arithmetic_has_blurred(course):
    series = read_series(
        course.assign(flat=[0.3, 0.1 + 0.2] * 3 + [0.3], faint=course["GI"] / 1e20)
    )
    assert series.set_aside == {"flat": "it is constant"}


def test_a_merged_cell_holds_for_all_that_it_covers(course, tmp_path):
    table = pd.concat([course.assign(series="a", knockout="GI"), course.assign(series="b")])
    with pd.ExcelWriter(path := tmp_path / "merged.xlsx") as book:
        table.to_excel(book, index=False, startrow=1)
        (page,) = book.sheets.values()
        page["A1"] = "Trial 3"
        for span in ("A1:F1", "E3:E9", "F3:F9", "E10:E16"):
            page.merge_cells(span)
    series = read_series(path)
    assert series.samples["knockout"].tolist() == [("GI",)] * 7 + [()] * 7
    assert_same(series, read_series(table))
