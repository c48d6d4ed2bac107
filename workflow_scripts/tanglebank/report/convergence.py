"""Whether a method's chains agreed, in plain words and in numbers."""

import numpy as np
import pandas as pd

from tanglebank.errors import counted, listed
from tanglebank.mcmc.convergence import MAX_ERROR, MAX_PSRF
from tanglebank.report.page import Notice, Section, Table
from tanglebank.report.result import Result


def verdict(result: Result) -> Notice:
    checks = result.network.convergence
    if checks.empty:
        return Notice(f"{result.name} ran no Markov chains, so convergence is no concern.", "good")
    sampled = counted(len(checks), "sampled target")
    if not result.unconverged:
        return Notice(
            f"{result.name} converged: independent chains agree on {sampled}. Sampling adds an "
            f"error of about {checks['error'].max():.3f} at most to a probability.",
            "good",
        )
    return Notice(
        f"{result.name} has not converged for {len(result.unconverged):,} of {sampled}: "
        f"{listed(result.unconverged, most=8)}. Edges into them may change with the seed; "
        "figures mark them with * or dashes. "
        f"Run again with max_iterations well above {checks['iterations'].max():,}."
    )


def convergence_section(result: Result, most_rows: int) -> Section:
    if result.network.convergence.empty:
        return Section("Convergence", [verdict(result)])
    checks = result.network.convergence.sort_values(
        ["converged", "error"], ascending=[True, False], kind="stable"
    )
    table = pd.DataFrame(
        {
            "Target": checks["target"],
            "Converged": np.where(checks["converged"], "yes", "NO"),
            "Iterations": checks["iterations"],
            "Error": checks["error"],
            "Spread": checks["spread"],
            "PSRF": checks["psrf"],
        }
    )
    caption = (
        "Worst first. Each number is that of the target's worst edge: the standard error of its "
        "probability, the widest gap between two chains, and the potential scale reduction "
        f"factor. A target has converged with an error of at most {MAX_ERROR} and a PSRF of at "
        f"most {MAX_PSRF}."
    )
    if "unregulated" in checks:
        table["Unregulated"] = checks["unregulated"]
        caption += " Unregulated is the probability that it needs no measured regulator."
    caption += " convergence.tsv has all targets." * (len(table) > most_rows)
    return Section("Convergence", [verdict(result), Table(table.head(most_rows), caption)])
