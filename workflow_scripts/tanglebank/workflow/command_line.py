"""What the user typed, where Snakemake does not pass it on to a Snakefile."""

from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from tanglebank.data import READER_SETTINGS
from tanglebank.errors import InputError

TEXT_KEYS = READER_SETTINGS | {
    *("data", "truth", "predict", "outdir", "published_dir", "only"),
    *("targets", "regulators", "required", "forbidden", "priors"),
}


@dataclass(frozen=True)
class CommandLine:
    settings: list[str]
    reruns_on_params: bool
    runs_one_job: bool
    """Whether this is a Snakemake that the user's has started, as on a cluster's node."""

    @classmethod
    def of(cls, arguments: Sequence[str]) -> Self:
        parser = ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--config", "-C", nargs="*", default=[])
        parser.add_argument("--rerun-triggers", nargs="*", default=["params"])
        parser.add_argument("--target-jobs", nargs="*")
        given, _ = parser.parse_known_args(arguments[1:])
        return cls(given.config, "params" in given.rerun_triggers, bool(given.target_jobs))

    def as_typed(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """`--config` reads 2027_01_04 as a number, `-` as a list and `a #b.csv` as `a`. Only a
        value that starts as a list, a mapping or a quotation does is meant to be read as YAML."""
        typed = dict(config)
        for key, _, value in (setting.partition("=") for setting in self.settings):
            text = value.strip("'\"")
            is_yaml = text.lstrip()[:1] in "[{'\""
            if key in TEXT_KEYS and key in config and not is_yaml:
                typed[key] = config[key] if str(config[key]) == text else text
        return typed

    def require_submittable(self, folders: Sequence[str]) -> None:
        """Snakemake quotes a job's arguments for Python, and splits its paths at commas."""
        for text in (*folders, *self.settings):
            if repr(text) != f"'{text}'" or (text in folders and "," in text):
                raise InputError(
                    f"Snakemake cannot pass {text!r} to a cluster. Choose an `outdir` without "
                    "commas, apostrophes or backslashes, and put settings with the last two in a "
                    "config file."
                )
