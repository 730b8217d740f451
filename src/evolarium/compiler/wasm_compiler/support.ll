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

; Where lanes reach beyond an array, they go by way of these bytes. No other thread could want them.
@spare_lanes = global [128 x i8] zeroinitializer, align 16

; Of sixteen items that have the places from `start` on, copies those whose places are below `length`.
define void @copy_inside(ptr %target, ptr %source, i64 %start, i64 %length, i64 %item_size) alwaysinline {
entry:
  br label %test
test:
  %lane = phi i64 [0, %entry], [%following, %next]
  %place = add i64 %start, %lane
  %is_inside = icmp ult i64 %place, %length
  br i1 %is_inside, label %copy, label %next
copy:
  %offset = mul i64 %lane, %item_size
  %from = getelementptr i8, ptr %source, i64 %offset
  %to = getelementptr i8, ptr %target, i64 %offset
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %item_size, i1 false)
  br label %next
next:
  %following = add i64 %lane, 1
  %is_done = icmp eq i64 %following, 16
  br i1 %is_done, label %done, label %test, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.vectorize.width", i32 1}}
