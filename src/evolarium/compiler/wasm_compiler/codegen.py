"""LLVM IR to a wasm32 object. There is no linker: each object becomes a module of its own."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from llvmlite import binding as llvm

from evolarium.compiler.wasm_backend.library import EXPORTS
from evolarium.compiler.wasm_compiler.rewriting import for_webassembly
from evolarium.compiler.wasm_compiler.widening import with_wide_lanes

_TRIPLE = "wasm32-unknown-unknown"
# Never relaxed SIMD, which lets each CPU round in its own way.
_FEATURES = "+simd128,+bulk-memory,+nontrapping-fptoint,+sign-ext,+mutable-globals"


@cache
def _machine() -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(_TRIPLE).create_target_machine(
        cpu="generic", features=_FEATURES, opt=3, reloc="pic", codemodel="default"
    )


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _parse(text: str, context: Any) -> Any:
    module = llvm.parse_assembly(re.sub(r"(?m)^target (triple|datalayout) = .*$", "", text), context)
    module.triple, module.data_layout = _TRIPLE, str(_machine().target_data)
    return module


def compile_object(kernel_ir: str, adapters_ir: str) -> bytes:
    """An object that exports the adapters, and holds only what they reach."""
    context = llvm.create_context()
    exported = re.sub(r'(?m)^(define i32 @"(\w+)"\(.*\))\s*$', r'\1 "wasm-export-name"="\2"', adapters_ir)
    module = _parse(for_webassembly(kernel_ir), context)
    module.link_in(_parse(exported, context))
    module.link_in(_parse(_read("support.ll"), context))
    for value in (*module.functions, *module.global_variables):
        if value.name in EXPORTS or (value.is_declaration and value.is_function):
            if not value.name.startswith("llvm."):
                value.visibility = "hidden"  # So it is called directly, and not through a table of addresses.
        elif not value.is_declaration:
            value.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = True
    passes = llvm.create_pass_builder(_machine(), tuning)
    passes.getModulePassManager().run(module, passes)
    module = _parse(with_wide_lanes(str(module)) + _read("widening.ll"), context)
    tidying = llvm.create_new_module_pass_manager()
    tidying.add_always_inliner_pass()
    tidying.add_aggressive_dce_pass()
    tidying.run(module, llvm.create_pass_builder(_machine(), tuning))
    return bytes(_machine().emit_object(module))
