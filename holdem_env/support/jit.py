"""The `kernel` decorator: Numba, with a disk cache that is never stale.

Numba's own cache watches only the file that defines a function, so it keeps old code after an edit to a
helper or an upgrade. Its index file can also pair a signature with the wrong code when two processes
compile at once. Here each compiled function is one file, named by a hash of all that it depends on.

Numba has no supported way to replace its cache or to leave out reference counting, so this file builds on
`FunctionCache`, `CPUDispatcher`, `Lower`, `JITCodeLibrary` and the option `_nrt`. `pyproject.toml` caps Numba
for that reason.
"""

import contextlib
import functools
import gc
import hashlib
import logging
import os
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle
import numba
import numpy as np
from llvmlite import ir
from numba.core import (
    analysis,
    caching,
    codegen,
    compiler,
    compiler_machinery,
    lowering,
    registry,
    typed_passes,
)

Function = TypeVar("Function", bound=Callable[..., Any])

_CONFIG: Any = numba.config  # Its settings are made at run time, where a type checker cannot see them.
_ROOT = Path(__file__).parents[2]
# A pattern, since parsing every file would double a warm start. Ruff forbids relative imports.
_IMPORT = re.compile(rb"^(?:from|import) (holdem_env[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)
_SELDOM = 100_000  # New objects between collections of garbage, which else take 6% of the time to compile.
_OPTIONS: dict[str, Any] = dict(
    nopython=True,
    nogil=True,
    error_model="numpy",
    no_cfunc_wrapper=True,
    _nrt=False,
    forceinline=False,  # Left unsaid, it would be taken from whichever kernel calls this one first.
)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@functools.cache
def _read_source(path: Path) -> tuple[bytes, list[Path]]:
    """A file's hash, and the files of this package that it imports."""
    source = path.read_bytes()
    modules = []
    for package, names in _IMPORT.findall(source):
        modules += [package, *(package + b"." + name for name in re.findall(rb"\w+", names))]
    stems = [_ROOT.joinpath(*module.decode().split(".")) for module in modules]
    files = [file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py")]
    return hashlib.sha256(source).digest(), [file for file in files if file.is_file()]


@functools.cache
def source_stamp(path: Path) -> str:
    """A hash of a file and of every file of this package that it imports, however indirectly."""
    found, waiting = {}, [path]
    while waiting:
        file = waiting.pop()
        if file not in found:
            found[file], imports = _read_source(file)
            waiting += imports
    return _digest(sorted(found.values()))


class _CacheFiles:
    """Stands in for Numba's index and data files, with one file per compiled signature."""

    def __init__(self, folder: str, function: Callable[..., Any]) -> None:
        source = Path(function.__code__.co_filename)
        self._folder = Path(folder)
        self._name = f"{source.stem}.{function.__name__}"
        self._stamp = source_stamp(source)

    def _path(self, key: object) -> Path:
        build = _digest(key, numba.__version__, np.__version__, sys.version, _CONFIG.BOUNDSCHECK)
        return self._folder / f"{self._name}-{self._stamp}-{build}.nbc"

    def load(self, key: tuple[Any, ...]) -> Any:
        try:
            return pickle.loads(self._path(_portable(key)).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            _announce_compiling()
            return None

    def save(self, key: tuple[Any, ...], data: object) -> None:
        scratch = self._folder / f"{uuid.uuid4().hex}.tmp"
        try:
            scratch.write_bytes(cloudpickle.dumps(data))
            os.replace(scratch, self._path(_portable(key)))
        finally:
            scratch.unlink(missing_ok=True)
        for file in self._folder.glob(f"{self._name}-*.nbc"):
            if self._stamp not in file.name:
                file.unlink()

    def flush(self) -> None:
        for file in self._folder.glob(f"{self._name}-*.nbc"):
            file.unlink(missing_ok=True)


def _portable(key: tuple[Any, ...]) -> tuple[Any, ...]:
    """Numba's key with the argument types as text, which is the same in every process."""
    signature, *rest = key
    return [str(argument) for argument in signature], *rest


class _Cache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file: Any = _CacheFiles(self.cache_path, function)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first load its whole compiler and its allocator, which is half of a warm start.
        # Code that is already compiled, and allocates nothing, needs neither.
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        # A cache that cannot be written costs time, and must not cost the result.
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)


@functools.cache
def _announce_compiling() -> None:
    logging.getLogger("holdem_env").warning(
        "holdem_env is compiling the kernels that this needs. It takes some seconds, the first time only."
    )


class _Dispatcher(registry.CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile a function once more for each constant that it is called with.
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)


class _Helper(_Dispatcher):
    """Has no compiled entry from Python, which would take longer to build than the function itself."""

    def __call__(self, *arguments: Any) -> Any:
        return self.py_func(*arguments)


class _ShortLoops(lowering.Lower):
    """Tells LLVM not to unroll a loop whose length it does not know."""

    def pre_lower(self) -> None:
        super().pre_lower()
        self._loop_headers = {
            id(self.blocks[at]) for at in analysis.compute_cfg_from_blocks(self.blocks).loops()
        }

    def lower_block(self, block: Any) -> None:
        first, count = self.builder.block, len(self.function.blocks)
        super().lower_block(block)
        if id(block) in self._loop_headers:
            hint = self.module.add_metadata(["llvm.loop.unroll.runtime.disable"])
            loop = ir.MDValue(self.module, [], str(len(self.module.metadata)))
            loop.operands = loop, hint  # LLVM knows a loop by a node that refers to itself.
            for part in (first, *self.function.blocks[count:]):  # One of these will test for the loop's end.
                if isinstance(part.terminator, ir.ConditionalBranch):
                    part.terminator.set_metadata("llvm.loop", loop)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _LowerShortLoops(typed_passes.NativeLowering):
    _name = "holdem_short_loops"
    lowering_class = _ShortLoops


class _Compiler(compiler.Compiler):
    """Loops over a few seats run slower when vectorised or unrolled, while straight-line code gains."""

    vectorises_loops = False

    def define_pipelines(self) -> Any:
        [pipeline] = super().define_pipelines()
        if not self.vectorises_loops:
            pipeline.passes = [
                (_LowerShortLoops if stage is typed_passes.NativeLowering else stage, description)
                for stage, description in pipeline.passes
            ]
            pipeline.finalize()
        return [pipeline]

    def compile_extra(self, func: Any) -> Any:
        # Numba compiles one function at a time, so no other sees these settings.
        before = _CONFIG.LOOP_VECTORIZE, _CONFIG.SLP_VECTORIZE
        _CONFIG.LOOP_VECTORIZE, _CONFIG.SLP_VECTORIZE = self.vectorises_loops, True
        thresholds = gc.get_threshold()
        gc.set_threshold(_SELDOM)
        try:
            return super().compile_extra(func)
        finally:
            gc.set_threshold(*thresholds)
            _CONFIG.LOOP_VECTORIZE, _CONFIG.SLP_VECTORIZE = before


class _VectorCompiler(_Compiler):
    vectorises_loops = True


class _HelperLibrary(codegen.JITCodeLibrary):
    """Keeps a helper only to be linked into its callers. To optimise and assemble it alone is wasted time."""

    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # Numba keeps this copy.
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class _HelperCompiler(_Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


def _compile(
    function: Function, kind: type[_Dispatcher], pipeline: type[_Compiler], **options: Any
) -> Function:
    if _CONFIG.DISABLE_JIT:
        return function
    options = _OPTIONS | options
    dispatcher: Any = kind(function, locals={}, targetoptions=options, pipeline_class=pipeline)
    # With no source file or no writable folder, the function compiles anew in each process.
    with contextlib.suppress(RuntimeError, OSError):
        dispatcher._cache = _Cache(function)
    return dispatcher


def kernel(function: Function) -> Function:
    """Compiles a function that allocates nothing, so that passing arrays costs no reference counting."""
    return _compile(function, _Dispatcher, _Compiler)


def atomic_kernel(function: Function) -> Function:
    """A brief kernel that keeps the interpreter's lock, so that no other thread finds it half done."""
    return _compile(function, _Dispatcher, _Compiler, nogil=False)


def vector_kernel(function: Function) -> Function:
    """A kernel whose long loops use vector instructions. It may add up floats in another order."""
    return _compile(function, _Dispatcher, _VectorCompiler, fastmath={"reassoc", "contract", "nsz"})


def inline_kernel(function: Function) -> Function:
    """A small helper that is copied into each kernel that calls it. From Python it runs uncompiled."""
    return _compile(function, _Helper, _HelperCompiler, forceinline=True, no_cpython_wrapper=True)


def inner_kernel(function: Function) -> Function:
    """A larger helper, which stays a call unless copying pays. From Python it runs uncompiled."""
    return _compile(function, _Helper, _HelperCompiler, no_cpython_wrapper=True)


def bind(
    function: Any, *arguments: Any, later: tuple[Any, ...] = (), integers: int = 0
) -> Callable[..., Any]:
    """A kernel with its first arguments given, which then takes some like `later`, and some whole numbers.

    Numba checks the types now, and not at every call, where the check takes longer than a move does.
    """
    if isinstance(function, _Dispatcher):
        function = _entry(function, (*map(numba.typeof, arguments + later), *[numba.int64] * integers))
    return functools.partial(function, *arguments)


@functools.cache
def _entry(function: _Dispatcher, types: tuple[Any, ...]) -> Callable[..., Any]:
    return function.compile(types)
