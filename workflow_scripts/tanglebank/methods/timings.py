"""The CPU seconds that work takes on the machine of docs/performance.md, from its size alone.

Limits and default caps rest on these and never on a clock, so all machines run and refuse alike.
"""

from tanglebank.errors import InputError
from tanglebank.problems import Problem

MAX_SECONDS = 600


def kinetic_slot_move(samples: int, candidates: int) -> float:
    return 4e-8 * (samples + 75 + candidates / 10)


def spline_draw(rows: int) -> float:
    return 5e-6 + 6e-10 * rows**2


def state_space_iteration(rows: int, width: int) -> float:
    return 2e-4 + rows * (1e-6 + 2e-10 * width**2) + 1.5e-10 * width**3


def gaussian_process_fit(rows: int) -> float:
    return 1e-3 + 2e-7 * rows**2 + 4e-10 * rows**3


def mixture_fits(gaussians: float, rows: int, variables: int) -> float:
    return 1e-4 + gaussians * (rows * (6e-8 + 2e-9 * variables**2) + 2e-8 * variables**3)


def bge_scan(candidates: int) -> float:
    """Of adding each candidate to one parent set."""
    return 3e-6 + 2e-8 * candidates


def annealing_sweep(cells: int) -> float:
    """In a network too large for its families to stay in the cache."""
    return 1.5e-9 * cells


def discretising(rows: int, columns: int) -> float:
    return columns**2 * (5e-6 + 5e-8 * rows)


def require_affordable(method: str, problem: Problem, seconds: float, *options: str) -> None:
    """Refuse a fit that would take too long, naming the options that cut it."""
    if seconds > MAX_SECONDS:
        rows, candidates = problem.candidates.shape
        lower = " or ".join(f"`{option}`" for option in options)
        raise InputError(
            f"{method} would take about {seconds / 60:,.0f} minutes on "
            f"{rows:,} samples and {candidates:,} candidates; its limit is {MAX_SECONDS // 60}. "
            f"Name the likely candidates in `regulators`, lower {lower}, or use another method."
        )
