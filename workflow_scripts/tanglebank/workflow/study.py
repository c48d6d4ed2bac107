"""A study: some methods on replicate data sets from every combination of its factors."""

import itertools
import json
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Self, get_args

import pandas as pd
from pydantic import BeforeValidator, Field, PositiveInt

from tanglebank.archive import read_archive
from tanglebank.digests import code_digest, source_digest, value_digest
from tanglebank.errors import InputError, require_known
from tanglebank.inference import Inference
from tanglebank.methods import Method, NetworkMethod
from tanglebank.network import Network
from tanglebank.settings import Names, Settings, split_names
from tanglebank.simulate.published.files import FILES
from tanglebank.simulate.registry import simulator_class
from tanglebank.simulate.simulator import Simulation, Simulator
from tanglebank.studies.schema import TableName, detail_tables
from tanglebank.workflow.investigation import DRAWING, FitJob, Investigation
from tanglebank.workflow.resources import Needs, Size, fit_needs, gathering_needs, simulation_needs
from tanglebank.workflow.variants import Named, make_variants
from tanglebank.workflow.warming import warm_up

Level = bool | int | float | str | None
Levels = Annotated[list[Level], BeforeValidator(split_names), Field(min_length=1)]

# A data set's size is unknown until it is simulated. This covers each simulator's defaults.
SIMULATED = Size(samples=700, variables=20, targets=10, regulators=14)


class StudySettings(Settings):
    """docs/studies.md describes each."""

    simulator: str
    description: str = ""
    settings: dict[str, Any] = Field(default_factory=dict)
    factors: dict[str, Levels] = Field(default_factory=dict)
    replicates: PositiveInt = 1
    methods: Named
    options: dict[str, Any] = Field(default_factory=dict)
    split: Names = ()
    blocks: PositiveInt = 1
    figures: Named = Field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Case:
    """One replicate of one combination of levels."""

    levels: dict[str, Level]
    replicate: int
    simulator: Simulator
    shard: str

    @property
    def labels(self) -> dict[str, Level]:
        return {**self.levels, "replicate": self.replicate}

    @property
    def key(self) -> tuple[Level, ...]:
        return tuple(self.labels.values())

    @cached_property
    def run_name(self) -> str:
        """Seeds the simulator. Cases that differ only in how a run is observed share the run."""
        return self._name(exclude=set(self.simulator.observation_settings))

    @cached_property
    def data_name(self) -> str:
        """The same in every study, subset and shard that holds the data."""
        return self._name(exclude=set())

    def name_for(self, method: Method) -> str:
        """Seeds the method. Cases that it cannot tell apart have one name."""
        return self._name(exclude=set() if method.uses_rates else {"rates"})

    def _name(self, exclude: set[str]) -> str:
        settings = self.simulator.model_dump(mode="json", exclude=exclude, exclude_defaults=True)
        return json.dumps([type(self.simulator).__name__, settings, self.replicate], sort_keys=True)


