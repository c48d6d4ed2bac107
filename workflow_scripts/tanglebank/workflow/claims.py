"""Judges the sources' claims by a run's finished studies."""

from collections.abc import Sequence

import pandas as pd

from tanglebank.studies.claims.claim import published_claims
from tanglebank.studies.claims.verdicts import claims_table
from tanglebank.workflow.figures import study_results
from tanglebank.workflow.storage import write_text
from tanglebank.workflow.study import Study


def write_claims(path: str, studies: Sequence[Study]) -> None:
    """No cell starts with a user's text, so none is escaped, and negative values stay numbers."""
    results = {study.name: study_results(study) for study in studies}
    table = claims_table(published_claims(), results)
    write_text(path, table.to_csv(sep="\t", index=False, lineterminator="\n"))


def read_claims(path: str) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
