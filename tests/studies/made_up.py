"""Results whose scores are given by a formula, so that every statistic is known."""

from itertools import product

import pandas as pd

from tanglebank.studies.figures.chapter import studies_page, study_chapter
from tanglebank.studies.results import Results
from tanglebank.studies.schema import Design, parse_figure


def made_up(auroc, replicates=4, **levels):
    """`auroc` takes a row's levels and `replicate`. Rows of one replicate share a run."""
    labels = [
        dict(zip([*levels, "replicate"], row, strict=True))
        for row in product(*levels.values(), range(1, replicates + 1))
    ]
    scores = pd.DataFrame(labels).assign(auroc=[auroc(**row) for row in labels])
    scores = scores.assign(replicate=scores["replicate"].astype(str), run=scores["replicate"])
    scores = scores.assign(unconverged=False, cpu_seconds=1.0)
    return Results(scores, tuple(levels), Design("clock", levels), store=None)


def chapter_of(results, **entry):
    return study_chapter("study", "", "study", {"it": parse_figure("it", entry, "it")}, results)


def html_of(chapter):
    return studies_page([chapter]).html()


def pictures_of(chapter):
    return studies_page([chapter]).pictures()
