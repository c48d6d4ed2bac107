"""What analyses and studies have in common: a folder, method variants, and jobs that fit them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tanglebank.digests import code_digest
from tanglebank.methods import Method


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
        """Changes when the job's result may, other than through its input files."""

    @abstractmethod
    def fit(self, job: FitJob) -> tuple[object, pd.DataFrame]:
        """The job's result for later rules, and its edges."""

    @abstractmethod
    def outputs(self) -> list[str]: ...

    @abstractmethod
    def provenance(self) -> dict[str, Any]:
        """The resolved settings and inputs."""

    def fit_file(self, job: FitJob) -> str:
        return f"{self.folder}/{job.stem}.pickle"

    def fit_files(self) -> list[str]:
        return [self.fit_file(job) for job in self.fit_jobs()]


def method_fingerprint(method: Method) -> tuple[dict[str, Any], str]:
    return method.model_dump(), code_digest(type(method).__module__, "tanglebank.inference")
