"""The one place where the config is checked and becomes a Plan."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from tanglebank.errors import InputError, require_known
from tanglebank.settings import Names, Settings
from tanglebank.workflow.analysis import Analysis
from tanglebank.workflow.ownership import kept_apart, subset_folder
from tanglebank.workflow.plan import Plan
from tanglebank.workflow.selection import narrowed_studies
from tanglebank.workflow.study import Study
from tanglebank.workflow.variants import Named, require_folder_names

WORK = ("data", "analyses", "studies")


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


def make_plan(given: Mapping[str, Any], defaults_file: str | Path) -> Plan:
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

    if "data" in rest:
        stem = Path(str(rest["data"])).stem
        # Snakemake reads braces in a path as a wildcard.
        outdir = _folder(run.outdir or f"results/{stem.replace('{', '(').replace('}', ')')}")
        analysis = Analysis.checked(
            stem, outdir, {"seed": run.seed, **rest}, run.block_size, run.memory_gb
        )
        return Plan(outdir, [kept_apart(analysis)], [], None)

    outdir, names = _folder(run.outdir or "results"), [*run.analyses, *run.studies]
    require_folder_names(names, "analysis or study")
    if len(set(names)) < len(names) or not names:
        raise InputError(
            "The config needs `data`, or `analyses` and `studies` with distinct names."
        )
    require_known(run.only or (), names, "`only` names no analysis or study")
    analyses = [
        kept_apart(
            Analysis.checked(
                name,
                f"{outdir}/{name}",
                {"seed": run.seed, **entry, **rest},
                run.block_size,
                run.memory_gb,
            )
        )
        for name, entry in run.analyses.items()
        if name in (run.only or names)
    ]
    entries = {
        name: (defaults.get("studies") or {}).get(name, {}) | entry
        for name, entry in run.studies.items()
    }
    chosen = {name: entry for name, entry in entries.items() if name in (run.only or names)}
    studies = [
        Study.checked(name, f"{outdir}/{name}", entry, run.seed, f"{outdir}/published")
        for name, entry in chosen.items()
    ]
    if studies and rest:
        studies = narrowed_studies(studies, rest, [*RunSettings.model_fields, *WORK])
    whole = not rest and len(chosen) == len(entries)
    return Plan(
        outdir if whole else subset_folder(outdir, [list(chosen), rest]),
        analyses,
        studies,
        run.published_dir,
    )


def _folder(given: str) -> str:
    folder = os.path.normpath(Path(given).expanduser())
    # Snakemake wants no './' at the start of a path.
    folder = str(Path.cwd()) if folder == "." else folder
    if "{" in folder or "}" in folder:
        raise InputError(f"outdir={folder!r}: Snakemake cannot write to a path with braces in it.")
    nearest = next(path for path in (Path(folder), *Path(folder).parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"outdir={given!r}: {nearest} is not a folder that can be written to.")
    return folder
