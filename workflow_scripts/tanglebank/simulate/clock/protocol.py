"""The networks and experiments of the clock benchmark, and when they are sampled."""

from typing import NamedTuple

import numpy as np

DAY = 24
ENTRAINMENT_DAYS = 5
USUAL_DAY_LENGTH = 12

# The genes whose translation each network stops. NI is the model's name for PRR5.
NETWORKS = {
    "wildtype": (),
    "TOC1": ("TOC1",),
    "PRR7_PRR9": ("PRR7", "PRR9"),
    "PRR7_PRR9_TOC1": ("PRR7", "PRR9", "TOC1"),
    "PRR5_PRR7_PRR9": ("NI", "PRR7", "PRR9"),
    "PRR5_PRR7_PRR9_TOC1": ("NI", "PRR7", "PRR9", "TOC1"),
}

# Counts are kept every 24 minutes of the observed day, and once more on either side of it.
RECORDS_PER_DAY = 60
RECORD_STEP = DAY / RECORDS_PER_DAY
RECORD_TIMES = np.arange(-1, RECORDS_PER_DAY + 2) * DAY / RECORDS_PER_DAY
# The records that are observed: every 2 hours, from 0 to 24.
OBSERVED = np.arange(1, RECORDS_PER_DAY + 2, 5)

# The engines step from the first dawn to the last record, twice as finely to follow the twilight.
STEP_TIMES = np.arange(2 * (RECORDS_PER_DAY * (ENTRAINMENT_DAYS + 1) + 1) + 1) * RECORD_STEP / 2
RECORDED = np.arange(len(STEP_TIMES))[::2][-len(RECORD_TIMES) :]


class Experiment(NamedTuple):
    knockouts: tuple[str, ...] = ()
    day_length: int = USUAL_DAY_LENGTH

    @property
    def name(self) -> str:
        if self.knockouts:
            return "_".join(["ko", *self.knockouts])
        return {0: "DD", DAY: "LL"}.get(self.day_length, f"LD{self.day_length}")
