"""Numba's passes for a plain function, which is nearly every kernel and helper.

Most of what is left out works out, over and over, where each variable dies. That serves reference counting,
generators and `with`.
"""

import inspect
from types import CodeType
from typing import Any

from numba.core import compiler, ir_utils, rewrites, ssa, transforms, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, register_pass

from evolarium.compiler.numba_backend.lowering import Lowering


def is_plain(code: CodeType) -> bool:
    """Whether it has no inner function, `yield`, `try` or `with`."""
    has_inner_function = any(isinstance(constant, CodeType) for constant in code.co_consts)
    return not (has_inner_function or code.co_flags & inspect.CO_GENERATOR or code.co_exceptiontable)


class _Pass(FunctionPass):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()


@register_pass(mutates_CFG=True, analysis_only=False)
class _TidyLoops(_Pass):
    _name = "evolarium_tidy_loops"

    def run_pass(self, state: Any) -> bool:
        state.func_ir.blocks = transforms.canonicalize_cfg(state.func_ir.blocks)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _FindConstants(_Pass):
    """Such as a tuple's index, or the text of an error."""

    _name = "evolarium_find_constants"

    def run_pass(self, state: Any) -> bool:
        function = state.func_ir
        for rewrite_type in rewrites.rewrite_registry.rewrites["before-inference"]:
            rewrite = rewrite_type(state)
            for label in function.blocks:
                while rewrite.match(function, function.blocks[label], None, None):
                    function.blocks[label] = rewrite.apply()
        return True


@register_pass(mutates_CFG=False, analysis_only=False)
class _AssignOnce(_Pass):
    _name = "evolarium_assign_once"

    def run_pass(self, state: Any) -> bool:
        function = ssa.reconstruct_ssa(state.func_ir)
        function._definitions = ir_utils.build_definitions(function.blocks)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _StripPhis(_Pass):
    _name = "evolarium_strip_phis"

    def run_pass(self, state: Any) -> bool:
        typed_passes.PreLowerStripPhis()._strip_phi_nodes(state.func_ir)
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lower(typed_passes.BaseNativeLowering):  # type: ignore[misc]
    _name = "evolarium_lower"
    lowering_class = Lowering

    def run_pass(self, state: Any) -> bool:
        function = state.func_ir
        function.blocks = ir_utils.rename_labels(function.blocks)
        function._definitions = ir_utils.build_definitions(function.blocks)
        return bool(super().run_pass(state))


_REPLACEMENTS = {
    untyped_passes.IRProcessing: _TidyLoops,
    untyped_passes.WithLifting: None,
    untyped_passes.InlineClosureLikes: None,
    untyped_passes.GenericRewrites: _FindConstants,
    untyped_passes.MakeFunctionToJitFunction: None,
    untyped_passes.ReconstructSSA: _AssignOnce,
    typed_passes.PreLowerStripPhis: _StripPhis,
    typed_passes.NopythonRewrites: None,
    typed_passes.IRLegalization: None,
    typed_passes.AnnotateTypes: None,
    typed_passes.NativeLowering: _Lower,
    typed_passes.DumpParforDiagnostics: None,
}


def plain_pipeline(state: Any) -> Any:
    pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
    steps = ((_REPLACEMENTS.get(step, step), description) for step, description in pipeline.passes)
    pipeline.passes = [(step, description) for step, description in steps if step]
    pipeline.finalize()
    return pipeline
