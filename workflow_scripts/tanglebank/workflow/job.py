"""What every rule's script does around its work."""

import gc
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tanglebank.errors import InputError
from tanglebank.workflow.stamps import stamp_file, write_stamp

# Python's default has the collector walk the libraries' objects over and over.
ALLOCATIONS_PER_COLLECTION = 100_000


@contextmanager
def running(snakemake: Any) -> Iterator[None]:
    """Stamp finished work. Log a failure's traceback, and show users only a cause they can mend."""
    log, output = Path(snakemake.log[0]), snakemake.output[0]
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    # Python would put off a Ctrl-C until the running kernel returns.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    log.write_text("")
    stamp_file(output).unlink(missing_ok=True)
    try:
        yield
        if fingerprint := snakemake.params.get("fingerprint"):
            write_stamp(output, fingerprint)
    except Exception as error:
        log.write_text(traceback.format_exc(), encoding="utf-8")
        if isinstance(error, InputError | OSError):
            sys.exit(f"tanglebank: {error}")
        raise
    # Spares the collections at exit, which take longer than a cheap fit.
    gc.freeze()
