; What Numba's code takes from C, where a page has something better or nothing.

declare double @llvm.sqrt.f64(double)
declare float @llvm.sqrt.f32(float)
declare hidden double @frexp(double, ptr)
declare hidden double @ldexp(double, i32)

define double @sqrt(double %x) alwaysinline {
  %root = call double @llvm.sqrt.f64(double %x)
  ret double %root
}

define float @sqrtf(float %x) alwaysinline {
  %root = call float @llvm.sqrt.f32(float %x)
  ret float %root
}

define double @numba_frexp(double %x, ptr %exponent) alwaysinline {
  store i32 0, ptr %exponent ; C leaves it unset for an infinity or a NaN.
  %fraction = call double @frexp(double %x, ptr %exponent)
  ret double %fraction
}

define double @numba_ldexp(double %x, i32 %exponent) alwaysinline {
  %scaled = call double @ldexp(double %x, i32 %exponent)
  ret double %scaled
}

; A page has one thread.
define i32 @sched_yield() alwaysinline {
  ret i32 0
}

define i32 @SwitchToThread() alwaysinline {
  ret i32 0
}

; Numba reshapes only contiguous arrays, so this has just to write the strides of C's order.
define i32 @numba_attempt_nocopy_reshape(
  i64 %old_axes, ptr %old_shape, ptr %old_strides, i64 %axes, ptr %shape, ptr %strides, i64 %item_size,
  i32 %is_fortran
) alwaysinline {
entry:
  br label %test
test:
  %left = phi i64 [%axes, %entry], [%axis, %next]
  %stride = phi i64 [%item_size, %entry], [%outer_stride, %next]
  %any_left = icmp sgt i64 %left, 0
  br i1 %any_left, label %next, label %done
next:
  %axis = sub i64 %left, 1
  %stride_at = getelementptr i64, ptr %strides, i64 %axis
  store i64 %stride, ptr %stride_at
  %extent_at = getelementptr i64, ptr %shape, i64 %axis
  %extent = load i64, ptr %extent_at
  %outer_stride = mul i64 %stride, %extent
  br label %test
done:
  %succeeded = xor i32 %is_fortran, 1
  ret i32 %succeeded
}
