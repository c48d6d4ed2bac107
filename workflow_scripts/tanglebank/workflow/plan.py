"""All the work of a run, as the rules look it up by their wildcards."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from tanglebank.digests import code_digest, source_digest, value_digest
from tanglebank.errors import require_known
from tanglebank.studies.schema import detail_tables
from tanglebank.workflow.analysis import Analysis
from tanglebank.workflow.ownership import Owner
from tanglebank.workflow.resources import Needs
from tanglebank.workflow.study import Study
from tanglebank.workflow.unit import FitJob, Unit

# Snakemake's wildcards, which hold `folder`, `shard`, `fit` or `target`.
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
        self.outdir = outdir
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
        own = [path for unit in self.units.values() for path in unit.outputs()]
        overview = [f"{self.outdir}/{name}" for name in ("claims.tsv", "report.html")]
        return [*own, *self.detail_files(), *(overview if self.studies else [])]

    def side_outputs(self) -> list[str]:
        return [path for unit in self.units.values() for path in unit.side_outputs()]

    def detail_files(self) -> list[str]:
        return [
            f"{folder}/{name}.tsv"
            for folder, study in self.studies.items()
            for name in detail_tables(study.settings.figures)
        ]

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
        return [*unit.fit_inputs(job), *map(unit.fit_file, chain(*unit.member_jobs(job)))]

    def fit_fingerprint(self, wildcards: Wildcards) -> str:
        unit, job = self.fit(wildcards)
        return unit.fit_stamp(job)

    def fit_needs(self, wildcards: Wildcards) -> Needs:
        unit, job = self.fit(wildcards)
        return unit.fit_needs(job)

    def fit_group(self, wildcards: Wildcards) -> str | None:
        """A group fails as one, so it holds one method."""
        unit, job = self.fit(wildcards)
        return f"quick_{unit.variants[job.variant].name}" if unit.fit_needs(job).quick else None

    def simulation_needs(self, wildcards: Wildcards) -> Needs:
        return self.studies[wildcards.folder].simulation_needs(wildcards.shard)

    def gathering_needs(self, wildcards: Wildcards) -> Needs:
        return self.unit(wildcards).gathering_needs()

    def target(self, wildcards: Wildcards) -> str:
        """In a path, a name's `/` is written `%2F`, as in an address."""
        known = set().union(*self.analyses[wildcards.folder].targets.values())
        name = wildcards.target if wildcards.target in known else unquote(wildcards.target)
        require_known([name], known, "There is no target")
        return name

    def target_files(self, wildcards: Wildcards) -> list[str]:
        analysis = self.analyses[wildcards.folder]
        return [analysis.fit_file(job) for job in analysis.jobs_of(self.target(wildcards))]

    def unit(self, wildcards: Wildcards) -> Unit:
        return self.units[wildcards.folder]

    def fit_files(self, wildcards: Wildcards) -> list[str]:
        return self.unit(wildcards).fit_files()

    def tables_fingerprint(self, wildcards: Wildcards) -> str:
        unit = self.unit(wildcards)
        provenance = unit.provenance(), list(unit.variants)
        fits = [unit.fit_fingerprint(job) for job in unit.fit_jobs()]
        return value_digest(provenance, fits, code_digest("tanglebank.workflow.gathering"))

    def report_fingerprint(self, wildcards: Wildcards) -> str:
        return value_digest(
            self.tables_fingerprint(wildcards),
            source_digest("report", "studies/figures", "evaluate"),
        )


def any_of(paths: Iterable[str]) -> str:
    """A pattern that matches these paths alone, or nothing if there are none."""
    return "|".join(map(re.escape, sorted(paths))) or "(?!)"
