"""What analyses and studies have in common: a folder, method variants, and jobs that fit them."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import pandas as pd

from tanglebank.digests import code_digest, code_files, file_digest, source_digest, value_digest
from tanglebank.errors import require_known
from tanglebank.methods import Method
from tanglebank.workflow.resources import Needs

# A fit is keyed by the values and options that were read, so the code that read them is left out,
# as are the checks, ranking and tables of a finished network.
READING = ("tanglebank.data", "tanglebank.data.scenarios", "tanglebank.methods.knowledge")
NOT_FITTING = (
    *READING,
    "tanglebank.checks.running",
    "tanglebank.checks.verdicts",
    "tanglebank.evidence",
    "tanglebank.ranking",
    "tanglebank.regulons",
)
FITTING = ("inference", "archive", "data.series", "data.survey")
TABULATING = ("tanglebank.workflow.gathering", "tanglebank.workflow.survey_tables")
DRAWING = ("tanglebank.report", "tanglebank.drawing")


@dataclass(frozen=True)
class FitJob:
    """One variant on one block of targets, over one shard of the data sets."""

    variant: str
    block: int
    blocks: int
    shard: str = ""

    @property
    def name(self) -> str:
        return f"{self.shard}.block_{self.block + 1}".removeprefix(".")

    def share_of(self, targets: Sequence[str]) -> Sequence[str]:
        return targets[self.block :: self.blocks]


@dataclass(frozen=True, eq=False)
class Investigation(ABC):
    """An analysis or a study."""

    name: str
    folder: str
    variants: dict[str, Method]

    @abstractmethod
    def fit_jobs(self) -> list[FitJob]: ...

    @abstractmethod
    def data_key(self, job: FitJob) -> str:
        """Changes when the data that the job fits may."""

    @abstractmethod
    def fit_needs(self, job: FitJob) -> Needs: ...

    @abstractmethod
    def gathering_needs(self) -> Needs: ...

    @abstractmethod
    def fit(self, job: FitJob, threads: int = 1) -> tuple[object, pd.DataFrame]:
        """The job's result for later rules, and its edges."""

    @abstractmethod
    def results(self) -> list[str]:
        """The main ones."""

    @abstractmethod
    def other_results(self) -> list[str]: ...

    @abstractmethod
    def optional_tables(self) -> list[str]:
        """Those that are written only if they have rows."""

    @abstractmethod
    def provenance(self) -> dict[str, Any]:
        """The resolved settings and inputs."""

    def fit_threads(self, job: FitJob) -> int:
        return self.variants[job.variant].most_threads

    def fit_job(self, variant: str, name: str) -> FitJob:
        require_known([name], self._jobs[variant], f"{self.folder}: {variant} has no job")
        return self._jobs[variant][name]

    @cached_property
    def _jobs(self) -> dict[str, dict[str, FitJob]]:
        jobs: dict[str, dict[str, FitJob]] = {variant: {} for variant in self.variants}
        for job in self.fit_jobs():
            jobs[job.variant][job.name] = job
        return jobs

    def fit_file(self, job: FitJob) -> str:
        return f"{self.folder}/fits/{job.variant}/{job.name}.npz"

    def fit_files(self) -> list[str]:
        return [self.fit_file(job) for job in self.fit_jobs()]

    def fit_inputs(self, job: FitJob) -> list[str]:
        """The files that our other rules must make before the job can run."""
        return [self.fit_file(member) for member in chain(*self.member_jobs(job))]

    def member_jobs(self, job: FitJob) -> list[list[FitJob]]:
        """For each variant that the job's method is made from, its jobs on the same shard."""
        return [
            [other for other in self._jobs[member].values() if other.shard == job.shard]
            for member in self.variants[job.variant].needs()
        ]

    def fit_key(self, job: FitJob) -> str:
        """Of the data, the options, the code, and the fits that this one is made from."""
        members = [self.fit_key(member) for member in chain(*self.member_jobs(job))]
        return value_digest(self.data_key(job), self._method_keys[job.variant], job.blocks, members)

    @cached_property
    def _method_keys(self) -> dict[str, str]:
        # The subclass hands a method its data and its seed.
        calling = source_digest(inspect.getfile(type(self)), __file__)
        return {
            name: value_digest(method.model_dump(), self.method_codes[name], calling)
            for name, method in self.variants.items()
        }

    @cached_property
    def method_codes(self) -> dict[str, str]:
        """For each variant, a digest of our code and of the files that a plug-in runs."""
        return {
            name: value_digest(
                source_digest(*fitting_code(type(method))), sorted(map(file_digest, method.files()))
            )
            for name, method in self.variants.items()
        }

    @cached_property
    def tables_key(self) -> str:
        fits = [(job.variant, self.fit_key(job)) for job in self.fit_jobs()]
        return value_digest(self.provenance(), fits, code_digest(*TABULATING))


def fitting_code(method: type[Method]) -> list[str]:
    roots = (f"tanglebank.{name}" for name in FITTING)
    return code_files(method.__module__, *roots, without=NOT_FITTING)
