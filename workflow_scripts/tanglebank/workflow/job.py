"""What every rule's script does around its work."""

import gc
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

lazy from threadpoolctl import threadpool_limits

from tanglebank.errors import InputError
from tanglebank.workflow.stamps import read_stamp, write_stamp
from tanglebank.workflow.storage import write_text

# Python's default has the collector walk the libraries' objects over and over.
ALLOCATIONS_PER_COLLECTION = 100_000


@contextmanager
def running(snakemake: Any) -> Iterator[None]:
    """Stamp finished work. Log a failure's traceback, and show users only a cause they can mend."""
    log, output, params = snakemake.log[0], snakemake.output[0], snakemake.params
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    # Python would ignore Ctrl-C until a kernel returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if snakemake.threads > 1:
        _keep_blas_serial()
    try:
        if owner := params.get("owner"):
            owner.claim()
        write_text(log, "")
        yield
        write_stamp(output, **read_stamp(output), key=params.key)
    except Exception as error:
        write_text(log, traceback.format_exc())
        if isinstance(error, InputError | OSError):
            sys.exit(f"tanglebank: {error}")
        raise
    # Spares the collections at exit, which take longer than a cheap fit.
    gc.freeze()


def _keep_blas_serial() -> None:
    """Snakemake gives BLAS the job's threads, but its sums then depend on how many there are."""
    # The first is for the libraries that are loaded already, and the second for the rest.
    threadpool_limits(1)
    os.environ.update({name: "1" for name in os.environ if name.endswith("_THREADS")})
