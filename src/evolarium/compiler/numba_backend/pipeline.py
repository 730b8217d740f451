"""Numba's compiler, less the work that kernels have no use for."""

from typing import Any

from numba.core import compiler

from evolarium.compiler.numba_backend import passes, signatures
from evolarium.compiler.numba_backend.libraries import HelperLibrary, KernelLibrary


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        return self._pipelines(KernelLibrary)

    def _pipelines(self, library_type: type, **changes: Any) -> Any:
        state = self.state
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
