"""Decorators that compile inner loops with numba, and cache the machine code on disk.

Write them as plain loops: an array expression, a slice assignment or a mask takes up to a second to compile.
"""

import inspect
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from numba import njit, typeof
from numba.core import event
from numba.extending import overload, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILING = "AirSig is compiling for this machine, as it does once after an install. Please wait."
_OPTIONS: Any = {
    "error_model": "numpy",
    # NaN marks a lost point and infinity a closed cell, so only the fast-math flags that keep both are set.
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "no_cfunc_wrapper": True,
}
_ROOT = Path(__file__).parents[1]
_IMPORT = re.compile(r"^(?:from|import) (airsig_sdk[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


def compiled(function: Callable[..., Any]) -> Any:
    """Compile a loop that Python calls. It runs without the GIL."""
    loop = _CachedLoop(function)
    # Other compiled code calls the function itself, and so never touches the cache.
    overload(loop, jit_options=_OPTIONS, strict=False)(lambda *_, **__: function)
    return loop


def inner(function: Function) -> Function:
    """Compile a loop that only compiled code calls. With no way in from Python, it compiles sooner."""
    return register_jitable(**_OPTIONS)(function)


def is_compiling() -> bool:
    """Whether some thread is compiling one of our loops now. Loading from the cache does not count."""
    return _listener.depth > 0


class _CompileListener(event.Listener):
    """Logs one warning when the first compile begins. With no logging set up, it goes to standard error."""

    depth = 0
    announced = False

    def on_start(self, compile_event: Any) -> None:
        if self.depth or str(compile_event.data["dispatcher"].__module__).startswith("airsig_sdk."):
            self.depth += 1
            if not self.announced:
                self.announced = True
                logging.getLogger(__name__).warning(COMPILING)

    def on_end(self, _: Any) -> None:
        self.depth = max(self.depth - 1, 0)


_listener = _CompileListener()
event.register("numba:compile", _listener)


class _CachedLoop:
    """A numba dispatcher whose disk cache is never stale, and never the reason that a call fails."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        # numba bakes in callees and constants, but watches only the function's own file. It names the cache
        # after the function, so a digest in the name covers the other files.
        function.__qualname__ += f"_{_source_digest(inspect.getfile(function))}"
        self._function, self._fixed = function, False

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        dispatcher = self._dispatcher
        try:
            return dispatcher(*arguments, **options)
        except Exception as error:  # a damaged cache can raise anything
            types = tuple(map(typeof, arguments))
            may_have_run = any(known[: len(types)] == types for known in dispatcher.signatures)
            if self._fixed or (may_have_run and not isinstance(error, OSError)):
                raise
            self._drop_cache(error)
        return self._dispatcher(*arguments, **options)

    def compile(self, types: tuple[Any, ...]) -> None:
        """Compile now, for arguments of these numba types."""
        try:
            self._dispatcher.compile(types)
        except Exception as error:
            if self._fixed:
                raise
            self._drop_cache(error)
            self._dispatcher.compile(types)

    def disable_compile(self) -> None:
        """Convert all later arguments to the types that were compiled."""
        self._dispatcher.disable_compile()
        self._fixed = True

    @cached_property
    def _dispatcher(self) -> Any:
        try:
            return njit(self._function, nogil=True, cache=True, **_OPTIONS)
        except (RuntimeError, OSError):  # not NUMBA_CACHE_DIR, the package or the user's cache is writable
            return njit(self._function, nogil=True, **_OPTIONS)

    def _drop_cache(self, error: Exception) -> None:
        """Go on without the cache, and delete it if it is damaged, so that the next process makes it anew."""
        if (folder := self._dispatcher.stats.cache_path) and not isinstance(error, OSError):
            for file in Path(folder).glob(f"*.{self._function.__qualname__}-*.nb[ic]"):
                with suppress(OSError):
                    file.unlink()
        self._dispatcher = njit(self._function, nogil=True, **_OPTIONS)


@cache
def _source_digest(source: str) -> str:
    """A digest of this file, `source`, and every module of ours that it imports, however indirectly."""
    files, digest = [__file__, source], sha256()
    for file in files:
        text, imported = _read_module(file)
        digest.update(text)
        files.extend(path for path in imported if path not in files)
    return digest.hexdigest()[:12]


@cache
def _read_module(file: str) -> tuple[bytes, list[str]]:
    """A module's source, and the files of the modules of ours that it imports at its top level."""
    text = Path(file).read_bytes() if Path(file).is_file() else b""  # a frozen app has no sources
    modules = [
        dotted
        for module, names in _IMPORT.findall(text.decode())
        for dotted in [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]
    ]
    return text, [found for module in dict.fromkeys(modules) if (found := _file_of(module))]


@cache
def _file_of(module: str) -> str | None:
    stem = _ROOT / module.replace(".", "/")
    return next(
        (str(file) for file in (stem.with_suffix(".py"), stem / "__init__.py") if file.is_file()), None
    )
