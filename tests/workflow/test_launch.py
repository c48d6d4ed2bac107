import re

from snakemake_interface_executor_plugins.workflow import WorkflowExecutorInterface

from dependability.running import ROOT


def test_only_what_snakemake_declares_is_used_of_its_workflow():
    sources = [ROOT / "Snakefile", *ROOT.glob("rules/*"), *ROOT.glob("workflow_scripts/**/*.py")]
    text = "".join(path.read_text("utf-8") for path in sources)
    used = set(re.findall(r"(?<!tanglebank\.)(?:\b|_)workflow\.(\w+)", text)) - {"py"}
    assert set() < used <= WorkflowExecutorInterface.__abstractmethods__
