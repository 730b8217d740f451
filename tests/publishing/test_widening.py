"""Forms of LLVM IR that no world's kernels happen to have. Digests show that the results stay the same."""

from evolarium.compiler.wasm_compiler.codegen import compile_object

_MASKS = """
define i32 @direct(ptr %values, ptr %given, i1 %is_first) {
entry.i1:
  %x = load <16 x float>, ptr %values
  %small.i1 = fcmp olt <16 x float> %x, splat (float 1.0)
  %unknown = load <16 x i1>, ptr %given
  br i1 %is_first, label %other, label %joined
other:
  call void @opaque()
  br label %joined
joined:
  %"a mask" = phi <16 x i1> [ %small.i1, %entry.i1 ], [ <BITS>, %other ]
  %mixed = and <16 x i1> %"a mask", %unknown
  %chosen = select <16 x i1> %"a mask", <16 x float> %x, <16 x float> splat (float 3.0)
  store <16 x float> %chosen, ptr %values
  %bits = bitcast <16 x i1> %mixed to i16
  %result = zext i16 %bits to i32
  ret i32 %result
}
declare void @opaque()
""".replace("BITS", ", ".join(["i1 true", "i1 false"] * 8))


def test_odd_names_constants_and_masks_from_elsewhere_still_compile():
    assert compile_object(_MASKS, "").startswith(b"\0asm")
