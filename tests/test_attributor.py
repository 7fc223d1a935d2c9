"""service/llvm/attributor stands in for parts of the attributor, which must give stock opt's IR."""

import pytest

from harness import body, shipped, stock_opt, value

BEFORE = {
    "unoptimised": [],
    "in registers": ["sroa", "simplifycfg"],
    "inlined, in memory": ["inline", "simplifycfg"],
    "twice": ["attributor", "inline", "sroa", "loop-rotate"],
}
# A load that a store reaches only around another store, through a dead edge, or around a loop.
PATHS = """
declare void @use(i32)
define internal i1 @never() { ret i1 false }
define void @overwritten(i1 %c) {
  %p = alloca i32
  store i32 1, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 2, ptr %p
  br label %end
b:
  store i32 2, ptr %p
  br label %end
end:
  %v = load i32, ptr %p
  call void @use(i32 %v)
  ret void
}
define void @dead_edge() {
  %p = alloca i32
  store i32 1, ptr %p
  %c = call i1 @never()
  br i1 %c, label %end, label %a
a:
  store i32 3, ptr %p
  br label %end
end:
  %v = load i32, ptr %p
  call void @use(i32 %v)
  ret void
}
define void @around(i1 %c) {
  %p = alloca i32
  store i32 4, ptr %p
  br label %loop
loop:
  %v = load i32, ptr %p
  call void @use(i32 %v)
  store i32 5, ptr %p
  br i1 %c, label %loop, label %end
end:
  ret void
}
define i32 @both_sides(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  ret i32 0
b:
  %v = load i32, ptr %p
  ret i32 %v
}
"""


def attributed(daemon, program, before=()):
    """The IR after the attributor, having checked it."""
    [start] = daemon.evaluate([before], program, observations=["Bitcode"])
    start = daemon.reset(
        daemon.add({"start.bc": value(start, "Bitcode")}), observations=["Bitcode", "Ir"]
    )
    text = value(daemon.step(start.session, "attributor"), "Ir")
    assert text != value(start, "Ir")
    assert body(text) == stock_opt(value(start, "Bitcode"), "require<profile-summary>,attributor")
    daemon.close(start.session)
    return text


@pytest.mark.parametrize("before", BEFORE)
@pytest.mark.parametrize(
    "program", shipped(["builtin-v1/regex", "builtin-v1/stack-vm", "builtin-v1/ledger"])
)
def test_programs(daemon, program, before):
    attributed(daemon, program, BEFORE[before])


def test_paths_between_stores_and_loads(daemon):
    text = attributed(daemon, daemon.add({"paths.ll": PATHS}))
    assert "@use(i32 noundef 3)" in text
    assert "@use(i32 noundef 4)" not in text
    assert "dereferenceable(4)" in text
