"""Which experiments would tell most about the edges that are in doubt."""

from tanglebank.report.page import Section, Table
from tanglebank.report.result import Result

MOST_KNOCKOUTS = 10
HEADINGS = {"knockout": "Knock out", "information": "Information", "target": "Tells most about"}


def next_section(result: Result) -> Section:
    title = "What to do next"
    if result.paired or result.network.predictor is None:
        return Section(title, [])
    if (knockouts := result.network.knockouts).empty:
        return Section(title, [])
    text = (
        "Knock out the first of these, or remove it if it is a species, and measure the others "
        "once they have settled. Add the result to the table as a row whose time is “steady” and "
        "whose knockout names it, and run again."
    )
    caption = (
        "The plausible networks disagree most on what these knock-outs would do, so they would "
        "tell most about the uncertain edges. knockouts.tsv has all."
    )
    table = knockouts.head(MOST_KNOCKOUTS).filter(HEADINGS).rename(columns=HEADINGS)
    return Section(title, [text, Table(table, caption, {"Information": ".2f"})])
