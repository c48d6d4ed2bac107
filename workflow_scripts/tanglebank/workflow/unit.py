"""What analyses and studies have in common: a folder, method variants, and jobs that fit them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import pandas as pd

from tanglebank.digests import code_digest, file_digest, source_digest, value_digest
from tanglebank.methods import Method
from tanglebank.workflow.resources import Needs


@dataclass(frozen=True)
class FitJob:
    """One variant on one block of targets, over one shard of the data sets."""

    variant: str
    block: int
    blocks: int
    shard: str = ""

    @property
    def stem(self) -> str:
        shard = f"{self.shard}." if self.shard else ""
        return f"fits/{self.variant}/{shard}block_{self.block + 1}"

    def share_of(self, targets: Sequence[str]) -> Sequence[str]:
        return targets[self.block :: self.blocks]


@dataclass(frozen=True, eq=False)
class Unit(ABC):
    name: str
    folder: str
    variants: dict[str, Method]

    @abstractmethod
    def fit_jobs(self) -> list[FitJob]: ...

    @abstractmethod
    def fit_inputs(self, job: FitJob) -> list[str]:
        """The files that other rules must make before the job can run."""

    @abstractmethod
    def fit_fingerprint(self, job: FitJob) -> str:
        """Changes when the job's result may, through its input files too."""

    @abstractmethod
    def fit_needs(self, job: FitJob) -> Needs: ...

    @abstractmethod
    def gathering_needs(self) -> Needs: ...

    @abstractmethod
    def fit(self, job: FitJob) -> tuple[object, pd.DataFrame]:
        """The job's result for later rules, and its edges."""

    @abstractmethod
    def outputs(self) -> list[str]:
        """The main results, which a run names at its end."""

    @abstractmethod
    def side_outputs(self) -> list[str]:
        """The other results. Snakemake remakes a deleted file only if it is asked for."""

    @abstractmethod
    def provenance(self) -> dict[str, Any]:
        """The resolved settings and inputs."""

    def fit_file(self, job: FitJob) -> str:
        return f"{self.folder}/{job.stem}.pickle"

    def member_jobs(self, job: FitJob) -> list[list[FitJob]]:
        """For each variant that the job's method is made from, its jobs on the same shard."""
        return [
            [
                other
                for other in self.fit_jobs()
                if (other.variant, other.shard) == (member, job.shard)
            ]
            for member in self.variants[job.variant].needs()
        ]

    def fit_stamp(self, job: FitJob) -> str:
        """The job's fingerprint, with those of the fits that it is made from."""
        return value_digest(*map(self.fit_fingerprint, chain([job], *self.member_jobs(job))))

    def fit_files(self) -> list[str]:
        return [self.fit_file(job) for job in self.fit_jobs()]


def method_fingerprint(method: Method, caller: str) -> tuple[dict[str, Any], str, str]:
    """`caller` is the file that hands the method its data and its seed."""
    calling = source_digest(f"workflow/{caller}", "workflow/unit.py")
    files = {path: file_digest(path) for path in method.files()}
    return method.model_dump() | files, method_code(method), calling


def method_code(method: Method) -> str:
    return code_digest(type(method).__module__, "tanglebank.inference")
