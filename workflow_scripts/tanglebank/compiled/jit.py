"""The one way in which the package compiles functions, with a disk cache that cannot go stale.

numba notices an edit to a function's own file but not to a callee's, so each subpackage gets a
cache folder named after a digest of all its source. Kernels call only those of their own
subpackage and of compiled/.

Each kind of CPU gets its own folder too, and each kernel a lock. Of the jobs that start together,
one compiles a kernel and the others wait and load it.
"""

import fcntl
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import UserProvidedCacheLocator
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from platformdirs import user_cache_path

from tanglebank.digests import source_digest, value_digest

# Everything in fastmath but the promise that no value is infinite or NaN: -inf is a log weight.
_FAST_MATH = {"arcp", "contract", "nsz", "reassoc"}
_OUR_SYMBOLS = "_ZN10tanglebank"


@cache
def _cache_folder(subpackage: str) -> Path | None:
    root = Path(os.environ.get("TANGLEBANK_CACHE") or user_cache_path("tanglebank"))
    source = source_digest(subpackage.replace(".", "/"), "compiled")
    cpu = cpu_target.target_context.codegen().magic_tuple()
    folder = root / f"{subpackage}-{source}-{value_digest(cpu, numba.__version__)}"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


class _Locator(UserProvidedCacheLocator):
    """Without numba's subfolder for the source's path, so copies of one version share kernels."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return ""


class _SelfContainedLibrary(JITCodeLibrary):
    """A kernel's machine code, which calls only its own copies of its callees.

    numba links a weak copy of each callee into its caller, and optimises that copy again, which may
    reorder its sums. Whichever copy a process met first would then serve all callers, so a run that
    compiled would round differently from one that loaded the cache.
    """

    def _finalize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr" and function.name.startswith(_OUR_SYMBOLS):
                function.linkage = "internal"
        super()._finalize_final_module()


class _EntryCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _SelfContainedLibrary(
            self.state.targetctx.codegen(), function.__name__
        )
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


def _compile[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    folder = _cache_folder(function.__module__.removeprefix("tanglebank.").rpartition(".")[0])
    # numba reads these settings while it decorates; the caller's own kernels keep theirs.
    config = numba.config
    callers = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
    config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = str(folder), f"{__name__}._Locator"
    try:
        decorate = numba.njit(
            cache=folder is not None,
            error_model="numpy",
            no_cfunc_wrapper=True,
            nogil=True,
            fastmath=_FAST_MATH,
            **options,
        )
        dispatcher = decorate(function)
    finally:
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = callers
    if folder:
        lock = folder / f"{function.__module__}.{function.__name__}.lock"
        dispatcher.compile = partial(_compile_in_turn, dispatcher, lock)
    return cast(Function, dispatcher)


def _compile_in_turn(dispatcher: Any, lock: Path, signature: Any) -> Any:
    """Load or compile. Callers lock before their callees, so processes cannot deadlock."""
    with global_compiler_lock, ExitStack() as held:
        if not dispatcher.is_compiling:
            # Some clusters mount their file systems without locks.
            with suppress(OSError):
                fcntl.flock(held.enter_context(lock.open("a")), fcntl.LOCK_EX)
        return type(dispatcher).compile(dispatcher, signature)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile lazily. The function may allocate arrays."""
    return _compile(function, pipeline_class=_EntryCompiler)


def hot[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile without reference counting, which costs more than the arithmetic of a move.

    The function cannot allocate or return an array.
    """
    return _compile(function, _nrt=False, pipeline_class=_EntryCompiler)


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `hot`, for kernels to call and never Python, which spares compiling its wrapper."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `inner`, and always inlined, so that loops around it vectorise.

    A callee inherits this if it is first compiled from here, so one that two entry points share
    must be `inlined` itself, or its speed depends on which of them ran first.
    """
    return _compile(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)
