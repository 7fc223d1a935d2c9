"""A guarded pass does nothing where it would go wrong, and is stock opt's everywhere else."""

import pytest

from harness import (
    EXPERIMENTAL,
    FAULTS,
    OPTGYM,
    ROOT,
    body,
    pipeline,
    policy_file,
    run,
    stock_opt,
    value,
)

PROGRAMS = ROOT / "tests/data/programs"
TWINS = """
define {linkage} i32 @one(ptr %p, i32 %n) {one_header} {{
  %a = getelementptr {one_flags} i32, ptr %p, i32 %n
  store i32 %n, ptr %a {one_store}
  %b = load i32, ptr %p
  %c = mul i32 %b, 7
  {one_more}
  ret i32 %c
}}
define {linkage} i32 @two(ptr %p, i32 %n) {{
  %a = getelementptr i32, ptr %p, i32 %n
  store i32 %n, ptr %a
  %b = load i32, ptr %p
  %c = mul i32 %b, 7
  {two_more}
  ret i32 %c
}}
!0 = !{{!1, !1, i64 0}}
!1 = !{{!"int", !2, i64 0}}
!2 = !{{!"root"}}
"""
COPIES = "\n".join(
    f"{{header{i}}} void f{i}(volatile {{type{i}}}* p, {{type{i}}} n) {{{{ "
    + " ".join(f"p[{k}] = n + {k * 77};" for k in range(12))
    + f" g({i}); {'g(9);' * i} }}}}"
    for i in range(4)
)


def twins(**parts):
    names = ["linkage", "one_header", "one_flags", "one_store", "one_more", "two_more"]
    return {"a.ll": TWINS.format_map(dict.fromkeys(names, "") | parts)}


def copies(**parts):
    usual = {
        f"{part}{i}": text for i in range(4) for part, text in [("header", ""), ("type", "int")]
    }
    return {"a.c": "void g(int);\n" + COPIES.format_map(usual | parts)}


def last_step(daemon, program, before, action, options=None):
    """The reply, whose state must be stock opt's."""
    start = daemon.reset(program, observations=["Bitcode", "Ir", "Commandline"], options=options)
    daemon.step(start.session, *before)
    reply = daemon.step(start.session, pipeline(action))
    assert body(value(reply, "Ir")) == stock_opt(
        value(start, "Bitcode"), value(reply, "Commandline")
    )
    return reply


def assert_declined(daemon, program, before, action, cause):
    for _ in range(2):  # The second comes from the cache.
        reply = last_step(daemon, program, before, action)
        assert not reply.changed
        assert action not in value(reply, "Commandline")
        [notice] = reply.notices
        assert cause in notice
    assert last_step(daemon, program, before, action, EXPERIMENTAL).changed


def test_functions_that_compare_their_own_addresses_are_not_merged(daemon):
    program = daemon.add_fault("own-address.c", "own-address-main.c")
    assert_declined(daemon, program, [], "mergefunc", "own address")
    [end] = daemon.evaluate(
        [[pipeline("sroa,mergefunc,globaldce")]], program, observations=["OutputCheck"]
    )
    assert value(end, "OutputCheck") == 1


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"one_flags": "inbounds"}, "flags"),
        ({"one_store": ", !tbaa !0"}, "metadata"),
        ({"one_header": "align 64"}, "alignment"),
        ({"one_header": "prefix i32 5"}, "entered"),
        (
            {"one_more": "store ptr @one, ptr %p", "two_more": "store ptr @two, ptr %p"},
            "own address",
        ),
        (
            {
                "linkage": "weak",
                "one_more": "call i32 @one(ptr %p, i32 0)",
                "two_more": "call i32 @two(ptr %p, i32 0)",
            },
            "own address",
        ),
        (dict.fromkeys(["one_more", "two_more"], "call ptr @llvm.returnaddress(i32 0)"), "frame"),
    ],
)
def test_functions_that_only_look_equal_are_not_merged(daemon, parts, cause):
    assert_declined(daemon, daemon.add(twins(**parts)), [], "mergefunc", cause)


