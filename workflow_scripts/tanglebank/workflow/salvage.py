"""After a failed run, gathers what the methods that did finish have found."""

from dataclasses import replace
from pathlib import Path

from tanglebank.workflow.analysis import Analysis
from tanglebank.workflow.gathering import PARTIAL_TABLES, analysis_scores, stacked, study_scores
from tanglebank.workflow.investigation import Investigation
from tanglebank.workflow.stamps import is_current, is_ours
from tanglebank.workflow.storage import write_table
from tanglebank.workflow.study import Study


def write_partial_tables(whole: Investigation) -> list[Path]:
    """They have names of their own, so that none passes for the whole result."""
    unfinished = {
        job.variant
        for job in whole.fit_jobs()
        if not is_current(whole.fit_file(job), whole.fit_key(job))
    }
    if not unfinished or unfinished == set(whole.variants):
        return []
    finished = {name: method for name, method in whole.variants.items() if name not in unfinished}
    part, tables = replace(whole, variants=finished), {}
    edges, scores = (Path(whole.folder, name) for name in PARTIAL_TABLES)
    if isinstance(part, Study):
        tables[scores] = study_scores(part)
    elif isinstance(part, Analysis):
        tables[edges] = stacked(part.networks())
        if part.settings.truth:
            tables[scores] = analysis_scores(part)
    free = [path for path in tables if not path.exists() or is_ours(path)]
    for path in free:
        write_table(path, tables[path])
    return free
