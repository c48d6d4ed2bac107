"""How a rule's script reports what went wrong."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tanglebank.errors import InputError


@contextmanager
def logged(log: str) -> Iterator[None]:
    """Keep a failure's traceback in the log, and show users only the cause that they can mend."""
    Path(log).write_text("")
    try:
        yield
    except Exception as error:
        Path(log).write_text(traceback.format_exc(), encoding="utf-8")
        if isinstance(error, InputError | OSError):
            sys.exit(f"tanglebank: {error}")
        raise
