"""The sections that open the studies' report."""

import pandas as pd

from studies.made_up import chapter_of, made_up
from tanglebank.report.page import Section
from tanglebank.studies.claims.claim import Claim
from tanglebank.studies.claims.verdicts import claims_table
from tanglebank.studies.figures.chapter import studies_page
from tanglebank.studies.figures.claims import claims_section

AREAS = {"best": 0.9, "middling": 0.7, "misled": 0.4}


def results(methods=AREAS):
    def auroc(method, replicate):
        return AREAS[method] + (method == "best") * (-1) ** replicate / 100

    return made_up(auroc, method=list(methods))


def test_the_report_opens_with_a_picture_of_each_methods_mean():
    page = studies_page([chapter_of(results(), kind="box")])
    assert page.sections[0].title == "How the methods compare"
    assert all(
        f">{text}<" in page.pictures()[0].svg.decode() for text in ("misled", "0.40", "0.90")
    )
    assert (
        not studies_page([chapter_of(results(["best", "misled"]), kind="box")]).sections[0].blocks
    )


def test_decided_claims_are_drawn_and_the_others_folded_away():
    common = {"source": "Here", "published": "so", "simulator": "clock", "study": "it"}
    common["compare"] = {"method": ["best", "middling"]}
    entries = [
        {"claim": "It leads", "expect": "higher"},
        {"claim": "It ties", "expect": "same"},
        {"claim": "It leads by just so much", "within": [0.2, 0.3]},
        {"claim": "It leads elsewhere", "expect": "higher", "study": "other"},
    ]
    table = claims_table(
        [Claim.parse(common | each, "test") for each in entries], {"it": results()}
    )
    assert pd.to_numeric(table.loc[0, ["low", "high"]]).mean().round(4) == 0.2
    _, picture, *rest = claims_section(table).blocks
    assert [each["claim"] in picture.svg.decode() for each in entries] == [True, True, False, False]
    assert all(isinstance(each, Section) and each.folded for each in rest)
    assert [len(each.blocks[0].frame) for each in rest] == [2, 1, 1]
    assert claims_section(table[3:]).folded
