"""An analysis: some methods on one of the user's files."""

import math
import os
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from tanglebank.archive import content_digest, read_archive
from tanglebank.data import READER_SETTINGS, Data, Series, files_named, read_data, spellings
from tanglebank.data.forms import Form
from tanglebank.data.rows import split_sheet
from tanglebank.defaults import with_default_method
from tanglebank.digests import file_digest
from tanglebank.errors import InputError, require_known
from tanglebank.evaluate.curves import auc
from tanglebank.inference import Inference
from tanglebank.methods import METHODS, Method, NetworkMethod, StagedMethod
from tanglebank.network import FEWEST_PER_TARGET, MOST_EDGES, Network
from tanglebank.settings import Settings, split_names
from tanglebank.workflow.investigation import FitJob, Investigation
from tanglebank.workflow.resources import Needs, Size, fit_needs, gathering_needs, require_memory
from tanglebank.workflow.variants import Named, make_variants, method_name

# A job takes a second to start, which is a tenth of a costly target or many cheap ones. Jobs of
# cheap targets grow in both number and size: one for 50 targets, and seven for 2,000.
MOST_JOBS = 32
CHEAP_TARGETS_IN_ONE_JOB = 50
# Candidate edges in a job that follows a shared stage: a few seconds, and 100 MB.
STAGED_EDGES_IN_ONE_JOB = 4_000_000
# Up to this many, `targets` picks from the full run's numbers. Beyond, it is what cuts a file down.
WHOLE_TARGETS = 50
# Snakemake reads braces in a path as a wildcard and <name> as a variable, and has no escape.
NOT_A_PATH = re.compile(r"[{}]|<[a-z][a-z0-9_]*>")
# How a setting that names a file shows it before the file is made.
TABLE_FILE = re.compile(r"(?i).*\.(csv|tsv|tab|txt|xlsx|xlsm|gz|zip)")


class AnalysisSettings(Settings):
    """The other keys of an analysis are the reader's settings and the methods' options."""

    data: str
    methods: Named | None = None
    truth: str | None = None
    directed: bool = True


@dataclass(frozen=True, eq=False)
class AnalysisRequest:
    """An analysis as the config gives it, before its files are read."""

    name: str
    folder: str
    entry: dict[str, Any]
    block_size: int | None = None
    memory_gb: float | None = None

    def _settings(self) -> AnalysisSettings:
        own = {key: self.entry[key] for key in AnalysisSettings.model_fields if key in self.entry}
        return AnalysisSettings.parse(own, f"analysis {self.name!r}")

    def method_names(self) -> dict[str, str]:
        """By variant. If none is named, the data decide."""
        entries = self._settings().methods or {name: {} for name in METHODS}
        return {variant: method_name(variant, entry) for variant, entry in entries.items()}

    def files(self) -> list[str]:
        """The data, and the other tables that the settings name."""
        settings = self._settings()
        paths = [split_sheet(path)[0] for path in (settings.data, settings.truth) if path]
        others = {key: value for key, value in self.entry.items() if key not in ("data", "truth")}
        paths += _table_files(others)
        return [os.path.normpath(p) for p in dict.fromkeys(paths) if not NOT_A_PATH.search(p)]

    def checked(self) -> Analysis:
        """Read the file and pose every problem, so that any fault shows before a job starts."""
        settings = self._settings()
        reading = {key: value for key, value in self.entry.items() if key in READER_SETTINGS}
        taken = {*AnalysisSettings.model_fields, *reading}
        options = {key: value for key, value in self.entry.items() if key not in taken}
        data = read_data(settings.data, reading)
        reading["kind"] = data.kind

        def planned(entries: Named) -> Analysis:
            variants = _variants(entries, options, data)
            # Before the problems are posed, which for a run that is too large takes minutes.
            sizes = {variant: _size(data, method) for variant, method in variants.items()}
            fits = [(variants[variant], size) for variant, size in sizes.items()]
            needs = gathering_needs(fits, scored=bool(settings.truth))
            require_memory(settings.data, needs, self.memory_gb)
            analysis = Analysis(
                self.name,
                self.folder,
                variants,
                settings,
                reading,
                targets={
                    variant: _usable_targets(Inference(data, method), settings)
                    for variant, method in variants.items()
                },
                files=[path for path in self.files() if Path(path).is_file()],
                checksums=_checksums(settings, reading),
                values_digest=_values_digest(data),
                sizes=sizes,
                block_size=self.block_size,
                form=data.form,
            )
            for job in analysis.fit_jobs():
                require_memory(settings.data, analysis.fit_needs(job), self.memory_gb)
            return analysis

        if settings.methods is not None:
            return planned(settings.methods)
        analysis, reason = with_default_method(lambda name: planned({name: {}}), data, options)
        if reason:
            print(f"tanglebank: {reason}", file=sys.stderr)
        return replace(analysis, default_reason=reason)


