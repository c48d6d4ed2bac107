"""How large a data set may be."""

import os

from tanglebank.errors import InputError

MAX_VARIABLES = 50_000
MAX_SAMPLES = 1_000_000
# A float, and the copies of it that sorting and averaging make.
BYTES_PER_VALUE = 32
_ADVICE = "Keep a part of it, and narrow the run with `regulators` and `targets`."
# A variable with fewer is set aside.
MIN_VALUES = 4


def require_size(name: str, samples: int, variables: int) -> None:
    if variables > MAX_VARIABLES:
        raise InputError(f"{name}: past the limit of {MAX_VARIABLES:,} variables. {_ADVICE}")
    if samples > MAX_SAMPLES:
        raise InputError(f"{name}: past the limit of {MAX_SAMPLES:,} samples or sites. {_ADVICE}")
    require_memory(name, samples * variables * BYTES_PER_VALUE)


def require_memory(name: str, needed: int) -> None:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    if needed > memory:
        raise InputError(
            f"{name}: reading it takes about {needed / 1e9:,.0f} GB, past the limit of this "
            f"machine's {memory / 1e9:,.0f} GB. {_ADVICE}"
        )