def test_functions_that_one_merger_makes_look_equal_are_not_merged(daemon):
    source = """
        __attribute__((noinline)) int a(int n) { return n * n + 3; }
        __attribute__((noinline)) int b(int n) { return n * n + 3; }
        int f(void* who) { return who == (void*)f ? a(1) : -1; }
        int g(void* who) { return who == (void*)g ? b(1) : -1; }"""
    assert_declined(daemon, daemon.add({"a.c": source}), [], "mergefunc", '"f" and "g"')


@pytest.mark.parametrize("action", ["mergefunc", "iroutliner"])
def test_plain_duplicates_are_still_shared(daemon, action):
    program = daemon.add({"a.c": (PROGRAMS / "duplicates.c").read_text()}, run={})
    reply = last_step(daemon, program, ["sroa"], action)
    assert (reply.changed, list(reply.notices)) == (True, [])
    assert daemon.get(reply.session, "OutputCheck") == 1


def test_code_does_not_leave_its_section(daemon):
    program = daemon.add({"a.c": (FAULTS / "ram-section.c").read_text()})
    assert_declined(daemon, program, ["default<Oz>"], "iroutliner", '".ramfunc"')


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"header2": '__attribute__((section("boot")))'}, "section"),
        ({"header3": '__attribute__((target("avx2")))'}, "target-features"),
        ({"header2": "__attribute__((no_caller_saved_registers))"}, "no_caller_saved_registers"),
        ({"header3": '__attribute__((zero_call_used_regs("all")))'}, "zero-call-used-regs"),
        ({"type2": "unsigned"}, "flags"),
    ],
)
def test_code_that_would_lose_something_is_not_outlined(daemon, parts, cause):
    assert last_step(daemon, daemon.add(copies()), ["sroa"], "iroutliner").changed
    assert_declined(daemon, daemon.add(copies(**parts)), ["sroa"], "iroutliner", cause)


@pytest.mark.parametrize("action", ["elim-avail-extern", "thinlto<O0>"])
def test_a_definition_that_no_library_has_is_kept_until_it_is_inlined(daemon, action):
    main = "unsigned hash(const unsigned char*, int); int main() { return hash(0, 0) == 0; }"
    program = daemon.add({"a.c": (FAULTS / "header-inline.c").read_text(), "b.c": main}, run={})
    assert_declined(daemon, program, [], action, '"mix"')
    assert not last_step(daemon, program, ["always-inline"], action).notices
    [end] = daemon.evaluate(
        [[pipeline(action), "default<Oz>"]], program, observations=["OutputCheck"]
    )
    assert value(end, "OutputCheck") == 1


def test_a_guard_sees_the_module_as_the_passes_before_it_left_it(daemon):
    program = daemon.add({"a.c": (FAULTS / "header-inline.c").read_text()})
    reply = last_step(daemon, program, [], "elim-avail-extern,always-inline,elim-avail-extern")
    assert value(reply, "Commandline").endswith(">,always-inline,elim-avail-extern")


@pytest.mark.parametrize(
    "passes",
    [
        "coro-cleanup",
        "sroa reg2mem",
        "loop-rotate break-crit-edges lower-switch default<O2>",
        "scc-oz-module-inliner cgscc(devirt<4>(inline,function(simplifycfg,instcombine,gvn)))",
    ],
)
def test_coroutines_are_split_before_any_order_of_passes_but_llvms_own(daemon, passes):
    source = (PROGRAMS / "coroutines.cc").read_text()
    program = daemon.add({"a.cc": source}, flags=["-std=c++20"], run={})
    *before, last = passes.split()
    reply = last_step(daemon, program, map(pipeline, before), last, {"level": "O3"})
    assert daemon.get(reply.session, "OutputCheck") == 1
    assert value(reply, "Commandline").count("cgscc(coro-split),coro-cleanup,") == 1
    assert "coro-split" not in value(last_step(daemon, program, [], "default<O2>"), "Commandline")