@dataclass(frozen=True, eq=False)
class Analysis(Investigation):
    settings: AnalysisSettings
    reading: dict[str, Any]
    targets: dict[str, list[str]]
    """Those that each variant can fit."""
    files: list[str]
    checksums: dict[str, str]
    """Of the data and the truth, and by path of each other file that the reader takes."""
    values_digest: str
    sizes: dict[str, Size]
    block_size: int | None
    form: Form
    default_reason: str | None = None
    """Why the method is not the usual default, if the user named none."""

    @property
    def is_survey(self) -> bool:
        return self.reading["kind"] == "survey"

    def read(self) -> Data:
        data = read_data(self.settings.data, self.reading)
        if _values_digest(data) != self.values_digest:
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
        if isinstance(method, StagedMethod):
            jobs = self.sizes[variant].edges / STAGED_EDGES_IN_ONE_JOB
        else:
            jobs = targets if method.costly else math.sqrt(targets / CHEAP_TARGETS_IN_ONE_JOB)
        return min(math.ceil(jobs), MOST_JOBS)

    def target_named(self, stem: str) -> str | None:
        """In a file's name, a target's `/` is written `%2F`, as in an address."""
        known = set().union(*self.targets.values())
        return next((name for name in (stem, unquote(stem)) if name in known), None)

    def jobs_of(self, stem: str) -> list[FitJob]:
        """For each variant that can fit the target with a file of this name, the job that does."""
        target = self.target_named(stem) or stem
        require_known([target], set().union(*self.targets.values()), "There is no target")
        return [job for job in self.fit_jobs() if target in job.share_of(self.targets[job.variant])]

    def target_tables(self) -> list[str]:
        """The files in `targets/` that are named after one."""
        paths = Path(self.folder).glob("targets/*.tsv")
        return sorted(str(path) for path in paths if self.target_named(path.stem))

    def fit_needs(self, job: FitJob) -> Needs:
        return fit_needs(self.variants[job.variant], self.sizes[job.variant], job.blocks)

    def gathering_needs(self) -> Needs:
        fits = [(self.variants[name], size) for name, size in self.sizes.items()]
        return gathering_needs(fits, scored=bool(self.settings.truth))

    def data_key(self, job: FitJob) -> str:
        return self.values_digest

    def shared_files(self, job: FitJob) -> list[str]:
        """A method's only job works out the shared stage itself."""
        is_apart = isinstance(self.variants[job.variant], StagedMethod) and job.blocks > 1
        return [f"{self.folder}/fits/{job.variant}/shared.npz"] if is_apart else []

    def shared_key(self, variant: str) -> str:
        return self.fit_key(FitJob(variant, block=0, blocks=1))

    def shared_stage(self, variant: str) -> object:
        return Inference(self.read(), self.variants[variant]).shared_stage()

    def fit_inputs(self, job: FitJob) -> list[str]:
        return [*self.shared_files(job), *super().fit_inputs(job)]

    def fit(self, job: FitJob, threads: int = 1) -> tuple[Network, pd.DataFrame]:
        members = [self._network(member) for member in self.variants[job.variant].needs()]
        inference = Inference(self.read(), self.variants[job.variant], finished=members)
        # Unusable targets are shared out too, so that each block records why it left them.
        unusable = sorted(set(inference.targets).difference(self.targets[job.variant]))
        targets = [*job.share_of(self.targets[job.variant]), *job.share_of(unusable)]
        network = inference.run(targets, threads, *map(read_archive, self.shared_files(job)))
        size = self.sizes[job.variant]
        per_target = max(MOST_EDGES // size.targets, FEWEST_PER_TARGET)
        return network, network.best_edges(per_target if size.edges > MOST_EDGES else None)

    def networks(self) -> dict[str, Network]:
        return {variant: self._network(variant) for variant in self.variants}

    def _network(self, variant: str) -> Network:
        jobs = self._jobs[variant].values()
        network = Network.joined(read_archive(self.fit_file(job)) for job in jobs)
        notes = (*filter(None, [self.default_reason]), *network.notes)
        if predictor := network.predictor:
            # The fit outlives a change in how its data are written.
            predictor = replace(predictor, like=replace(predictor.like, form=self.form))
        return replace(network, notes=notes, predictor=predictor)

    def results(self) -> list[str]:
        names = ["edges.tsv", "report.html", "network.graphml"]
        names += ["undirected.tsv"] if self.is_survey else []
        if any(isinstance(method, StagedMethod) for method in self.variants.values()):
            names += ["regulators.tsv", "activities.tsv", "known_edges.tsv"]
        names += ["scores.tsv"] if self.settings.truth else []
        return [f"{self.folder}/{name}" for name in names]

    def other_results(self) -> list[str]:
        names = ["convergence.tsv", "networks.npz", "provenance.json", "figures/index.tsv"]
        names += ["boundaries.tsv", "coefficients.tsv"] if self.is_survey else []
        return [f"{self.folder}/{name}" for name in names]

    def provenance(self) -> dict[str, Any]:
        settings = self.settings.model_dump(exclude={"methods"}) | self.reading
        return {"analysis": settings, "default": self.default_reason, "sha256": self.checksums}


def _variants(entries: Named, options: Mapping[str, Any], data: Data) -> dict[str, Method]:
    other_keys = [*READER_SETTINGS, *AnalysisSettings.model_fields, "outdir"]
    variants = make_variants(entries, options, other_keys, spellings(data))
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
    steady = len(data.steady.levels) if isinstance(data, Series) and data.steady else 0
    return Size(len(data.levels) + steady, len(data.variables), len(targets), len(regulators))


def _checksums(settings: AnalysisSettings, reading: Mapping[str, Any]) -> dict[str, str]:
    paths = {path: path for path in files_named(reading)} | {"data": settings.data}
    paths |= {"truth": settings.truth} if settings.truth else {}
    return {name: file_digest(split_sheet(path)[0]) for name, path in paths.items()}


def _values_digest(data: Data) -> str:
    """The notes and the form say how a file was written, which no fit depends on."""
    return content_digest(replace(data, notes=(), form=Form()))


def _table_files(setting: object) -> Iterator[str]:
    if isinstance(setting, Mapping):
        yield from _table_files([value for key, value in setting.items() if key != "command"])
    elif isinstance(setting, list | tuple):
        for each in setting:
            yield from _table_files(each)
    elif isinstance(setting, str | Path):
        # Unlike Path's, this test takes a list of names that is too long for a path.
        texts = [str(setting)] if os.path.lexists(setting) else split_names(str(setting))
        yield from filter(TABLE_FILE.fullmatch, (split_sheet(text)[0] for text in texts))
