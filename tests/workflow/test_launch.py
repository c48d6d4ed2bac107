import re

from snakemake_interface_executor_plugins.workflow import WorkflowExecutorInterface

from dependability.running import ROOT, grid_study, snakemake, write_config


def test_only_what_snakemake_declares_is_used_of_its_workflow():
    sources = [ROOT / "Snakefile", *ROOT.glob("rules/*"), *ROOT.glob("workflow_scripts/**/*.py")]
    text = "".join(path.read_text("utf-8") for path in sources)
    used = set(re.findall(r"(?<!tanglebank\.)(?:\b|_)workflow\.(\w+)", text)) - {"py"}
    assert set() < used <= WorkflowExecutorInterface.__abstractmethods__


def simulating(folder, *arguments, cores):
    """What a run of three simulations prints."""
    study = grid_study(factors={"noise_sd": [0.5, 1, 2]}, split="noise_sd", methods=["ggm"])
    config = write_config(folder, outdir="out", studies={"grid": study})
    return snakemake(folder, *config, "--until", "simulate", *arguments, cores=cores)


def test_the_scheduler_rests_until_a_job_ends(tmp_path):
    assert simulating(tmp_path, "--verbose", cores=1).count("Ready jobs:") == 3


def test_a_users_limit_on_the_rate_of_jobs_holds(tmp_path):
    printed = simulating(tmp_path, "--max-jobs-per-timespan", "1/1s", cores=3)
    assert re.findall(r"Execute (\d) jobs", printed) == ["1"] * 3
