; A loop in the form that loop-distribute needs: one part depends on the round before, and one not.

target triple = "x86_64-unknown-linux-gnu"

@sums = global [65 x i32] zeroinitializer
@squares = global [64 x i32] zeroinitializer
@format = private constant [7 x i8] c"%d %d\0A\00"

declare i32 @printf(ptr, ...)

define void @fill(ptr noalias %sums, ptr noalias %squares, i32 %step) noinline {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %from = getelementptr inbounds i32, ptr %sums, i64 %i
  %before = load i32, ptr %from
  %sum = add i32 %before, %step
  %to = getelementptr inbounds i32, ptr %sums, i64 %next
  store i32 %sum, ptr %to
  %place = getelementptr inbounds i32, ptr %squares, i64 %i
  %old = load i32, ptr %place
  %small = trunc i64 %i to i32
  %square = mul i32 %small, %small
  %new = add i32 %old, %square
  store i32 %new, ptr %place
  %done = icmp eq i64 %next, 64
  br i1 %done, label %end, label %loop, !llvm.loop !0

end:
  ret void
}

define i32 @main(i32 %count) {
  call void @fill(ptr @sums, ptr @squares, i32 %count)
  %sum = load i32, ptr getelementptr (i32, ptr @sums, i64 64)
  %square = load i32, ptr getelementptr (i32, ptr @squares, i64 63)
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum, i32 %square)
  ret i32 0
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 true}
