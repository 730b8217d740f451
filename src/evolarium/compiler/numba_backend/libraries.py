"""What holds a function's LLVM IR and its machine code: as it is compiled, and as it is stored and loaded."""

import zlib
from functools import cache
from typing import Any, NamedTuple

from llvmlite import binding
from numba.core import codegen, compiler
from numba.core.runtime import _nrt_python


class KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Optimised once. Numba's two earlier rounds serve its reference counting, which kernels do without."""

    portable_ir: bytes
    """The LLVM IR, compressed, from before it was fitted to this CPU. Other targets are compiled from it."""

    def touches_python(self) -> bool:
        """As `print` does. Numba's link from such code to Python objects is made in its machine code."""
        return any(function.name == "numba_gil_ensure" for function in self._final_module.functions)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        self.portable_ir = zlib.compress(str(self._final_module).encode(), 1)
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class HelperLibrary(KernelLibrary):
    """It is inlined into kernels and optimised there, so it needs no machine code of its own."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        if self.touches_python():
            super()._finalize_final_module()
        self._finalized = True


class Stored(NamedTuple):
    """A kernel that was compiled for one signature."""

    signature: Any
    description: Any
    environments: list[Any]
    """Through which its code reaches Python objects. Its own comes first."""
    preparations: list[Any]
    """What has to be called before it is loaded."""
    symbols: list[str]
    machine_code: bytes
    bitcode: bytes
    """For kernels that call it."""
    portable_ir: bytes


def store(result: Any) -> Stored:
    library = result.library
    _, _, (machine_code, bitcode) = library.serialize_using_object_code()
    result.fndesc.typemap = result.fndesc.calltypes = None
    # Loading an environment imports its module, which may be a large one of Numba's.
    others = result._find_referenced_environments() if library.touches_python() else []
    return Stored(
        result.signature,
        result.fndesc,
        [result.environment, *others],
        result.reload_init,
        [function.name for function in library.get_defined_functions()],
        machine_code,
        bitcode,
        library.portable_ir,
    )


def load(stored: Stored, context: Any) -> Any:
    """The counterpart of `store`."""
    _name_runtime_functions()
    for prepare in stored.preparations:
        prepare()
    library = LoadedLibrary(context.codegen(), stored)
    own, *others = stored.environments
    for environment in others:
        library.codegen.set_env(environment.env_name, environment)
    return compiler.compile_result(
        typing_context=context.typing_context,
        target_context=context,
        signature=stored.signature,
        fndesc=stored.description,
        environment=own,
        referenced_envs=others,
        reload_init=stored.preparations,
        objectmode=False,
        library=library,
        entry_point=context.get_executable(library, stored.description, own),
    )


class LoadedLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Its bitcode is read only if a kernel that calls it has to be compiled."""

    def __init__(self, generator: Any, stored: Stored) -> None:
        super().__init__(generator, "kernel")
        self.portable_ir, self._bitcode = stored.portable_ir, stored.bitcode
        self._reload_init.update(stored.preparations)
        self.enable_object_caching()
        self._set_compiled_object(stored.machine_code)
        self._finalize_final_module()
        generator._engine._defined_symbols.update(stored.symbols)

    def _get_module_for_linking(self) -> Any:
        return binding.parse_bitcode(self._bitcode)


@cache
def _name_runtime_functions() -> None:
    """All that loading needs of `context.refresh()`, which would take a third of a short command."""
    for name, address in _nrt_python.c_helpers.items():
        binding.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)