@dataclass(frozen=True, eq=False)
class Study(Investigation):
    settings: StudySettings
    seed: int
    cases: list[Case]
    downloads: str

    @classmethod
    def checked(
        cls, name: str, folder: str, entry: Mapping[str, Any], seed: int, downloads: str
    ) -> Self:
        settings = StudySettings.parse(entry, f"study {name!r}")
        simulator = simulator_class(settings.simulator)
        variants = make_variants(settings.methods, {"seed": seed, **settings.options})
        options = {option for method in variants.values() for option in type(method).model_fields}
        known = options.union(simulator.model_fields)
        require_known(
            settings.factors, known, f"study {name!r}: a factor is a setting or an option, not"
        )
        require_known(settings.split, settings.factors, f"study {name!r}: `split` names no factor")

        place = {"folder": downloads} if simulator.files else {}
        cases, shards = [], dict[tuple[Level, ...], str]()
        for combination in itertools.product(*settings.factors.values()):
            given = dict(zip(settings.factors, combination, strict=True))
            own = {key: level for key, level in given.items() if key in simulator.model_fields}
            simulation = simulator.parse(settings.settings | own | place, f"study {name!r}")
            # Read back, so that '2' from the command line and 2.0 from a file are one level.
            levels = dict(given)
            for holder in (
                *(_with_levels(method, given, simulation) for method in variants.values()),
                simulation,
            ):
                read = holder.model_dump(mode="json", include=set(given))
                # A list, such as '2,10', stays the text that it was given as.
                levels |= {key: level for key, level in read.items() if isinstance(level, Level)}
            shard = shards.setdefault(
                tuple(levels[key] for key in settings.split), f"shard_{len(shards) + 1}"
            )
            replicates = range(1, settings.replicates + 1)
            cases += [Case(levels, replicate, simulation, shard) for replicate in replicates]
        if len({case.key for case in cases}) < len(cases):
            raise InputError(f"study {name!r}: a factor lists one of its levels twice.")
        return cls(name, folder, variants, settings, seed, cases, downloads)

    @cached_property
    def shards(self) -> dict[str, list[Case]]:
        shards: dict[str, list[Case]] = {}
        for case in self.cases:
            shards.setdefault(case.shard, []).append(case)
        return shards

    def published_files(self) -> list[str]:
        return [f"{self.downloads}/{name}" for name in self.cases[0].simulator.files]

    def data_file(self, shard: str) -> str:
        return f"{self.folder}/data/{shard}.npz"

    def runs_key(self, shard: str) -> str:
        cases = self.shards[shard]
        code = (
            code_digest(type(cases[0].simulator).__module__),
            source_digest("workflow/simulation.py", "archive.py"),
        )
        return value_digest(self.seed, sorted({case.run_name for case in cases}), code)

    def observed_key(self, shard: str) -> str:
        names = sorted({case.data_name for case in self.shards[shard]})
        code = code_digest("tanglebank.workflow.simulation")
        return value_digest(self.runs_key(shard), names, code)

    def simulation_needs(self, shard: str) -> Needs:
        return simulation_needs(SIMULATED, len({case.data_name for case in self.shards[shard]}))

    def fit_jobs(self) -> list[FitJob]:
        jobs = []
        for variant, method in self.variants.items():
            blocks = (
                self.settings.blocks
                if method.costly and not isinstance(method, NetworkMethod)
                else 1
            )
            jobs += [
                FitJob(variant, block, blocks, shard)
                for shard in self.shards
                for block in range(blocks)
            ]
        return jobs

    def fit_inputs(self, job: FitJob) -> list[str]:
        return [self.data_file(job.shard), *super().fit_inputs(job)]

    def data_key(self, job: FitJob) -> str:
        return self._shard_keys[job.shard]

    @cached_property
    def _shard_keys(self) -> dict[str, str]:
        return {
            shard: value_digest(self.observed_key(shard), [case.labels for case in cases])
            for shard, cases in self.shards.items()
        }

    def fit_needs(self, job: FitJob) -> Needs:
        cases = len(self.shards[job.shard])
        return fit_needs(self.variants[job.variant], SIMULATED, job.blocks, cases)

    def fit_threads(self, job: FitJob) -> int:
        """A study has jobs enough for the cores, and they use them better than threads do."""
        return 1

    def gathering_needs(self) -> Needs:
        fits = [(method, SIMULATED) for method in self.variants.values()]
        return gathering_needs(fits, scored=True, data_sets=max(map(len, self.shards.values())))

    def fit(
        self, job: FitJob, threads: int = 1
    ) -> tuple[dict[tuple[Level, ...], Network], pd.DataFrame]:
        # Loading the kernels would otherwise count as the first data set's CPU time.
        warm_up([self.variants[job.variant]])
        networks, tables, fitted = {}, [], dict[Hashable, Network]()
        members = [
            [read_archive(self.fit_file(part)) for part in jobs] for jobs in self.member_jobs(job)
        ]
        for case, simulation in self.simulations(job.shard):
            method = _with_levels(self.variants[job.variant], case.levels, case.simulator)
            # Cases that look alike to a method share a fit. An ensemble's members may still differ.
            fit = case.key if members else (case.name_for(method), repr(method))
            if fit not in fitted:
                inference = Inference(
                    simulation.data,
                    _told_of(method, simulation),
                    [case.name_for(method)],
                    [Network.joined(block[case.key] for block in blocks) for blocks in members],
                )
                targets = job.share_of(inference.usable_targets())
                # A study shows both edges of a pair, as its sources do.
                fitted[fit] = replace(inference.run(targets, threads, predicts=False), paired=False)
            network = networks[case.key] = fitted[fit]
            if network.results:
                tables.append(network.edges.assign(**case.labels))
        return networks, pd.concat(tables) if tables else pd.DataFrame()

    def simulations(self, shard: str) -> Iterator[tuple[Case, Simulation]]:
        by_name = read_archive(self.data_file(shard))
        return ((case, by_name[case.data_name]) for case in self.shards[shard])

    def results(self) -> list[str]:
        names = ["scores", *detail_tables(self.settings.figures)]
        return [f"{self.folder}/{name}.tsv" for name in names]

    def other_results(self) -> list[str]:
        return [f"{self.folder}/{name}" for name in ("provenance.json", "figures/index.tsv")]

    def optional_tables(self) -> list[str]:
        return [f"{self.folder}/{name}.tsv" for name in get_args(TableName)]

    @cached_property
    def figures_key(self) -> str:
        code = code_digest("tanglebank.workflow.figures", "tanglebank.studies", *DRAWING)
        return value_digest(self.tables_key, list(self.settings.figures.items()), code)

    def provenance(self) -> dict[str, Any]:
        return {
            "study": self.settings.model_dump(exclude={"methods", "figures"}),
            "seed": self.seed,
            # A subset has fewer than the study's settings list.
            "levels": {
                label: list(dict.fromkeys(case.labels[label] for case in self.cases))
                for label in self.cases[0].labels
            },
            "sha256": {name: FILES[name].sha256 for name in self.cases[0].simulator.files},
        }


def _with_levels(method: Method, levels: Mapping[str, Level], simulator: Simulator) -> Method:
    """The method with those levels that are its options and not the simulator's settings."""
    names = set(type(method).model_fields).difference(type(simulator).model_fields)
    options = {name: level for name, level in levels.items() if name in names}
    return method.parse(method.model_dump() | options, method.name) if options else method


def _told_of(method: Method, simulation: Simulation) -> Method:
    """The method with what the data set says of its candidates, where the study has not."""
    own = {name: value for name, value in method if value or name not in simulation.options}
    given = {name: value for name, value in simulation.options.items() if name in dict(method)}
    told = method.parse(given | own, method.name) if given else method
    return told.model_copy(update={"forbidden": (*method.forbidden, *simulation.forbidden)})
