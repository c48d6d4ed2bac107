from dataclasses import replace

import pandas as pd
import pytest

from report.examples import (
    AWKWARD_NAMES,
    DISAGREED,
    hbr,
    network_of,
    ring,
    series_of,
    split_maps,
    survey_of,
)
from tanglebank.report.analysis import analysis_page
from tanglebank.report.page import Page, Section, Table
from tanglebank.report.result import results_of

CONTENTS = """
const all = (selector) => Array.from(document.querySelectorAll(selector));
return {
  cells: all("td").map((cell) => cell.textContent),
  items: all("li").map((item) => item.textContent),
  title: document.querySelector("h1").textContent,
  images: all("img").map((image) => image.naturalWidth > 0),
  injected: all("b").length,
  links: all("[href]").map((link) => document.querySelector(link.getAttribute("href")) !== null),
};"""


@pytest.mark.parametrize("make_data", [series_of, survey_of])
def test_a_report_opens_offline_and_shows_awkward_names_as_text(browse, make_data):
    data = replace(make_data(AWKWARD_NAMES), notes=("<b>note",))

    def extras(target, regulators):
        maps = split_maps(regulators) if data.kind == "survey" else None
        return {"history": (DISAGREED,), "maps": maps}

    network = network_of(AWKWARD_NAMES, ring(AWKWARD_NAMES), extras=extras)
    network = replace(network, set_aside={"<b>gone": "<b>why"})
    results = results_of(data, {"a": network, "b": network}, {"a": hbr(), "b": hbr()})
    page = analysis_page("</title><b>.tsv", results)

    visit = browse(page.html(), CONTENTS)

    assert visit.console == []
    assert {*AWKWARD_NAMES, "<b>gone", "<b>why"} <= set(visit.answer["cells"])
    assert "<b>note" in visit.answer["items"]
    assert visit.answer["title"].endswith("</title><b>.tsv")
    assert visit.answer["injected"] == 0
    assert visit.answer["images"] == [True] * len(page.pictures())
    assert set(visit.answer["links"]) == {True}


def test_a_script_error_or_a_request_would_be_noticed(browse):
    faults = '<script>missing()</script><img src="beside.png">'
    console = "\n".join(browse(Page("Title", []).html() + faults).console)
    assert "missing is not defined" in console
    assert "beside.png" in console


def test_tables_sort_by_value_and_can_be_searched(browse):
    # These scores all print as 1.000, and as text 10 would come before 2.
    frame = pd.DataFrame({"Gene": [f"g{n}" for n in range(20)], "Score": 1.0})
    frame["Score"] -= [1e-6 * (n * 7 % 20) for n in range(20)]
    script = """
    const names = () => Array.from(document.querySelectorAll("tbody tr:not([hidden])"))
      .map((row) => row.cells[0].textContent);
    const [gene, score] = document.querySelectorAll("th button");
    const orders = [score, score, gene].map((heading) => (heading.click(), names()));
    const box = document.querySelector("input");
    box.value = "G7";
    box.dispatchEvent(new Event("input"));
    return [...orders, names()];"""

    visit = browse(Page("Title", [Section("Edges", [Table(frame)])]).html(), script)

    rising = frame.sort_values("Score")["Gene"].tolist()
    assert visit.answer == [rising[::-1], rising, frame["Gene"].tolist(), ["g7"]]
    assert visit.console == []
