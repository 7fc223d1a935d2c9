"""Actions on some of a module's functions, and marks on calls."""

import random
import re

import pytest

from harness import ROOT, body, pipeline, run, value

PROGRAM = "builtin-v1/regex"
SCOPED = ["sroa", "instcombine", "simplifycfg", "inline", "gvn", "jump-threading", "licm"]
SCOPED += ["loop-rotate", "indvars", "dse"]
WHOLE = ["globalopt", "ipsccp", "function-attrs", "deadargelim", "early-cse", "globaldce"]
SETTINGS = [{}, {}, {"inline-threshold": "300"}, {"enable-pre": "false", "keep-loops": "false"}]


def bodies(daemon, session):
    """Each function's text, without the numbers of its metadata and attributes."""
    found = re.findall(
        r"^define [^\n]*?@([\w.]+)\(([^\n]*\n.*?^})", daemon.get(session, "Ir"), re.M | re.S
    )
    return {name: re.sub(r"[!#]\d+", "", text) for name, text in found}


def by_stock_commands(daemon, session, start):
    made = run("bash", "-o", "pipefail", "-c", daemon.get(session, "Commands"), input=start)
    return body(run("opt", "-S", input=made).decode())


def test_an_action_changes_the_named_functions_as_it_would_all_and_no_other(daemon):
    sessions = [daemon.reset(PROGRAM).session for _ in range(2)]
    before = bodies(daemon, sessions[0])
    chosen = sorted(before)[1::3]
    daemon.step(sessions[0], pipeline("sroa,instcombine,licm"))
    daemon.step(sessions[1], pipeline("sroa,instcombine,licm") | {"functions": chosen})
    everywhere = bodies(daemon, sessions[0])
    assert all(everywhere[name] != before[name] for name in chosen)
    assert bodies(daemon, sessions[1]) == before | {name: everywhere[name] for name in chosen}


def test_inline_with_functions_inlines_into_those_alone(daemon):
    source = (
        "int f(int x) { return x + 1; } int g(int x) { return f(x); } int h(int x) { return f(x); }"
    )
    session = daemon.reset(daemon.add({"a.c": source})).session
    daemon.step(session, "sroa", {"name": "inline", "functions": ["g"]})
    assert [name for name, text in bodies(daemon, session).items() if "@f(" in text] == ["h"]


@pytest.mark.parametrize("program", [PROGRAM, "builtin-v1/ledger", "tasks.cc", "optnone"])
def test_stock_opt_reproduces_random_episodes_by_commands(daemon, program):
    chance = random.Random(program)
    if program == "tasks.cc":
        program = daemon.add(
            {program: (ROOT / "tests/data/programs" / program).read_text()}, flags=["-std=c++20"]
        )
    elif program == "optnone":
        source = "__attribute__((optnone)) int f(int x) { return x + 0; }\n"
        source += 'int g(int x) __asm__("it\'s; $g");'
        program = daemon.add(
            {"a.c": source + "int g(int x) { return f(x) * 1; } int h(int x) { return g(x); }"}
        )
    session = daemon.reset(program, options={"settings": "jump-threading-threshold=1"}).session
    start = daemon.get(session, "Bitcode")
    for step in range(10):
        digests = zip(
            daemon.get(session, "FunctionNames").split("\n"),
            daemon.get(session, "FunctionDigests"),
            strict=True,
        )
        defined = [name for name, digest in digests if digest]
        functions = chance.sample(defined, (len(defined) * 2 + 2) // 3)
        name = chance.choice(SCOPED) if step else "sroa"
        daemon.step(
            session, {"name": name, "functions": functions, "settings": chance.choice(SETTINGS)}
        )
        daemon.step(session, chance.choice(WHOLE))
    assert by_stock_commands(daemon, session, start) == body(daemon.get(session, "Ir"))
    error = daemon.observe(session, "Commandline").errors["Commandline"]
    assert error.reason == "NO_RECIPE"
    assert "Commands" in error.message


def test_the_plain_path_agrees_on_functions_and_settings(daemon):
    seen = ["CodeSize", "FunctionSizes", "ObjectSize", "FunctionAutophase"]
    session = daemon.reset(PROGRAM, options={"shortcuts": "check"}, observations=seen).session
    for action in (
        {"name": "sroa", "functions": ["main"]},
        {"settings": {"disable-machine-cse": "true"}},
        {
            "settings": {"disable-machine-cse": "default", "pre-RA-sched": "list-burr"},
            "functions": ["main"],
        },
        {"pipeline": "default<Oz>", "settings": {"inline-threshold": "60"}},
    ):
        reply = daemon.step(session, action)
        assert reply.changed
        assert not reply.errors


def test_marks_decide_calls_but_leave_the_programs_own_attributes(daemon):
    source = """
    void use(int);
    static int small(int x) { return x + 1; }
    int large(int x) { for (int i = 0; i < x; ++i) { use(i); use(-i); use(i * x); } return x; }
    __attribute__((noinline)) int kept(int x) { return x * 3; }
    int f(int x) { return small(x) + large(x) + large(2) + kept(x); }
    int g(int x) { return small(x) + large(x); }
    """
    session = daemon.reset(daemon.add({"a.c": source})).session
    names = daemon.get(session, "FunctionNames").split("\n")
    flat = daemon.get(session, "CallSites")
    sites = {
        (names[flat[at]], names[flat[at + 1]]): flat[at + 2 : at + 4]
        for at in range(0, len(flat), 6)
    }
    assert sites["f", "large"] == [2, 2]
    assert sites["f", "kept"] == [1, 0]
    marks = {
        "inline:small": "false",
        "inline:small in g": "true",
        "inline:large in f": "true",
        "inline:kept": "true",
    }
    daemon.step(session, {"settings": marks}, pipeline("default<Oz>"))
    calls = {
        name: set(re.findall(r"call .*@(small|large|kept)", text))
        for name, text in bodies(daemon, session).items()
    }
    assert (calls["f"], calls["g"]) == ({"small", "kept"}, {"large"})
    assert daemon.observe(session, "Commands").errors["Commands"].reason == "NO_RECIPE"


def test_a_digest_changes_with_the_function_and_not_with_the_build(daemon):
    def digests(source, *flags):
        reply = daemon.reset(
            daemon.add({"a.c": source}, flags=flags), observations=["FunctionDigests"]
        )
        return value(reply, "FunctionDigests")

    source = 'int f(int x) { return x + 1; } const char* g(int x) { return x ? "a" : 0; }'
    first = digests(source)
    assert digests(source.replace('"a"', '"../a"'), "-fPIC", "-fno-omit-frame-pointer") == first
    other = digests(source.replace("+ 1", "+ 2"))
    assert (other[0] != first[0], other[1] != first[1]) == (True, False)
