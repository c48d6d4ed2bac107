import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from snakemake.utils import update_config

from tanglebank.errors import InputError
from tanglebank.studies.schema import KINDS
from tanglebank.workflow.config import RunSettings, make_workload
from tanglebank.workflow.figures import check_figures

ROOT = Path(__file__).parents[2]
DEFAULTS = ROOT / "config.yaml"
PAPER = yaml.safe_load((ROOT / "configs" / "paper.yaml").read_text("utf-8"))


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_peers_join_the_scoreboards_own_methods():
    own, peers = (
        yaml.safe_load((ROOT / folder / "scoreboard.yaml").read_text("utf-8"))
        for folder in ("configs", "peers")
    )
    update_config(own, peers)
    studies = {study.name: study for study in make_workload(own, DEFAULTS).studies.values()}

    assert {"regulon", "grnboost2", "inferelator"} <= studies["bsubtilis"].variants.keys()
    assert {"kinetic", "grnboost2"} <= studies["dream4"].variants.keys()
    for survey in ("harris", "food_webs"):
        assert {"field", "hmsc"} <= studies[survey].variants.keys()


def test_the_default_run_lists_every_key_and_needs_no_download():
    studies = make_workload({}, DEFAULTS).studies.values()

    assert yaml.safe_load(DEFAULTS.read_text("utf-8")).keys() == RunSettings.model_fields.keys()
    assert not any(study.published_files() for study in studies)


def test_the_paper_has_every_default_study_unshortened_and_every_kind_of_figure():
    plan = make_workload(PAPER, DEFAULTS)
    studies = {study.name: study for study in plan.studies.values()}

    assert {study.name for study in make_workload({}, DEFAULTS).studies.values()} < studies.keys()
    sizes = {name: len(studies[name].cases) for name in ("clock", "food_web", "synth_bramp")}
    assert sizes == {"clock": 6 * 5 * 2 * 3, "food_web": 2 * 4 * 30, "synth_bramp": 30}
    methods = [method for study in studies.values() for method in study.variants.values()]
    assert not any("max_iterations" in method.model_fields_set for method in methods)
    assert sum(len(study.fit_jobs()) for study in studies.values()) < 1500
    kinds = set()
    for study in studies.values():
        check_figures(study)
        kinds |= {entry.get("kind", name) for name, entry in study.settings.figures.items()}
    assert kinds == set(KINDS)


def clock_workload(**clock):
    return make_workload({"studies": {"clock": clock}}, DEFAULTS)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"kind": "boxes"}, "no `kind` 'boxes'.*did you mean 'box'"),
        ({"kind": "box", "color": "rates"}, "no setting 'color'.*'colour'"),
        ({"kind": "box", "scores": "auc"}, "scores.0='auc'"),
        ({"kind": "box", "panels": "rate"}, "`panels` names no factor 'rate'"),
        ({"kind": "box", "colour": "method"}, "'method' is in both `by` and `colour`"),
        ({"kind": "box", "where": {"omega": 1}}, "`where` names no factor 'omega'"),
        ({"kind": "box", "where": {"rates": "next"}}, "`where`: there is no rates 'next'"),
        ({"kind": "paired"}, "focus: Field required"),
        ({"kind": "paired", "focus": "bramp"}, "`focus` names no method 'bramp'"),
        ({"kind": "paired", "focus": "hbr", "where": {"method": "hbr"}}, "`compare` needs two"),
        ({"kind": "segments"}, "`kind` needs the simulator synth_bram or synth_bramp"),
        ({"kind": "trajectories", "variables": "LHI"}, "`variables` names no species 'LHI'"),
    ],
)
def test_a_faulty_figure_is_refused_by_name(entry, message):
    with pytest.raises(InputError, match=f"study 'clock', figure 'mine'.*{message}"):
        clock_workload(figures={"mine": entry})


def test_a_figure_name_cannot_leave_its_folder():
    with pytest.raises(InputError, match="use letters, digits"):
        clock_workload(figures={"../up": {"kind": "box"}})


def test_a_study_need_not_suit_the_figures_that_it_inherits():
    assert list(clock_workload(methods=["ggm"]).studies) == ["results/clock"]


def test_checking_figures_imports_no_heavy_library():
    code = (
        "import sys\n"
        "from tanglebank.workflow.config import make_workload\n"
        "make_workload({}, sys.argv[1])\n"
        "print(*{'matplotlib', 'seaborn', 'statsmodels', 'scipy.stats'} & set(sys.modules))"
    )

    run = subprocess.run([sys.executable, "-c", code, DEFAULTS], capture_output=True, text=True)

    assert (run.returncode, run.stdout.strip()) == (0, "")
