"""The `tanglebank` command: one analysis with a progress bar, or Snakemake with this workflow."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import files
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import yaml
lazy from snakemake.cli import main as snakemake

from tanglebank import __version__
from tanglebank.errors import InputError
from tanglebank.terminal.watching import watch

SHIPPED = ("configs/", "profiles/")
HELP = """\
Infer a gene network from a time series, or species' interactions from a survey.

  tanglebank FILE [KEY=VALUE ...] [--cores N] [--configfile SETTINGS.yaml]

FILE is a table in text or in a workbook. The analysis runs on all cores and writes edges.tsv and
report.html to results/NAME/. Running it again does only what is missing or out of date.

  tanglebank genes.csv scale=ct inputs=light
  tanglebank 'plots.xlsx#June' environment=pH,slope outdir=june

Common settings. Join several names with commas.
  outdir=FOLDER      where the results go
  methods=NAMES      such as hbr,lasso; the default is the best that takes the data
  targets=NAMES      the variables whose regulators are wanted
  regulators=NAMES   the variables that may regulate, or a file that lists them
  inputs=NAMES       in a series: columns that regulate and are not regulated
  scale=SCALE        in a series: what the numbers are, such as ct or log2
  environment=NAMES  in a survey: columns that describe the site
  missing=WORDS      what stands for a missing value
  truth=FILE         known edges to score the result against
  predict=FILE       a table like the data's, whose empty cells the network fills in
  checks=false       skip the checks of whether to believe the network
In Python, help(tanglebank.read_series) and help(tanglebank.read_survey) list all settings.

Snakemake's arguments work too, and show its full log. `snakemake --help` lists them.

  tanglebank genes.csv --dry-run
  tanglebank --cores 8 --configfile configs/paper.yaml
  tanglebank --version"""


def main() -> None:
    arguments, root = sys.argv[1:], workflow_folder()
    if not arguments or {"-h", "--help"}.intersection(arguments):
        print(HELP)
    elif arguments == ["--version"]:
        print(__version__)
    else:
        try:
            _run([_found(argument, root) for argument in arguments], root)
        except (InputError, OSError) as error:
            sys.exit(f"tanglebank: {error}")


def workflow_folder() -> Path:
    """The checkout that holds this package, or else where the installer put the workflow."""
    checkout = Path(__file__).resolve().parents[2]
    if (checkout / "workflow_scripts" / "tanglebank").is_dir():
        return checkout
    snakefile = next(path for path in files("tanglebank") or () if path.name == "Snakefile")
    return Path(snakefile.locate()).resolve().parent


def _found(argument: str, root: Path) -> str:
    """`configs/paper.yaml` or `profiles/slurm` is the workflow's, unless the user has their own."""
    shipped = argument.startswith(SHIPPED) and (root / argument).exists()
    return str(root / argument) if shipped and not Path(argument).exists() else argument


def _run(arguments: list[str], root: Path) -> None:
    start = ["--snakefile", str(root / "Snakefile")]
    given = parse(arguments)
    if given is None:
        snakemake([*start, *arguments])
        return
    # `--config` would make a list of '-' and a number of '2027_01_04', so the settings go in a
    # file, in a folder that a cluster's nodes can see.
    Path(".snakemake").mkdir(exist_ok=True)
    with NamedTemporaryFile("w", suffix=".json", dir=".snakemake") as settings:
        json.dump(given.settings, settings)
        settings.flush()
        start += ["--cores", given.cores, "--configfile", *given.configfiles, settings.name]
        if given.others:
            snakemake([*start, *given.others])
        else:
            # Forced, so that the results are named even if they are up to date.
            sys.exit(watch(lambda: snakemake([*start, "--forcerun", "all"])))


def parse(arguments: Sequence[str]) -> Namespace | None:
    """An analysis's `settings`, `cores`, `configfiles` and `others` of Snakemake's arguments.

    None if no data file is named, so that all the arguments are Snakemake's.
    """
    parser = ArgumentParser("tanglebank", add_help=False, allow_abbrev=False)
    parser.add_argument("--cores", "-c", nargs="?", const="all", default="all")
    parser.add_argument("--config", "-C", nargs="*", default=[])
    parser.add_argument("--configfiles", "--configfile", nargs="*", default=[])
    given, rest = parser.parse_known_args(arguments)
    count = next((place for place, word in enumerate(rest) if word.startswith("-")), len(rest))
    if not count:
        return None
    file, *pairs = rest[:count]
    # Snakemake never runs without an option, and none of its targets looks like a setting.
    if (
        count < len(arguments)
        and not any("=" in pair for pair in pairs)
        and _is_target(file, given)
    ):
        return None
    given.settings, given.others = _settings(file, [*pairs, *given.config]), rest[count:]
    return given


def _is_target(word: str, given: Namespace) -> bool:
    """Whether this names a rule or a result for Snakemake to make, and not the user's data."""
    config: dict[str, Any] = {}
    for path in given.configfiles:
        # Snakemake says what is wrong with it.
        with suppress(yaml.YAMLError, TypeError, ValueError):
            config |= yaml.safe_load(Path(path).read_bytes())
    config |= dict(pair.partition("=")[::2] for pair in given.config)
    outdir = Path(str(config.get("outdir") or "results")).expanduser().resolve()
    exists = any(map(os.path.exists, (word, word.rpartition("#")[0])))
    return not exists or Path(word).resolve().is_relative_to(outdir)


def _settings(file: str, pairs: Sequence[str]) -> dict[str, Any]:
    settings = {"data": file}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(
                f"{pair!r} is not KEY=VALUE. Name one file, put quotes around a name with spaces, "
                "and join names with commas."
            )
        if key in settings:
            raise InputError(f"`{key}` is given twice.")
        settings[key] = _value(value)
    return settings


def _value(text: str) -> Any:
    """The text as it was typed, unless it is empty, or a list or mapping in YAML's brackets."""
    if text[:1] + text[-1:] in ("[]", "{}"):
        with suppress(yaml.YAMLError):
            return yaml.load(text, yaml.BaseLoader)
    return text or None
