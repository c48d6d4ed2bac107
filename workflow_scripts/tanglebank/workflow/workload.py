"""All the work of a run, as the rules look it up by their wildcards."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from tanglebank.digests import code_digest, value_digest
from tanglebank.errors import InputError
from tanglebank.simulate.published.files import FILES
from tanglebank.workflow.analysis import Analysis, AnalysisRequest
from tanglebank.workflow.investigation import DRAWING, FitJob, Investigation
from tanglebank.workflow.ownership import Owner, foreign_files
from tanglebank.workflow.resources import Needs, check_needs, shared_needs
from tanglebank.workflow.study import Study

# Snakemake's, which hold `folder` and some of `variant`, `block`, `shard` and `target`.
Wildcards = Any
STUDY_SET = "a set of studies"


@dataclass(eq=False)
class Workload:
    """Each mapping is by folder."""

    outdir: str
    """Where the claims and the report of the studies go."""
    requests: dict[str, AnalysisRequest]
    analyses: dict[str, Analysis]
    """The requests that have been checked. A part of finished results is here under two folders:
    that of the whole, and its own."""
    studies: dict[str, Study]
    published_dir: Path | None = None
    memory_gb: float | None = None
    check_when_made: Callable[[str], None] = field(init=False, repr=False)
    """In an imported workflow, where the data of a folder may come from another rule."""

    def investigations(self) -> list[Investigation]:
        return [*(self._analysis_for(folder) for folder in self.requests), *self.studies.values()]

    def _checked(self) -> list[Investigation]:
        return [*self.analyses.values(), *self.studies.values()]

    def owners(self) -> list[Owner]:
        """Of the folders whose data have been checked."""
        overview = [Owner(self.outdir, STUDY_SET)] if self.studies else []
        return [*map(_owner, dict.fromkeys(self._checked())), *overview]

    def results(self) -> list[str]:
        """The main ones that every run writes."""
        overview = [f"{self.outdir}/{name}" for name in ("claims.tsv", "report.html")]
        own = [path for each in self.investigations() for path in each.results()]
        return own + (overview if self.studies else [])

    def main_results(self) -> list[str]:
        """Those that a run names at its end, if they exist."""
        analyses = (each for each in self.investigations() if isinstance(each, Analysis))
        return [*self.results(), *(path for each in analyses for path in each.findings())]

    def all_results(self) -> list[str]:
        """Snakemake makes a file again only if it is asked for, so this includes the tables of
        the targets that earlier runs were asked for."""
        paths = self.results()
        for each in self.investigations():
            tables = each.target_tables() if isinstance(each, Analysis) else []
            foreign = foreign_files(each.folder, tables)
            paths += [*each.other_results(), *(path for path in tables if path not in foreign)]
        return paths

    # The values that wildcards may take.

    @property
    def analysis_folders(self) -> str:
        return any_of([*self.requests, *self.analyses])

    @property
    def study_folders(self) -> str:
        return any_of(self.studies)

    @property
    def overview_folders(self) -> str:
        return any_of([self.outdir] if self.studies else [])

    @property
    def download_folders(self) -> str:
        return any_of(study.downloads for study in self.studies.values())

    @property
    def downloads(self) -> str:
        """A published file that the user has put in place is no rule's to replace."""
        folders = {study.downloads for study in self.studies.values()}
        own = [foreign_files(each, [f"{each}/{name}" for name in FILES]) for each in folders]
        return any_of(set(FILES).difference(Path(path).name for path in chain(*own)))

    def folders_fitting(self, method: str) -> str:
        """Looks ahead to the variant, whose name may mean another method in another folder."""
        return any_of_patterns(
            f"{re.escape(folder)}(?=/fits/{re.escape(variant)}/)"
            for folder, methods in self._method_names.items()
            for variant, name in methods.items()
            if name == method
        )

    @cached_property
    def _method_names(self) -> dict[str, dict[str, str]]:
        return {folder: request.method_names() for folder, request in self.requests.items()} | {
            each.folder: {name: method.name for name, method in each.variants.items()}
            for each in self._checked()
        }

    # What a job is part of.

    def _analysis_for(self, folder: str) -> Analysis:
        if folder not in self.analyses:
            self.check_when_made(folder)
        return self.analyses[folder]

    def analysis_or_part(self, wildcards: Wildcards) -> Analysis:
        return self._analysis_for(wildcards.folder)

    def analysis(self, wildcards: Wildcards) -> Analysis:
        analysis = self.analysis_or_part(wildcards)
        if analysis.folder != wildcards.folder:
            raise InputError(
                f"These settings give only a part of the results in {wildcards.folder}. "
                f"Ask for the file in {analysis.folder}."
            )
        return analysis

    def study(self, wildcards: Wildcards) -> Study:
        return self.studies[wildcards.folder]

    def investigation(self, wildcards: Wildcards) -> Investigation:
        return self.studies.get(wildcards.folder) or self.analysis(wildcards)

    def owner(self, wildcards: Wildcards) -> Owner:
        if self.studies and wildcards.folder == self.outdir:
            return Owner(self.outdir, STUDY_SET)
        return _owner(self.studies.get(wildcards.folder) or self.analysis_or_part(wildcards))

    def fit_job(self, wildcards: Wildcards) -> FitJob:
        return self.investigation(wildcards).fit_job(wildcards.variant, wildcards.block)

    # Inputs.

    def data_files(self, wildcards: Wildcards) -> list[str]:
        return self.analysis(wildcards).files

    def fit_inputs(self, wildcards: Wildcards) -> list[str]:
        return self.investigation(wildcards).fit_inputs(self.fit_job(wildcards))

    def fit_files(self, wildcards: Wildcards) -> list[str]:
        return self.investigation(wildcards).fit_files()

    def check_files(self, wildcards: Wildcards) -> list[str]:
        return self.analysis(wildcards).check_files()

    def variant_fits(self, wildcards: Wildcards) -> list[str]:
        return self.analysis(wildcards).variant_fits(wildcards.variant)

    def optional_tables(self, wildcards: Wildcards) -> list[str]:
        return self.investigation(wildcards).optional_tables()

    def target_fits(self, wildcards: Wildcards) -> list[str]:
        analysis = self.analysis_or_part(wildcards)
        return [analysis.fit_file(job) for job in analysis.jobs_of(wildcards.target)]

    # Keys: digests of all that a job's result depends on.

    def fit_key(self, wildcards: Wildcards) -> str:
        return self.investigation(wildcards).fit_key(self.fit_job(wildcards))

    def tables_key(self, wildcards: Wildcards) -> str:
        return self.investigation(wildcards).tables_key

    def report_key(self, wildcards: Wildcards) -> str:
        return value_digest(self.checks_key(wildcards), code_digest(*DRAWING))

    def check_key(self, wildcards: Wildcards) -> str:
        return self.analysis(wildcards).check_key(wildcards.variant)

    def checks_key(self, wildcards: Wildcards) -> str:
        return self.analysis(wildcards).checks_key

    def overview_key(self, wildcards: Wildcards) -> str:
        keys = {folder: study.figures_key for folder, study in self.studies.items()}
        return value_digest(list(keys.items()), code_digest("tanglebank.workflow.claims"))

    # Resources.

    def fit_needs(self, wildcards: Wildcards) -> Needs:
        return self.investigation(wildcards).fit_needs(self.fit_job(wildcards))

    def shared_needs(self, wildcards: Wildcards) -> Needs:
        return shared_needs(self.analysis(wildcards).sizes[wildcards.variant])

    def check_needs(self, wildcards: Wildcards) -> Needs:
        analysis = self.analysis(wildcards)
        return check_needs(analysis.variants[wildcards.variant], analysis.sizes[wildcards.variant])

    def check_threads(self, wildcards: Wildcards) -> int:
        return self.analysis(wildcards).variants[wildcards.variant].most_threads

    def fit_threads(self, wildcards: Wildcards) -> int:
        return self.investigation(wildcards).fit_threads(self.fit_job(wildcards))

    def fit_group(self, wildcards: Wildcards) -> str | None:
        """A group fails as one, so it holds one method."""
        method = self.investigation(wildcards).variants[wildcards.variant]
        return f"quick_{method.name}" if self.fit_needs(wildcards).quick else None

    def simulation_needs(self, wildcards: Wildcards) -> Needs:
        return self.study(wildcards).simulation_needs(wildcards.shard)

    def gathering_needs(self, wildcards: Wildcards) -> Needs:
        return self.investigation(wildcards).gathering_needs()


def _owner(each: Investigation) -> Owner:
    if isinstance(each, Analysis):
        return Owner.of_analysis(each)
    return Owner(each.folder, f"the study {each.name}")


def any_of(texts: Iterable[str]) -> str:
    return any_of_patterns(map(re.escape, texts))


def any_of_patterns(patterns: Iterable[str]) -> str:
    """Matches nothing if there are none."""
    return "|".join(sorted(set(patterns))) or "(?!)"
