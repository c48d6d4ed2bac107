"""The one place where the config is checked and becomes a Workload."""

import os
import sys
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from tanglebank.data import READER_SETTINGS
from tanglebank.errors import InputError, listed, require_known
from tanglebank.methods import METHODS, method_class
from tanglebank.settings import Names, Settings
from tanglebank.workflow.analysis import NOT_A_PATH, AnalysisRequest, AnalysisSettings
from tanglebank.workflow.figures import check_figures
from tanglebank.workflow.ownership import checked_in_place, kept_apart, subset_folder
from tanglebank.workflow.selection import narrowed_studies
from tanglebank.workflow.study import Study
from tanglebank.workflow.variants import Named, require_folder_names
from tanglebank.workflow.workload import Workload

WORK = ("data", "analyses", "studies")
SECTION = "tanglebank"
# A key of the user's own that is at least this like one of ours is taken for a slip.
SLIP_LIKENESS = 0.8


class RunSettings(Settings):
    """The top level of the config. Any other key is for the analyses, or narrows the studies."""

    outdir: str | None = None
    seed: NonNegativeInt = 1
    block_size: PositiveInt | None = None
    memory_gb: PositiveFloat | None = None
    published_dir: Path | None = None
    only: Names | None = None
    analyses: Named = Field(default_factory=dict)
    studies: Named = Field(default_factory=dict)


def our_part(config: Mapping[str, Any]) -> dict[str, Any]:
    """Of the config of a workflow that imports ours: its section, or else the keys that we have."""
    if SECTION in config:
        if not isinstance(config[SECTION], Mapping):
            raise InputError(f"`{SECTION}` in the config must hold settings, such as `data`.")
        return dict(config[SECTION])
    groups: list[type[Settings]] = [RunSettings, AnalysisSettings, *map(method_class, METHODS)]
    known = READER_SETTINGS.union(*(group.model_fields for group in groups))
    others = [key for key in config if key not in known]
    for key in others:
        for meant in get_close_matches(str(key).casefold(), known, 1, SLIP_LIKENESS):
            raise InputError(
                f"The config has no key {key!r} (did you mean {meant!r}?). If it is one of your "
                f"own, put tanglebank's settings under `{SECTION}:`."
            )
    if others:
        print(f"tanglebank: these keys are taken to be yours: {listed(others)}.", file=sys.stderr)
    return {key: value for key, value in config.items() if key in known}


def make_workload(
    given: Mapping[str, Any], defaults_file: str | Path, check_data: bool = True
) -> Workload:
    """`given` is what `--config` and `--configfile` say.

    If it names any work, that alone runs, and its studies extend the default ones of their name.
    """
    defaults = yaml.safe_load(Path(defaults_file).read_text("utf-8"))
    config = dict(defaults)
    if any(key in given for key in WORK):
        config = {key: value for key, value in defaults.items() if key not in WORK}
    config = {key: value for key, value in (config | dict(given)).items() if value is not None}
    run = RunSettings.parse(
        {key: config[key] for key in config if key in RunSettings.model_fields}, "config"
    )
    rest = {key: value for key, value in config.items() if key not in RunSettings.model_fields}

    def request(name: str, folder: str, entry: Mapping[str, Any]) -> AnalysisRequest:
        entry = {"seed": run.seed, **entry, **rest}
        return AnalysisRequest(name, folder, entry, run.block_size, run.memory_gb)

    if "data" in rest:
        stem = Path(str(rest["data"])).stem
        outdir = _folder(run.outdir or "results/" + stem.translate(str.maketrans("{}<>", "()()")))
        requests, studies = [request(stem, outdir, {})], []
    else:
        outdir, names = _folder(run.outdir or "results"), [*run.analyses, *run.studies]
        require_folder_names(names, "analysis or study")
        if len(set(names)) < len(names) or not names:
            raise InputError(
                "The config needs `data`, or `analyses` and `studies` with distinct names."
            )
        require_known(run.only or (), names, "`only` names no analysis or study")
        chosen = run.only or names
        requests = [
            request(name, f"{outdir}/{name}", entry)
            for name, entry in run.analyses.items()
            if name in chosen
        ]
        studies = [
            _study(name, outdir, run, defaults, is_given="studies" in given)
            for name in run.studies
            if name in chosen
        ]
        if rest or len(studies) < len(run.studies):
            outdir = subset_folder(outdir, [[study.name for study in studies], rest])
        if studies and rest:
            studies = narrowed_studies(studies, rest, [*RunSettings.model_fields, *WORK])

    workload = Workload(
        outdir,
        requests={each.folder: each for each in requests},
        analyses={},
        studies={study.folder: study for study in studies},
        published_dir=run.published_dir,
        memory_gb=run.memory_gb,
    )
    for each in requests if check_data else ():
        analysis = kept_apart(checked_in_place(each))
        workload.analyses |= dict.fromkeys([each.folder, analysis.folder], analysis)
    for owner in workload.owners():
        owner.require_free()
    return workload


def _study(
    name: str, outdir: str, run: RunSettings, defaults: Mapping[str, Any], is_given: bool
) -> Study:
    entry = (defaults.get("studies") or {}).get(name, {}) | run.studies[name]
    study = Study.checked(name, f"{outdir}/{name}", entry, run.seed, f"{outdir}/published")
    # A study may lack what the figures that it inherits need. Those are left out when drawing.
    if not is_given or "figures" in run.studies[name]:
        check_figures(study)
    return study


def _folder(given: str) -> str:
    folder = os.path.normpath(Path(given).expanduser())
    # Snakemake wants no './' at the start of a path.
    folder = str(Path.cwd()) if folder == "." else folder
    if found := NOT_A_PATH.search(folder):
        raise InputError(f"outdir={folder!r}: Snakemake cannot write to a path with {found[0]}.")
    nearest = next(path for path in (Path(folder), *Path(folder).parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"outdir={given!r}: {nearest} is not a folder that can be written to.")
    return folder
