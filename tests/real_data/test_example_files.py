import runpy
from pathlib import Path

import pandas as pd

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_example_files_are_what_their_script_makes(tmp_path):
    script = runpy.run_path(str(EXAMPLES / "make_examples.py"))

    script["write_time_course"](tmp_path)
    script["write_survey"](tmp_path)
    script["write_transcriptome"](tmp_path)

    made = sorted(path.name for path in tmp_path.iterdir())
    assert made == sorted(path.name for path in EXAMPLES.glob("*.csv"))
    for name in made:
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / name), pd.read_csv(EXAMPLES / name))
