; What `widening.py` calls. A mask has all ones or all zeros in each lane.

define internal <16 x float> @keep(<16 x i32> %mask, <16 x float> %values) alwaysinline {
  %bits = bitcast <16 x float> %values to <16 x i32>
  %kept = and <16 x i32> %mask, %bits
  %result = bitcast <16 x i32> %kept to <16 x float>
  ret <16 x float> %result
}

define internal <16 x float> @choose(<16 x i32> %mask, <16 x float> %chosen, <16 x float> %other) alwaysinline {
  %chosen_bits = bitcast <16 x float> %chosen to <16 x i32>
  %other_bits = bitcast <16 x float> %other to <16 x i32>
  %differing = xor <16 x i32> %chosen_bits, %other_bits
  %flipped = and <16 x i32> %mask, %differing
  %bits = xor <16 x i32> %flipped, %other_bits
  %result = bitcast <16 x i32> %bits to <16 x float>
  ret <16 x float> %result
}

define internal i16 @bits(<16 x i32> %mask) alwaysinline {
  %first = call <4 x i32> @llvm.vector.extract.v4i32.v16i32(<16 x i32> %mask, i64 0)
  %second = call <4 x i32> @llvm.vector.extract.v4i32.v16i32(<16 x i32> %mask, i64 4)
  %third = call <4 x i32> @llvm.vector.extract.v4i32.v16i32(<16 x i32> %mask, i64 8)
  %fourth = call <4 x i32> @llvm.vector.extract.v4i32.v16i32(<16 x i32> %mask, i64 12)
  %low = call <8 x i16> @llvm.wasm.narrow.signed.v8i16.v4i32(<4 x i32> %first, <4 x i32> %second)
  %high = call <8 x i16> @llvm.wasm.narrow.signed.v8i16.v4i32(<4 x i32> %third, <4 x i32> %fourth)
  %bytes = call <16 x i8> @llvm.wasm.narrow.signed.v16i8.v8i16(<8 x i16> %low, <8 x i16> %high)
  %word = call i32 @llvm.wasm.bitmask.v16i8(<16 x i8> %bytes)
  %result = trunc i32 %word to i16
  ret i16 %result
}

; These keep the sign. Only a step to twice the width is one instruction, and `freeze` keeps the steps apart.
define internal <16 x i32> @widen.i8(<16 x i8> %values) alwaysinline {
  %apart = freeze <16 x i8> %values
  %halfway = sext <16 x i8> %apart to <16 x i16>
  %result = call <16 x i32> @widen.i16(<16 x i16> %halfway)
  ret <16 x i32> %result
}

define internal <16 x i32> @widen.i16(<16 x i16> %values) alwaysinline {
  %low = call <8 x i16> @llvm.vector.extract.v8i16.v16i16(<16 x i16> %values, i64 0)
  %high = call <8 x i16> @llvm.vector.extract.v8i16.v16i16(<16 x i16> %values, i64 8)
  %wide_low = call <8 x i32> @widen_half(<8 x i16> %low)
  %wide_high = call <8 x i32> @widen_half(<8 x i16> %high)
  %result = shufflevector <8 x i32> %wide_low, <8 x i32> %wide_high,
    <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  ret <16 x i32> %result
}

define internal <8 x i32> @widen_half(<8 x i16> %values) alwaysinline {
  %apart = freeze <8 x i16> %values
  %wide = sext <8 x i16> %apart to <8 x i32>
  ret <8 x i32> %wide
}
