"""The state of a run, from the events that Snakemake logs."""

import logging
import re
from pathlib import Path

from snakemake_interface_logger_plugins.common import LogEvent

TRACEBACK = "Traceback (most recent call last):"
OUR_ERROR = re.compile(r"^tanglebank\.[\w.]+: ", re.MULTILINE)


class Steps(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.done = self.total = 0
        self.running: dict[int, str] = {}
        """Each job's rule."""
        self.failed: list[tuple[str, list[str]]] = []
        """Each job's rule and logs."""
        self.errors: list[str] = []
        """Snakemake's own."""
        self.results: list[str] = []
        """The paths that the Snakefile names as it ends."""

    def emit(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        self.results += fields.get("results", [])
        match fields.get("event"):
            case LogEvent.RUN_INFO:
                self.total = fields.get("stats", {}).get("total", self.total)
            case LogEvent.PROGRESS:
                self.done, self.total = fields["done"], fields["total"]
            case LogEvent.JOB_INFO:
                self.running[fields["jobid"]] = fields["rule_name"]
            case LogEvent.JOB_FINISHED:
                self.running.pop(fields["job_id"], None)
            # Snakemake repeats these as it ends.
            case LogEvent.JOB_ERROR if self.running.pop(fields["jobid"], None):
                self.failed.append((fields["rule_name"], fields["log"]))
            case LogEvent.ERROR:
                self.errors.append(record.getMessage())

    def causes(self) -> list[str]:
        """A line for each failure."""
        if self.failed:
            return [_cause(rule, logs) for rule, logs in self.failed]
        return [_gist(error) for error in self.errors[:1]] or ["Snakemake failed."]


def _cause(rule: str, logs: list[str]) -> str:
    """A job logs only its traceback, which ends with the error."""
    for path in map(Path, logs):
        if path.is_file() and (text := path.read_text("utf-8", "replace").strip()):
            *before, message = OUR_ERROR.split(text, maxsplit=1)
            cause = _gist(message if before else f"{rule} failed: {text.rpartition(TRACEBACK)[2]}")
            return f"{cause} (see {path})"
    return f"{rule} ended without a word, so it may have been killed for want of memory."


def _gist(error: str) -> str:
    """On one line, without the frames of any traceback, which are indented."""
    lines = error.replace(TRACEBACK, "").splitlines()
    return " ".join(line.strip() for line in lines if line and not line.startswith(" "))
