; Modules for tests/test_idle_passes.py. Each `; ---` starts one, and all begin with this header.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; --- sroa mem2reg
define void @f() {
  %slot = alloca i32
  ret void
}

; --- lower-switch
define void @f(i32 %x) {
  switch i32 %x, label %end []
end:
  ret void
}

; --- lower-invoke
define void @f() personality ptr @f {
  invoke void @f() to label %end unwind label %pad
pad:
  landingpad i32 cleanup
  br label %end
end:
  ret void
}

; --- lower-atomic
define void @load(ptr %p) {
  load atomic i32, ptr %p unordered, align 4
  ret void
}
define void @store(ptr %p) {
  store atomic i32 0, ptr %p monotonic, align 4
  ret void
}
define void @fence() {
  fence seq_cst
  ret void
}
define void @exchange(ptr %p) {
  cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic
  ret void
}
define void @add(ptr %p) {
  atomicrmw add ptr %p, i32 1 monotonic
  ret void
}

; --- div-rem-pairs
define i32 @f(i32 %a, i32 %b) {
  %quotient = sdiv i32 %a, %b
  %product = mul i32 %quotient, %b
  %rest = sub i32 %a, %product
  ret i32 %rest
}

; --- float2int
define i32 @convert(i8 %x) {
  %real = uitofp i8 %x to float
  %back = fptosi float %real to i32
  ret i32 %back
}
define i1 @compare(i8 %x) {
  %real = uitofp i8 %x to float
  %less = fcmp olt float %real, 4.0
  ret i1 %less
}

; --- libcalls-shrinkwrap partially-inline-libcalls
declare double @sqrt(double)
define void @f(double %x) {
  call double @sqrt(double %x)
  ret void
}

; --- called-value-propagation jump-table-to-switch
@table = constant [1 x ptr] [ptr @one]
define void @one() {
  ret void
}
define void @choose(i1 %c) {
  %callee = select i1 %c, ptr @one, ptr @table_call
  call void %callee()
  ret void
}
define void @table_call(i64 %i) {
  %entry = getelementptr inbounds [1 x ptr], ptr @table, i64 0, i64 %i
  %callee = load ptr, ptr %entry
  call void %callee()
  ret void
}

; --- mergeicmps
define i1 @f(ptr dereferenceable(8) %a, ptr dereferenceable(8) %b) nofree nosync {
first:
  %a0 = load i32, ptr %a
  %b0 = load i32, ptr %b
  %same0 = icmp eq i32 %a0, %b0
  br i1 %same0, label %second, label %end
second:
  %pa = getelementptr inbounds i8, ptr %a, i64 4
  %a1 = load i32, ptr %pa
  %pb = getelementptr inbounds i8, ptr %b, i64 4
  %b1 = load i32, ptr %pb
  %same1 = icmp eq i32 %a1, %b1
  br label %end
end:
  %same = phi i1 [ false, %first ], [ %same1, %second ]
  ret i1 %same
}

; --- pgo-memop-opt
define void @f(ptr %to, ptr %from, i64 %size) !prof !0 {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %size, i1 false), !prof !1
  ret void
}
!0 = !{!"function_entry_count", i64 9000}
!1 = !{!"VP", i32 1, i64 9000, i64 8, i64 8000}

; --- loop-sink
declare void @use(i32)
define void @f(i32 %x, i1 %c) !prof !0 {
  %sum = add i32 %x, 1
  br label %loop
loop:
  br i1 %c, label %rare, label %latch, !prof !1
rare:
  call void @use(i32 %sum)
  br label %latch
latch:
  br i1 %c, label %loop, label %end
end:
  ret void
}
!0 = !{!"function_entry_count", i64 1}
!1 = !{!"branch_weights", i32 1, i32 2000}

; --- loop-distribute lcssa loop-unroll indvars
define i64 @f(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %from = getelementptr inbounds i32, ptr %a, i64 %i
  %to = getelementptr inbounds i32, ptr %a, i64 %next
  %old = load i32, ptr %from
  %new = mul i32 %old, 3
  store i32 %new, ptr %to
  %apart = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 1, ptr %apart
  %done = icmp eq i64 %next, 20
  br i1 %done, label %end, label %loop, !llvm.loop !0
end:
  ret i64 %next
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 true}

; --- loop-simplify licm irce loop-fusion loop-load-elim
define void @f(i1 %c) {
  br i1 %c, label %loop, label %end
end:
  ret void
loop:
  br i1 %c, label %loop, label %end
}

; --- ee-instrument
define void @f() "instrument-function-exit"="__cyg_profile_func_exit" {
  ret void
}

; --- rewrite-statepoints-for-gc
define void @f() gc "statepoint-example" {
  call void @f()
  ret void
}

; --- guard-widening lower-guard-intrinsic
define void @f(i1 %a, i1 %b) {
  call void (i1, ...) @llvm.experimental.guard(i1 %a) [ "deopt"() ]
  call void (i1, ...) @llvm.experimental.guard(i1 %b) [ "deopt"() ]
  ret void
}

; --- lower-widenable-condition
define i1 @f() {
  %c = call i1 @llvm.experimental.widenable.condition()
  ret i1 %c
}

; --- alignment-from-assumptions drop-unnecessary-assumes
define i32 @f(ptr %p, i1 %c) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 32) ]
  call void @llvm.assume(i1 %c)
  %x = load i32, ptr %p, align 4
  ret i32 %x
}

; --- lower-expect
define i1 @f(i1 %c) {
  %likely = call i1 @llvm.expect.with.probability.i1(i1 %c, i1 true, double 0.75)
  ret i1 %likely
}

; --- lower-matrix-intrinsics
define <4 x float> @f(<4 x float> %m) {
  %t = call <4 x float> @llvm.matrix.transpose.v4f32(<4 x float> %m, i32 2, i32 2)
  ret <4 x float> %t
}

; --- lower-constant-intrinsics
define i64 @f(ptr %p) {
  %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 false, i1 false)
  ret i64 %size
}

; --- coro-early
define void @f(ptr %handle) {
  call void @llvm.coro.resume(ptr %handle)
  ret void
}

; --- globalsplit
@tables = internal constant { [1 x ptr], [1 x ptr] } { [1 x ptr] [ptr @f], [1 x ptr] [ptr @f] }, !type !0
define i1 @f() {
  %ok = call i1 @llvm.type.test(ptr getelementptr inrange(0, 8) (i8, ptr @tables, i64 8), metadata !"t")
  ret i1 %ok
}
!0 = !{i32 8, !"t"}

; --- canonicalize-aliases
@g = global i32 0
@first = alias i32, ptr @g
@second = alias i32, ptr @first

; --- elim-avail-extern
@g = available_externally global i32 0

; --- name-anon-globals
@0 = internal global i32 0

; --- cross-dso-cfi
!llvm.module.flags = !{!0}
!0 = !{i32 4, !"Cross-DSO CFI", i32 1}
