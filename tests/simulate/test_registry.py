import subprocess
import sys

import numpy as np
import pytest

from tanglebank import InputError
from tanglebank.archive import read_archive, write_archive
from tanglebank.simulate.registry import SIMULATORS, simulator_class


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout


@pytest.mark.parametrize("name", [name for name in SIMULATORS if not simulator_class(name).files])
def test_a_seed_fixes_the_data_and_a_run_can_be_stored(name, tmp_path):
    small = {"food_web": {"steps": "300"}, "transcriptome": {"genes": 60, "treatments": 3}}
    simulator = simulator_class(name).parse(small.get(name, {}), name)
    seed = np.random.SeedSequence(1)
    write_archive(stored := tmp_path / "run.npz", simulator.run(seed))
    simulation = simulator.observe(read_archive(stored))
    assert stored.stat().st_size < 200_000
    assert simulation.data.levels.equals(simulator.simulate(seed).data.levels)
    assert not simulation.data.levels.equals(simulator.simulate(seed.spawn(1)[0]).data.levels)
    assert set(simulation.truth["target"]) <= set(simulation.data.targets)


def test_settings_are_checked_without_heavy_imports():
    code = """
import sys
from tanglebank.simulate.registry import SIMULATORS, simulator_class
for name in SIMULATORS:
    simulator_class(name).parse({}, name)
print(sorted({"gillespy2", "numba", "scipy"} & set(sys.modules)))
"""
    assert python(code) == "[]\n"


def test_a_second_process_compiles_nothing():
    code = """
import numpy as np
from numba.core.event import install_recorder
from tanglebank.simulate.registry import simulator_class
with install_recorder("numba:compile") as compilations:
    simulator_class("clock")(omega=5).run(np.random.SeedSequence(1))
    simulator_class("food_web")(steps=1).run(np.random.SeedSequence(1))
print(len(compilations.buffer))
"""
    python(code)
    assert python(code) == "0\n"


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("clok", {}, "no simulator 'clok' .did you mean 'clock'"),
        ("clock", {"omega": 0}, "omega=0"),
        ("clock", {"omega": -5}, "omega=-5"),
        ("clock", {"omega": 10**9}, "omega=1000000000"),
        ("clock", {"network": "wildtyp"}, "`network` .*'wildtyp' .did you mean 'wildtype'"),
        ("clock", {"knockouts": "LHY+ELF3"}, "`knockouts` names no gene 'ELF3'"),
        ("clock", {"day_lengths": [25]}, "day_lengths=.*0 to 24"),
        ("clock", {"day_lengths": [], "knockouts": []}, "knockouts and day_lengths"),
        ("clock", {"rates": "exact"}, "rates='exact'"),
        ("food_web", {"beta": 2}, "beta=2"),
        ("food_web", {"connectance": 0.5}, "connectance=0.5"),
        ("food_web", {"time_step": 0.2}, "time_step=0.2"),
        ("food_web", {"size": 200, "dispersal_decay": 0.1}, "size=200.*too long"),
        ("synth_bram", {"size": 8}, "cuts=.*size=8"),
        ("synth_bramp", {"budget": 0}, "budget=0"),
        ("toy_sigmoid", {"theta": 0}, "theta=0"),
    ],
)
def test_impossible_settings_are_named(name, settings, message):
    with pytest.raises(InputError, match=message):
        simulator_class(name).parse(settings, name)
