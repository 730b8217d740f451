"""Numba's compiler, less the work that kernels have no use for: a sixth of the wait for a first tick."""

import zlib
from typing import Any

from numba.core import codegen, compiler


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Optimised once. Numba's two earlier rounds serve its reference counting, which kernels do without."""

    portable_ir: bytes
    """The LLVM IR, compressed, from before it was fitted to this CPU. Other targets are compiled from it."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        self.portable_ir = zlib.compress(str(self._final_module).encode(), 1)
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    """It is inlined into kernels and optimised there, so it needs no machine code of its own."""

    def touches_python(self) -> bool:
        """As `print` does. Numba's link from such code to Python objects is made in its machine code."""
        return any(function.name == "numba_gil_ensure" for function in self._final_module.functions)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        if self.touches_python():
            super()._finalize_final_module()
        self._finalized = True


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self._use(_KernelLibrary)
        return super().define_pipelines()

    def _use(self, library_type: type, **changes: Any) -> None:
        state = self.state
        state.targetctx = state.targetctx.subtarget(**changes)
        state.library = library_type(state.targetctx.codegen(), "kernel")
        state.library.enable_object_caching()


class HelperCompiler(KernelCompiler):
    def define_pipelines(self) -> Any:
        usual = self.state.targetctx.get_executable

        def entry_point(library: _HelperLibrary, *details: Any) -> Any:
            # Numba uses a helper's entry point as nothing but a key, so any new built-in method will do.
            return usual(library, *details) if library.touches_python() else [].copy

        self._use(_HelperLibrary, get_executable=entry_point)
        return compiler.Compiler.define_pipelines(self)
