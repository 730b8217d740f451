"""Numba's compiler, less the work that kernels have no use for."""

import uuid
from functools import cache
from importlib import import_module
from typing import Any

from numba.core import compiler

from evolarium.compiler.numba_backend import passes, signatures
from evolarium.compiler.numba_backend.libraries import HelperLibrary, KernelLibrary


@cache
def _import_numpys_functions() -> None:
    """Numba would import SciPy's linear algebra with them, just to see that it is installed, as it is."""
    linalg: Any = import_module("numba.np.linalg")
    check, linalg.ensure_blas = linalg.ensure_blas, lambda: None
    try:
        import_module("numba.np.arraymath")
    finally:
        linalg.ensure_blas = check


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        _import_numpys_functions()
        super().__init__(*arguments)

    def define_pipelines(self) -> Any:
        return self._pipelines(KernelLibrary)

    def _pipelines(self, library_type: type, **changes: Any) -> Any:
        state = self.state
        # It goes into the function's symbols. Numba's is a count, which cached code may have had too.
        state.func_id.unique_id = uuid.uuid4().int >> 64
        state.targetctx = state.targetctx.subtarget(**changes)
        state.library = library_type(state.targetctx.codegen(), "kernel")
        state.library.enable_object_caching()
        # A helper takes on the options of its caller, which may be some other function of Numba's.
        if state.flags.fastmath or not passes.is_plain(state.func_id.code):
            return super().define_pipelines()
        state.typingctx = state.targetctx.typing_context = signatures.remembering(state.typingctx)
        return [passes.plain_pipeline(state)]


class HelperCompiler(KernelCompiler):
    def define_pipelines(self) -> Any:
        usual = self.state.targetctx.get_executable

        def entry_point(library: HelperLibrary, *details: Any) -> Any:
            # Numba uses a helper's entry point as nothing but a key, so any new built-in method will do.
            return usual(library, *details) if library.touches_python() else [].copy

        return self._pipelines(HelperLibrary, get_executable=entry_point)
