"""An analysis: some methods on one of the user's files."""

import math
import os
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from tanglebank.archive import content_digest, read_archive
from tanglebank.checks.running import Chosen, checks_for
from tanglebank.checks.verdicts import with_checks
from tanglebank.data import READER_SETTINGS, Data, Series, files_named, read_data, spellings
from tanglebank.data.forms import Form
from tanglebank.data.rows import split_sheet
from tanglebank.defaults import with_default_method
from tanglebank.digests import code_files, file_digest, source_digest, value_digest
from tanglebank.errors import InputError, require_known
from tanglebank.evaluate.curves import auc
from tanglebank.evidence import CHECKS
from tanglebank.inference import Inference
from tanglebank.methods import METHODS, GenerativeMethod, Method, NetworkMethod, StagedMethod
from tanglebank.network import FEWEST_PER_TARGET, MOST_EDGES, Network
from tanglebank.predicting import cannot_predict
from tanglebank.settings import Settings, split_names
from tanglebank.workflow.investigation import READING, FitJob, Investigation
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
    checks: Chosen = CHECKS
    predict: str | None = None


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
        named = settings.data, settings.truth, settings.predict
        paths = [split_sheet(path)[0] for path in named if path]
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
            if settings.predict and not any(map(_predicts, variants.values())):
                raise cannot_predict(*variants)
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
        network = Network.joined(map(read_archive, self.variant_fits(variant)))
        notes = (*filter(None, [self.default_reason]), *network.notes)
        if predictor := network.predictor:
            # The fit outlives a change in how its data are written.
            predictor = replace(predictor, like=replace(predictor.like, form=self.form))
        return replace(network, notes=notes, predictor=predictor)

    def variant_fits(self, variant: str) -> list[str]:
        return list(map(self.fit_file, self._jobs[variant].values()))

    def _check_files(self, variant: str) -> dict[str, str]:
        names = checks_for(self.variants[variant], self.settings.checks)
        return {name: f"{self.folder}/fits/{variant}/{name}.npz" for name in names}

    def check_files(self) -> list[str]:
        return [path for variant in self.variants for path in self._check_files(variant).values()]

    def check_key(self, variant: str) -> str:
        """Fitted values are in the file's units, which the level of its references sets."""
        code = source_digest(*code_files("tanglebank.checks", without=READING))
        return value_digest(self.shared_key(variant), self.form.reference, code)

    @cached_property
    def checks_key(self) -> str:
        return value_digest(self.tables_key, list(map(self.check_key, self.variants)))

    def check(self, variant: str, name: str, threads: int = 1) -> object:
        network = self._network(variant) if name == "fitted" else None
        inference = Inference(self.read(), self.variants[variant])
        return inference.check(name, self.targets[variant], threads, network)

    def checked_networks(self) -> dict[str, Network]:
        networks = self.networks()
        for variant, network in networks.items():
            if files := self._check_files(variant):
                parts = {name: read_archive(path) for name, path in files.items()}
                networks[variant] = with_checks(network, parts)
        return networks

    def results(self) -> list[str]:
        return self._paths(
            {
                "edges.tsv report.html network.graphml": True,
                "undirected.tsv": self.is_survey,
                "regulators.tsv activities.tsv": self._has(StagedMethod),
                "scores.tsv": self.settings.truth,
                "predictions.tsv": self.settings.predict,
            }
        )

    def other_results(self) -> list[str]:
        always = "networks.npz provenance.json figures/index.tsv"
        return self._paths({always: True, "checks.npz": self.check_files()})

    def optional_tables(self) -> list[str]:
        maps = {"boundaries.tsv coefficients.tsv": self.is_survey}
        return self._paths({"convergence.tsv": True} | maps | self._model_tables())

    def findings(self) -> list[str]:
        """The optional tables that are among the main results."""
        return self._paths(self._model_tables() | {"held_out.tsv": self.check_files()})

    def _model_tables(self) -> dict[str, Any]:
        own = "responses.tsv variation.tsv" if self.is_survey else "knockouts.tsv"
        return {"known_edges.tsv": self._has(StagedMethod), own: self._has(GenerativeMethod)}

    def _has(self, kind: type) -> bool:
        return any(isinstance(method, kind) for method in self.variants.values())

    def _paths(self, wanted: Mapping[str, object]) -> list[str]:
        """Each key has some names, and its value says whether the analysis has them."""
        names = (name for names, has in wanted.items() if has for name in names.split())
        return [f"{self.folder}/{name}" for name in names]

    def provenance(self) -> dict[str, Any]:
        settings = self.settings.model_dump(exclude={"methods"}) | self.reading
        record = {"analysis": settings, "default": self.default_reason, "sha256": self.checksums}
        return record | {"fits": self.fits_key}

    @property
    def fits_key(self) -> str:
        """Tells `tb.load` which fits some checks are of."""
        return value_digest(self.values_digest, self._method_keys)


def _variants(entries: Named, options: Mapping[str, Any], data: Data) -> dict[str, Method]:
    other_keys = [*READER_SETTINGS, *AnalysisSettings.model_fields, "outdir"]
    variants = make_variants(entries, options, other_keys, spellings(data))
    if len(data.targets) <= WHOLE_TARGETS:
        for variant, method in variants.items():
            if isinstance(method, NetworkMethod) and method.targets:
                variants[variant] = method.kept_whole()
    return variants


def _usable_targets(inference: Inference, settings: AnalysisSettings) -> list[str]:
    """Also refuses a truth that they could not be scored against, and a table to predict that
    does not fit the data."""
    targets = inference.usable_targets()
    if settings.predict and _predicts(inference.method):
        inference.require_predictable(settings.predict, targets)
    if settings.truth:
        auc(inference.candidate_pairs(targets).assign(score=0.0), settings.truth, settings.directed)
    return targets


def _predicts(method: Method) -> bool:
    return isinstance(method, GenerativeMethod)


def _size(data: Data, method: Method) -> Size:
    targets, regulators = method.targets or data.targets, method.regulators or data.regulators
    steady = len(data.steady.levels) if isinstance(data, Series) and data.steady else 0
    return Size(len(data.levels) + steady, len(data.variables), len(targets), len(regulators))


def _checksums(settings: AnalysisSettings, reading: Mapping[str, Any]) -> dict[str, str]:
    paths = {path: path for path in files_named(reading)} | {"data": settings.data}
    paths |= {"truth": settings.truth} if settings.truth else {}
    paths |= {"predict": settings.predict} if settings.predict else {}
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
