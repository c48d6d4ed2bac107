"""An analysis: some methods on one of the user's files."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tanglebank.data import READER_SETTINGS, Data, files_named, read_data
from tanglebank.data.rows import split_sheet
from tanglebank.defaults import with_default_method
from tanglebank.digests import file_digest, value_digest
from tanglebank.errors import InputError
from tanglebank.evaluate.curves import auc
from tanglebank.inference import Inference
from tanglebank.methods import Method, NetworkMethod
from tanglebank.network import Network
from tanglebank.settings import Settings
from tanglebank.workflow.resources import Needs, Size, fit_needs, gathering_needs, require_memory
from tanglebank.workflow.storage import load
from tanglebank.workflow.unit import FitJob, Unit, method_fingerprint
from tanglebank.workflow.variants import Named, make_variants

# A job takes a second to start, which is a tenth of a costly target or many cheap ones. Jobs of
# cheap targets grow in both number and size: one for 50 targets, and seven for 2,000.
MOST_JOBS = 32
CHEAP_TARGETS_IN_ONE_JOB = 50
# Up to this many, `targets` picks from the full run's numbers. Beyond, it is what cuts a file down.
WHOLE_TARGETS = 50


class AnalysisSettings(Settings):
    """The other keys of an analysis are the reader's settings and the methods' options."""

    data: str
    methods: Named | None = None
    truth: str | None = None
    directed: bool = True


@dataclass(frozen=True, eq=False)
class Analysis(Unit):
    settings: AnalysisSettings
    reading: dict[str, Any]
    checksums: dict[str, str]
    """Of the data, and by path of each other file that the reader takes."""
    kind: str
    targets: dict[str, list[str]]
    """Those that each variant can fit."""
    sizes: dict[str, Size]
    block_size: int | None

    @classmethod
    def checked(
        cls,
        name: str,
        folder: str,
        entry: Mapping[str, Any],
        block_size: int | None,
        memory_gb: float | None,
    ) -> "Analysis":
        """Read the file and pose every problem, so that any fault shows before a job starts."""
        own = {key: value for key, value in entry.items() if key in AnalysisSettings.model_fields}
        reading = {key: value for key, value in entry.items() if key in READER_SETTINGS}
        options = {key: value for key, value in entry.items() if key not in own | reading}
        settings = AnalysisSettings.parse(own, f"analysis {name!r}")
        data = read_data(settings.data, reading)
        checksums = _checksums(settings.data, reading)
        reading["kind"] = data.kind

        def planned(entries: Named) -> "Analysis":
            variants = _variants(entries, options, data)
            # Before the problems are posed, which for a run that is too large takes minutes.
            sizes = {variant: _size(data, method) for variant, method in variants.items()}
            fits = [(variants[variant], size) for variant, size in sizes.items()]
            require_memory(settings.data, gathering_needs(fits), memory_gb)
            targets = {
                variant: _usable_targets(Inference(data, method), settings)
                for variant, method in variants.items()
            }
            analysis = cls(
                name,
                folder,
                variants,
                settings,
                reading,
                checksums,
                data.kind,
                targets,
                sizes,
                block_size,
            )
            for job in analysis.fit_jobs():
                require_memory(settings.data, analysis.fit_needs(job), memory_gb)
            return analysis

        if settings.methods is None:
            return with_default_method(lambda method: planned({method: {}}), data, options)[0]
        return planned(settings.methods)

    def read(self) -> Data:
        data = read_data(self.settings.data, self.reading)
        if _checksums(self.settings.data, self.reading) != self.checksums:
            raise InputError(f"{self.settings.data}: the input changed during the run. Run again.")
        return data

    def fit_jobs(self) -> list[FitJob]:
        counts = {variant: self._block_count(variant) for variant in self.variants}
        return [
            FitJob(name, block, count) for name, count in counts.items() for block in range(count)
        ]

    def _block_count(self, variant: str) -> int:
        method, targets = self.variants[variant], len(self.targets[variant])
        if isinstance(method, NetworkMethod):
            return 1
        if self.block_size:
            return math.ceil(targets / self.block_size)
        jobs = targets if method.costly else math.sqrt(targets / CHEAP_TARGETS_IN_ONE_JOB)
        return min(math.ceil(jobs), MOST_JOBS)

    def jobs_of(self, target: str) -> list[FitJob]:
        """For each variant that can fit the target, the job that does."""
        return [job for job in self.fit_jobs() if target in job.share_of(self.targets[job.variant])]

    def fit_needs(self, job: FitJob) -> Needs:
        return fit_needs(self.variants[job.variant], self.sizes[job.variant], job.blocks)

    def gathering_needs(self) -> Needs:
        return gathering_needs((self.variants[name], size) for name, size in self.sizes.items())

    def fit_inputs(self, job: FitJob) -> list[str]:
        return []

    def fit_fingerprint(self, job: FitJob) -> str:
        method = method_fingerprint(self.variants[job.variant], "analysis.py")
        return value_digest(self.checksums, self.reading, method, job.blocks)

    def fit(self, job: FitJob) -> tuple[Network, pd.DataFrame]:
        members = [self._network(member) for member in self.variants[job.variant].needs()]
        inference = Inference(self.read(), self.variants[job.variant], finished=members)
        # Unusable targets are shared out too, so that each block records why it left them.
        unusable = sorted(set(inference.targets).difference(self.targets[job.variant]))
        network = inference.run([*job.share_of(self.targets[job.variant]), *job.share_of(unusable)])
        return network, network.edges

    def networks(self) -> dict[str, Network]:
        return {variant: self._network(variant) for variant in self.variants}

    def _network(self, variant: str) -> Network:
        jobs = (job for job in self.fit_jobs() if job.variant == variant)
        return Network.joined(load(self.fit_file(job)) for job in jobs)

    def outputs(self) -> list[str]:
        names = ["edges.tsv", "report.html", "network.graphml"]
        names += ["undirected.tsv"] if self.kind == "survey" else []
        names += ["scores.tsv"] if self.settings.truth else []
        return [f"{self.folder}/{name}" for name in names]

    def side_outputs(self) -> list[str]:
        return [f"{self.folder}/{name}" for name in ("convergence.tsv", "provenance.json")]

    def provenance(self) -> dict[str, Any]:
        truth = (
            {"truth": file_digest(split_sheet(self.settings.truth)[0])}
            if self.settings.truth
            else {}
        )
        return {
            "analysis": self.settings.model_dump(exclude={"methods"}) | self.reading,
            "sha256": self.checksums | truth,
        }


def _variants(entries: Named, options: Mapping[str, Any], data: Data) -> dict[str, Method]:
    other_keys = [*READER_SETTINGS, *AnalysisSettings.model_fields, "outdir"]
    variants = make_variants(entries, options, other_keys, data.variables)
    if len(data.targets) <= WHOLE_TARGETS:
        for variant, method in variants.items():
            if isinstance(method, NetworkMethod) and method.targets:
                variants[variant] = method.kept_whole()
    return variants


def _usable_targets(inference: Inference, settings: AnalysisSettings) -> list[str]:
    """Also refuses a truth against which their edges could not be scored."""
    targets = inference.usable_targets()
    if settings.truth:
        auc(inference.candidate_pairs(targets).assign(score=0.0), settings.truth, settings.directed)
    return targets


def _size(data: Data, method: Method) -> Size:
    targets, regulators = method.targets or data.targets, method.regulators or data.regulators
    return Size(len(data.levels), len(data.variables), len(targets), len(regulators))


def _checksums(data: str, reading: Mapping[str, Any]) -> dict[str, str]:
    others = {path: file_digest(path) for path in files_named(reading)}
    return others | {"data": file_digest(split_sheet(data)[0])}
