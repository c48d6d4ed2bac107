import logging

from snakemake_interface_logger_plugins.common import LogEvent

from tanglebank.terminal.steps import Steps

FRAMES = 'Traceback (most recent call last):\n  File "a.py", line 1\n    f()\n'


def steps_after(*events):
    steps = Steps()
    for fields in events:
        steps.handle(logging.makeLogRecord(fields))
    return steps


def test_a_bug_in_a_job_is_named_once_with_its_log(tmp_path):
    log = tmp_path / "report.log"
    log.write_text(f"{FRAMES}KeyError: 1\n\nDuring handling:\n\n{FRAMES}ValueError: no\n")
    job = {"jobid": 3, "rule_name": "report", "log": [str(log)]}
    failure = job | {"event": LogEvent.JOB_ERROR}
    steps = steps_after(job | {"event": LogEvent.JOB_INFO}, failure, failure)
    assert steps.causes() == [f"report failed: ValueError: no (see {log})"]


def test_without_a_failed_job_the_cause_is_snakemakes():
    steps = steps_after({"event": LogEvent.ERROR, "msg": f"{FRAMES}WorkflowError:\nNo room."})
    assert steps.causes() == ["WorkflowError: No room."]
