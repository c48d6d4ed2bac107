"""How large a search over parent sets is. It imports nothing heavy."""

import math
from typing import Annotated

from pydantic import Field

FanIn = Annotated[int, Field(ge=1, le=20)]


def count_parent_sets(candidates: int, fan_in: int) -> int:
    return sum(math.comb(candidates, size) for size in range(fan_in + 1))


def share_of_sets(candidates: int, fan_in: int) -> float:
    """The share of the parent sets that hold a given candidate."""
    return count_parent_sets(candidates - 1, fan_in - 1) / count_parent_sets(candidates, fan_in)