@pytest.mark.parametrize("name", ["tail-calls.c", "tasks.cc"])
def test_a_call_that_must_be_a_tail_call_keeps_its_return(daemon, name):
    program = daemon.add({name: (PROGRAMS / name).read_text()}, flags=["-std=c++20"], run={})
    for before in ["sroa"], ["sroa", "simplifycfg"], ["default<O2>"]:
        reply = last_step(daemon, program, before, "mergereturn")
        assert (reply.changed, len(reply.notices)) == (False, 1)
    [end] = daemon.evaluate(
        [[pipeline("coro-split,mergereturn")]], program, observations=["OutputCheck"]
    )
    assert value(end, "OutputCheck") == 1


def test_a_buffers_check_is_not_switched_off_before_inlining(daemon):
    source = """
        static void fill(char* to, unsigned long n) {
          __builtin___memset_chk(to, 1, n, __builtin_object_size(to, 0));
        }
        void use(char*);
        void f(unsigned long n) { char buffer[8]; fill(buffer, n); use(buffer); }"""
    program = daemon.add({"a.c": source})
    assert_declined(daemon, program, ["sroa"], "lower-constant-intrinsics", "__memset_chk")
    early = [pipeline("sroa,lower-constant-intrinsics")]
    assert "i64 noundef 8)" in value(last_step(daemon, program, early, "default<O2>"), "Ir")


def test_a_second_pipeline_leaves_a_profiled_module_valid(daemon):
    source = """
        declare void @g()
        define void @f() !prof !0 {
          call void @g()
          ret void
        }
        !0 = !{!"function_entry_count", i64 900}"""
    reply = last_step(daemon, daemon.add({"a.ll": source}), ["default<O2>"], "default<Oz>")
    assert "call graph profile" in reply.notices[0]


def test_a_shared_librarys_functions_are_not_merged(daemon):
    source = "int one(int n) { return n * n + 3; }\nint two(int n) { return n * n + 3; }"
    assert last_step(daemon, daemon.add({"a.c": source}), [], "mergefunc").changed
    program = daemon.add({"a.c": source}, flags=["-fPIC"])
    assert_declined(daemon, program, [], "mergefunc", "may be replaced")


@pytest.mark.parametrize("actions", [[], ["sroa"], ["elim-avail-extern", "globaldce"]])
def test_a_function_that_is_only_inline_has_code_while_it_is_called(daemon, actions):
    program = daemon.add({"a.c": (PROGRAMS / "tail-calls.c").read_text()}, run={})
    [end] = daemon.evaluate([actions], program, observations=["OutputCheck"])
    assert value(end, "OutputCheck") == 1


def test_a_function_that_is_only_inline_links_though_no_call_is_inlined(daemon):
    program = daemon.add({"a.c": (PROGRAMS / "tail-calls.c").read_text()}, run={})
    step = daemon.reset(program, env="llvm-inlining")
    while not step.done:
        step = daemon.step(step.session, 0)
    assert daemon.get(step.session, "OutputCheck") == 1


def test_a_function_that_is_only_inline_links_in_a_real_build(tmp_path):
    source = PROGRAMS / "tail-calls.c"
    policy = policy_file(tmp_path / "policy.json", {source.name: ["sroa"]})
    run("clang", "-O2", source, "-o", tmp_path / "stock")
    run(OPTGYM, "cc", policy, "-O2", source, "-o", tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() != (tmp_path / "stock").read_bytes()
    assert run(tmp_path / "ours") == run(tmp_path / "stock")


def test_a_module_with_type_metadata_is_not_taken_for_the_whole_program(daemon):
    program = daemon.add({"a.ll": (PROGRAMS / "profiled.ll").read_text()})
    assert_declined(daemon, program, [], "lto<O2>", "type metadata")
