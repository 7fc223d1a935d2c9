; What C does not give: a profile, for loop-sink; a table with type metadata, for globalsplit; and
; a function that is known not to recurse, for rpo-function-attrs.
target triple = "x86_64-unknown-linux-gnu"

@format = private constant [4 x i8] c"%d\0A\00"
@tables = internal constant { [1 x ptr], [1 x ptr] } { [1 x ptr] [ptr @one], [1 x ptr] [ptr @two] }, !type !2

declare i32 @printf(ptr, ...)
declare i1 @llvm.type.test(ptr, metadata)

define internal i32 @one() {
  ret i32 1
}

define internal i32 @two() {
  ret i32 2
}

; No code is generated for it, so the program needs no whole-program pass.
define available_externally i1 @tested(ptr %table) {
  %is = call i1 @llvm.type.test(ptr %table, metadata !"table")
  ret i1 %is
}

define internal void @show(i32 %value) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

define i32 @main(i32 %count, ptr %words) norecurse !prof !0 {
entry:
  %rare = mul i32 %count, 12345
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %due = icmp eq i32 %i, %count
  br i1 %due, label %cold, label %latch, !prof !1
cold:
  call void @show(i32 %rare)
  br label %latch
latch:
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 5
  br i1 %done, label %end, label %loop, !prof !3
end:
  %second = load ptr, ptr getelementptr inbounds inrange(0, 8) ({ [1 x ptr], [1 x ptr] }, ptr @tables, i32 0, i32 1, i32 0)
  %value = call i32 %second()
  call void @show(i32 %value)
  ret i32 0
}

!0 = !{!"function_entry_count", i64 1000}
!1 = !{!"branch_weights", i32 1, i32 2000}
!2 = !{i64 8, !"table"}
!3 = !{!"branch_weights", i32 1, i32 4}
