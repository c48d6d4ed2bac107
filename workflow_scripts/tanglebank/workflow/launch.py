"""Where the workload meets Snakemake, whether ours is the main Snakefile or is imported.

This is the one module that holds Snakemake's objects. It uses the `rules` and `checkpoints` of a
Snakefile, and of `workflow` only the attributes that Snakemake's interface for executors declares.
"""

import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from snakemake.io import ancient
from snakemake.logging import logger

from tanglebank.archive import read_archive, write_archive
from tanglebank.digests import value_digest
from tanglebank.drafts import replacing
from tanglebank.errors import InputError
from tanglebank.methods import METHODS
from tanglebank.workflow.command_line import CommandLine
from tanglebank.workflow.config import make_workload, our_part
from tanglebank.workflow.gathering import PARTIAL_TABLES
from tanglebank.workflow.ownership import checked_in_place, foreign_files, lock
from tanglebank.workflow.salvage import write_partial_tables
from tanglebank.workflow.stamps import is_current, remove_if_ours
from tanglebank.workflow.storage import lacks_figures
from tanglebank.workflow.workload import Wildcards, any_of

NOTES = ".snakemake/tanglebank"
WORKLOADS_VARIABLE = "TANGLEBANK_WORKLOADS"
# Snakemake's default limit, which no local run comes near.
IDLE_JOBS_PER_SECOND = 100
# A workflow may import ours several times, and a job reads its Snakefile in the same order.
_IMPORTS = count()


class Launch:
    def __init__(
        self,
        snakefile: Path,
        config: Mapping[str, Any],
        workflow: Any,
        rules: Any,
        checkpoints: Any,
    ) -> None:
        self._standalone = snakefile.samefile(workflow.main_snakefile)
        self._workflow, self._rules, self._checkpoints = workflow, rules, checkpoints
        self._command, self._stored_as = CommandLine.of(sys.argv), f"{next(_IMPORTS)}.npz"
        _prepare_python(snakefile.parent / "workflow_scripts")

        stored = Path(os.environ.get(WORKLOADS_VARIABLE, NOTES), self._stored_as)
        with self._briefly():
            if self._command.runs_one_job and stored.exists():
                self.workload = read_archive(stored)
            else:
                given = self._command.as_typed(config) if self._standalone else our_part(config)
                defaults = snakefile.with_name("config.yaml")
                self.workload = make_workload(given, defaults, check_data=self._standalone)
                if not self._standalone:
                    self._store_workload()
        self.workload.check_when_made = self._check_when_made
        self._awaited = {value_digest(folder): folder for folder in self.workload.requests}

    @contextmanager
    def _briefly(self) -> Iterator[None]:
        """End with one line, and no traceback, on a fault that the user can mend."""
        try:
            yield
        except (InputError, OSError) as error:
            if self._standalone:
                sys.exit(f"tanglebank: {error}")
            # After a checkpoint, Snakemake would swallow the text of an exit.
            print(f"tanglebank: {error}", file=sys.stderr)
            sys.exit(1)

    def _store_workload(self) -> None:
        """A cluster job reads the Snakefile again. It takes the workload that it was submitted
        under, which spares checking the data and is safe from edits to the config meanwhile."""
        with replacing(Path(_run_folder().name, self._stored_as)) as draft:
            write_archive(draft, self.workload)

    def all_results(self, wildcards: Wildcards) -> list[str]:
        with self._briefly():
            return self.workload.all_results()

    def guard(self, name: str) -> Callable[[Wildcards], str]:
        """The first input of the rule with this name. It refuses to let a job replace a file that
        no run wrote, and has the job run again if its stamp lacks its parameter `key`. A parameter
        `optional` names the files that the job may write beside its outputs.

        Snakemake itself compares `key` with a record in the working directory. That fails if the
        record is lost, or if a run from another directory has since replaced the result.
        """

        @self._briefly()
        def signal(wildcards: Wildcards) -> str:
            # Snakemake has these settings only once the Snakefile has been read.
            _share_quick_components(self._workflow.group_settings.group_components)
            rule = getattr(self._rules, name)
            key, values = rule.params.key(wildcards), dict(wildcards.items())
            outputs, logs = (
                [str(path).format_map(values) for path in paths]
                for paths in (rule.output, rule.log)
            )
            if self._command.runs_one_job:
                return _signal(outputs[0], raised=False)
            beside = rule.params.get("optional", lambda wildcards: [])(wildcards)
            _require_replaceable(wildcards.folder, [*outputs, *logs, *beside])
            current = is_current(outputs[0], key) and not any(map(lacks_figures, outputs))
            stale = not current and any(map(os.path.exists, outputs))
            return _signal(outputs[0], raised=stale and self._command.reruns_on_params)

        return signal

    @property
    def awaited_analyses(self) -> str:
        return any_of(self._awaited)

    def awaited_files(self, wildcards: Wildcards) -> list[str]:
        """Those of an analysis. If all are there, the checkpoint counts as passed unless a rule is
        about to make one again, so they are checked before any job starts, and in a dry run."""
        passed = str(self._rules.await_data.output[0]).format(analysis=wildcards.analysis)
        with self._briefly():
            _require_unprefixed(passed, NOTES)
            files = self.workload.requests[self._awaited[wildcards.analysis]].files()
        if present := all(map(os.path.exists, files)):
            Path(passed).parent.mkdir(exist_ok=True)
            Path(passed).touch()
        return [_signal(passed, raised=not present), *files]

    def _check_when_made(self, folder: str) -> None:
        self._checkpoints.await_data.get(analysis=value_digest(folder))
        self.workload.analyses[folder] = checked_in_place(self.workload.requests[folder])
        self._store_workload()

    def start(self) -> None:
        folders = [owner.folder for owner in self.workload.owners()]
        with self._briefly():
            if self._workflow.executor_plugin.common_settings.local_exec:
                _lift_idle_rate_limit(self._workflow.scheduler)
            else:
                self._command.require_submittable(folders)
                self._store_workload()
            for folder in folders:
                lock(folder)
                remove_if_ours(*(Path(folder, name) for name in PARTIAL_TABLES))

    def salvage(self) -> None:
        tables = chain(*map(write_partial_tables, self.workload.investigations()))
        _announce("The methods that finished are in:", list(map(str, tables)))

    def name_results(self) -> None:
        _announce("Results:", list(filter(os.path.exists, self.workload.main_results())))


