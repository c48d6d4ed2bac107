"""How large a search is, and the size past which it is refused. It imports nothing heavy."""

import math
from typing import Annotated

from pydantic import Field

from tanglebank.errors import InputError
from tanglebank.problems import Problem

MAX_SECONDS = 600

FanIn = Annotated[int, Field(ge=1, le=20)]


def count_parent_sets(candidates: int, fan_in: int) -> int:
    return sum(math.comb(candidates, size) for size in range(fan_in + 1))


def share_of_sets(candidates: int, fan_in: int) -> float:
    """The share of the parent sets that hold a given candidate."""
    return count_parent_sets(candidates - 1, fan_in - 1) / count_parent_sets(candidates, fan_in)


def require_affordable(method: str, problem: Problem, seconds: float, *options: str) -> None:
    """Refuse a fit whose estimated CPU time is too long, naming the options that cut it.

    Estimates come from the problem's size, never from a clock, so all machines refuse alike.
    """
    if seconds > MAX_SECONDS:
        rows, candidates = problem.candidates.shape
        lower = " or ".join(f"`{option}`" for option in options)
        raise InputError(
            f"{method} would take about {seconds / 60:,.0f} minutes on "
            f"{rows:,} samples and {candidates:,} candidates; its limit is {MAX_SECONDS // 60}. "
            f"Name the likely candidates in `regulators`, lower {lower}, or use another method."
        )
