"""After a failed run, gathers what the methods that did finish have found."""

from dataclasses import replace
from pathlib import Path

from tanglebank.workflow.analysis import Analysis
from tanglebank.workflow.gathering import analysis_scores, stacked, study_scores
from tanglebank.workflow.stamps import is_current
from tanglebank.workflow.storage import write_table
from tanglebank.workflow.study import Study
from tanglebank.workflow.unit import Unit

PARTIAL = ("edges.partial.tsv", "scores.partial.tsv")


def write_partial_tables(unit: Unit) -> list[Path]:
    """They have names of their own, so that none passes for the whole result."""
    unfinished = {
        job.variant
        for job in unit.fit_jobs()
        if not is_current(unit.fit_file(job), unit.fit_stamp(job))
    }
    if not unfinished or unfinished == set(unit.variants):
        return []
    finished = {name: method for name, method in unit.variants.items() if name not in unfinished}
    part, (edges, scores) = (
        replace(unit, variants=finished),
        (Path(unit.folder, name) for name in PARTIAL),
    )
    if isinstance(part, Study):
        write_table(scores, study_scores(part))
    elif isinstance(part, Analysis):
        write_table(
            edges, stacked({name: network.edges for name, network in part.networks().items()})
        )
        if part.settings.truth:
            write_table(scores, analysis_scores(part))
    return [path for path in (edges, scores) if path.exists()]


def remove_partial_tables(unit: Unit) -> None:
    for name in PARTIAL:
        Path(unit.folder, name).unlink(missing_ok=True)
