"""The threads on which chains run. Kernels release the interpreter's lock."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

_POOL: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """Within this, chains run on up to `count` threads. Their numbers do not depend on it."""
    with ThreadPoolExecutor(count) as pool:
        token = _POOL.set(pool if count > 1 else None)
        try:
            yield
        finally:
            _POOL.reset(token)


def for_each_chain[Result](work: Callable[[int], Result], chains: int) -> list[Result]:
    pool = _POOL.get()
    return list((pool.map if pool else map)(work, range(chains)))
