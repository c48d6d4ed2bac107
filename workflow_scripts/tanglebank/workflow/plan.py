"""All the work of a run, as the rules look it up by their wildcards."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from tanglebank.digests import code_digest, source_digest, value_digest
from tanglebank.methods import Method
from tanglebank.workflow.analysis import Analysis
from tanglebank.workflow.ownership import Owner
from tanglebank.workflow.study import Study
from tanglebank.workflow.unit import FitJob, Unit, method_fingerprint

# Snakemake's wildcards, which hold `folder`, `shard` or `fit`.
Wildcards = Any


class Plan:
    def __init__(
        self,
        outdir: str,
        analyses: Sequence[Analysis],
        studies: Sequence[Study],
        published_dir: Path | None,
    ) -> None:
        self.downloads = studies[0].downloads if studies else f"{outdir}/published"
        self.published_dir = published_dir
        self.analyses = {analysis.folder: analysis for analysis in analyses}
        self.studies = {study.folder: study for study in studies}
        self.units: dict[str, Unit] = {**self.analyses, **self.studies}
        self.outdir, self.kernels = outdir, f"{next(iter(self.units))}/logs/kernels.done"
        self.fits = {
            f"{folder}/{job.stem}": (unit, job)
            for folder, unit in self.units.items()
            for job in unit.fit_jobs()
        }
        self._owners = {
            folder: Owner.of_analysis(analysis) for folder, analysis in self.analyses.items()
        }
        self._owners |= {
            folder: Owner(f"the study {study.name}") for folder, study in self.studies.items()
        }
        if studies:
            self._owners[outdir] = Owner("a set of studies")
        for folder, owner in self._owners.items():
            owner.require_free(folder)

    def claim_folders(self) -> None:
        for folder, owner in self._owners.items():
            owner.claim(folder)

    def outputs(self) -> list[str]:
        overview = [f"{self.outdir}/report.html"] if self.studies else []
        return [*(path for unit in self.units.values() for path in unit.outputs()), *overview]

    def methods(self) -> list[Method]:
        return [method for unit in self.units.values() for method in unit.variants.values()]

    def kernels_fingerprint(self) -> str:
        return value_digest(sorted({method_fingerprint(method)[1] for method in self.methods()}))

    def fits_of(self, method: str) -> str:
        """A pattern for the `fit` wildcard that matches this method's jobs."""
        folders = {
            f"{folder}/fits/{name}"
            for folder, unit in self.units.items()
            for name, variant in unit.variants.items()
            if variant.name == method
        }
        return f"(?:{any_of(folders)})/[^/]+"

    def fit(self, wildcards: Wildcards) -> tuple[Unit, FitJob]:
        return self.fits[wildcards.fit]

    def fit_inputs(self, wildcards: Wildcards) -> list[str]:
        unit, job = self.fit(wildcards)
        return unit.fit_inputs(job)

    def fit_fingerprint(self, wildcards: Wildcards) -> str:
        unit, job = self.fit(wildcards)
        return unit.fit_fingerprint(job)

    def unit(self, wildcards: Wildcards) -> Unit:
        return self.units[wildcards.folder]

    def fit_files(self, wildcards: Wildcards) -> list[str]:
        return self.unit(wildcards).fit_files()

    def tables_fingerprint(self, wildcards: Wildcards) -> str:
        unit = self.unit(wildcards)
        provenance = unit.provenance(), list(unit.variants)
        return value_digest(provenance, code_digest("tanglebank.workflow.gathering"))

    def report_fingerprint(self, wildcards: Wildcards) -> str:
        return value_digest(self.tables_fingerprint(wildcards), source_digest("report", "evaluate"))


def any_of(paths: Iterable[str]) -> str:
    """A pattern that matches these paths alone, or nothing if there are none."""
    return "|".join(map(re.escape, sorted(paths))) or "(?!)"