def _announce(heading: str, paths: list[str]) -> None:
    if paths:
        logger.info("\n".join([heading, *paths]), extra={"results": paths})


def _require_unprefixed(output: str, folder: str) -> None:
    if not output.startswith(folder):
        raise InputError("Set `outdir` in the module's config, in place of a `prefix`.")


def _require_replaceable(folder: str, paths: list[str]) -> None:
    """Snakemake deletes a job's outputs and log before it runs the job."""
    _require_unprefixed(paths[0], folder)
    for path in foreign_files(folder, paths):
        raise InputError(
            f"{path} is not as a run of tanglebank wrote it, and this run could replace it. "
            "Move it away, or choose another `outdir`."
        )


def _signal(output: str, raised: bool) -> str:
    """An input for the job that writes `output`: newly changed if raised, and else `ancient`."""
    # In a folder of its own, since Snakemake lists a folder once and then trusts its list.
    path = Path(NOTES, value_digest(output), "stale")
    if raised or not path.exists():
        with replacing(path) as draft:
            draft.write_text(uuid4().hex)
    return str(path) if raised else ancient(str(path))


@cache
def _run_folder() -> TemporaryDirectory[str]:
    """It lasts as long as this process, and jobs inherit its path."""
    Path(NOTES).mkdir(parents=True, exist_ok=True)
    folder = TemporaryDirectory(prefix="run-", dir=Path(NOTES).absolute())
    os.environ[WORKLOADS_VARIABLE] = folder.name
    return folder


def _share_quick_components(components: dict[str, int]) -> None:
    """So that `--group-components quick=N` covers every method's group."""
    if "quick" in components:
        for method in METHODS:
            components.setdefault(f"quick_{method}", components["quick"])


def _lift_idle_rate_limit(scheduler: Any) -> None:
    """Under a limit, each finished job leaves a timer that has the scheduler look over all waiting
    jobs every second. Some hundreds of those fill a core, and no option turns the limit off."""
    limit = getattr(scheduler, "job_rate_limiter", None)
    if limit and limit.max_jobs >= IDLE_JOBS_PER_SECOND * limit.timespan:
        scheduler.job_rate_limiter = None


def _prepare_python(scripts: Path) -> None:
    """Have jobs import the package that the Snakefile did, even if another copy is installed."""
    paths = filter(None, [str(scripts), os.getenv("PYTHONPATH")])
    os.environ["PYTHONPATH"] = os.pathsep.join(paths)
    # Snakemake puts this path into shell commands as it is, which fails if it holds a space.
    if Path(sys.executable).exists():
        sys.executable = shlex.quote(sys.executable)
