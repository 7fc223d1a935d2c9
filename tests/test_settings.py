"""LLVM's settings: in an episode, in an action, and as the environment llvm-flags."""

import random
import shlex

import pytest

from harness import EXPERIMENTAL, Code, failure, object_size, pipeline, run, value
from size_tools import SECTIONS, SHAPES, TARGETS, names, stock_object, symbol_sizes

PROGRAM = "builtin-v1/sudoku"
OZ = pipeline("default<Oz>")
LOOPS = """
void sink(int*);
int sums(int* a, int* b, long n, int k) {
  int total = 0;
  for (int i = 0; i < n; ++i)
    for (int j = 1; j < k; j += 2) {
      if (a[i * 12 + j] > 70000 || b[j] == 3) total += b[i] * 70001; else sink(&b[j + 9]);
      switch (a[j]) { case 1: sink(a); break; case 2: total ^= 5; break; case 3: b[2]++; break;
                      case 4: sink(b); break; case 6: return 7; case 8: a[3] = k; }
    }
  return total;
}
"""


def table(daemon):
    return daemon.describe(env="llvm-passes").envs[0].settings


def mllvm(settings):
    return [word for name, each in settings.items() for word in ("-mllvm", f"-{name}={each}")]


@pytest.mark.parametrize("target", TARGETS)
def test_each_setting_of_the_code_generator_does_what_clangs_flag_does(daemon, tmp_path, target):
    benchmark = daemon.add({"a.c": LOOPS})
    options = {"target": target} | EXPERIMENTAL
    [start] = daemon.evaluate(
        [[OZ]], benchmark, options=options, observations=["Bitcode", "Object"]
    )
    trials = [{row.name: row.choices[0]} for row in table(daemon) if row.for_code]
    results = daemon.evaluate(
        [[OZ, {"settings": each}] for each in trials],
        benchmark,
        options=options,
        observations=["CodeSize", "Object"],
    )
    moved = 0
    for settings, result in zip(trials, results, strict=True):
        flags = [*SECTIONS, *mllvm(settings)]
        stock = stock_object(value(start, "Bitcode"), tmp_path, target, "Oz", *flags)
        assert value(result, "CodeSize") == object_size(stock), settings
        moved += value(result, "Object") != value(start, "Object")
    assert moved >= 6


def test_a_setting_on_one_function_gives_it_the_flags_code_and_leaves_the_rest(daemon):
    benchmark = "libs-v1/rapidjson-sax"
    rows = [row for row in table(daemon) if row.for_code and row.by_function]
    trials = [{row.name: row.choices[0]} for row in rows if row.trust == "trusted"]
    seen = ["FunctionNames", "FunctionSizes"]
    usual, *wholes = daemon.evaluate(
        [[OZ], *([OZ, {"settings": each}] for each in trials)], benchmark, observations=seen
    )
    functions, sizes = value(usual, "FunctionNames").split("\n"), value(usual, "FunctionSizes")
    moved = 0
    for settings, whole in zip(trials, wholes, strict=True):
        flagged = value(whole, "FunctionSizes")
        for row in [row for row, size in enumerate(sizes) if size != flagged[row]][-1:]:
            scoped = {"settings": settings, "functions": [functions[row]]}
            [one] = daemon.evaluate([[OZ, scoped]], benchmark, observations=seen)
            assert value(one, "FunctionSizes") == [*sizes[:row], flagged[row], *sizes[row + 1 :]], (
                settings
            )
            moved += 1
    assert moved >= 25


def test_each_setting_of_the_optimiser_does_what_opts_flag_does(daemon):
    start = daemon.get(daemon.reset(PROGRAM).session, "Bitcode")
    trials = [{row.name: row.choices[0]} for row in table(daemon) if not row.for_code]
    candidates = [[OZ | {"settings": each}] for each in trials]
    results = daemon.evaluate(candidates, PROGRAM, observations=["Ir"])
    for settings, result in zip(trials, results, strict=True):
        flags = mllvm(settings)[1::2]
        stock = run(
            "opt", "--discard-value-names", "-S", *flags, "-passes=default<Oz>", input=start
        )
        assert value(result, "Ir").split("\n", 1)[1] == stock.decode().split("\n", 1)[1], settings
    assert len({value(result, "Ir") for result in results}) >= 8


def test_settings_last_as_stated_and_reach_no_other_episode(daemon):
    narrow = {"indvars-widen-indvars": "false"}
    plain, own, lasting, earlier, undone = (
        value(each, "IrSha1")
        for each in daemon.evaluate(
            [
                ["sroa", OZ],
                ["sroa", OZ | {"settings": narrow}],
                [{"settings": narrow}, "sroa", OZ],
                [{"name": "sroa", "settings": narrow}, OZ],
                [{"settings": narrow}, "sroa", OZ | {"settings": dict.fromkeys(narrow, "default")}],
            ],
            PROGRAM,
            observations=["IrSha1"],
        )
    )
    assert plain == earlier == undone != own == lasting
    options = {"settings": " indvars-widen-indvars = FALSE ,\r\n-disable-lsr"}
    session = daemon.reset(PROGRAM, options=options).session
    daemon.step(session, "sroa", OZ)
    assert daemon.get(session, "IrSha1") == own
    assert (
        daemon.get(session, "Flags")
        == "-mllvm -disable-lsr=true -mllvm -indvars-widen-indvars=false"
    )
    other = daemon.reset(PROGRAM).session
    daemon.step(other, "sroa", OZ)
    assert daemon.get(other, "IrSha1") == plain
    assert daemon.get(session, "CodeSizeOz") == daemon.get(other, "CodeSizeOz")


def test_a_fork_keeps_its_own_settings_through_the_death_of_its_workers(start):
    daemon = start("--cache-mb=0")
    session = daemon.reset(PROGRAM).session
    daemon.step(session, OZ)
    usual = daemon.get(session, "CodeSize")
    fork = daemon.fork(session).session
    assert daemon.step(fork, {"settings": {"disable-cgp": "true"}, "functions": ["main"]}).changed
    assert daemon.step(fork, {"settings": {"disable-machine-cse": "true"}}).changed
    own = daemon.get(fork, "CodeSize")
    daemon.kill_workers()
    assert daemon.get(fork, "CodeSize") == own != usual == daemon.get(session, "CodeSize")


@pytest.mark.parametrize(
    ("action", "reason", "words"),
    [
        ({"settings": {"disable-lsrr": "true"}}, "BAD_SETTING", 'did you mean "disable-lsr"'),
        ({"settings": {"disable-lsr": "ture"}}, "BAD_SETTING", 'did you mean "true"'),
        ({"settings": {"inline-threshold": "99999"}}, "BAD_SETTING", "from -1000 to 5000"),
        ({"settings": {"inline-threshold": "1.5"}}, "BAD_SETTING", "whole number"),
        ({"settings": {"enable-ipra": "true"}}, "BAD_SETTING", "experimental=true"),
        ({"settings": {"enable-unsafe-fp-math": "true"}}, "BAD_SETTING", "unknown setting"),
        ({"settings": {"enable-pre": "false"}, "functions": ["main"]}, "BAD_SETTING", "the pass"),
        ({"settings": {"enable-global-merge": "0"}, "functions": ["main"]}, "BAD_SETTING", "whole"),
        ({"settings": {"inline:mian": "true"}}, "UNKNOWN_FUNCTION", 'did you mean "main"'),
        ({"name": "gvn", "functions": ["main", "mian"]}, "UNKNOWN_FUNCTION", 'did you mean "main"'),
        ({"name": "irce", "functions": ["mian"]}, "UNKNOWN_FUNCTION", 'did you mean "main"'),
        ({"name": "gvn", "functions": ["printf"]}, "UNKNOWN_FUNCTION", "only declared"),
        ({"name": "globalopt", "functions": ["main"]}, "BAD_PIPELINE", "whole module"),
        ({"functions": ["main"]}, "UNKNOWN_ACTION", "empty"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_session_as_it_stood(daemon, action, reason, words):
    session = daemon.reset(PROGRAM).session
    daemon.step(session, "sroa")
    before = daemon.observe(session, "IrSha1", "CodeSize", "Flags")
    good = {"name": "instcombine", "settings": {"disable-cgp": "true"}}
    code, found, message = failure(daemon.step, session, good, action)
    assert (code, found) == (Code.INVALID_ARGUMENT, reason)
    assert words in message
    assert daemon.observe(session, "IrSha1", "CodeSize", "Flags") == before


@pytest.mark.parametrize("env", ["llvm-passes", "llvm-inlining", "llvm-regalloc", "llvm-flags"])
def test_every_llvm_environment_takes_the_option(daemon, tmp_path, env):
    code, _, message = failure(daemon.reset, PROGRAM, env, options={"settings": "disable-lssr=1"})
    assert code == Code.INVALID_ARGUMENT
    assert 'did you mean "disable-lsr"' in message
    actions = [[OZ]] if env == "llvm-passes" else [[]]
    objects = [
        value(
            daemon.evaluate(actions, PROGRAM, env, options=each, observations=["Object"])[0],
            "Object",
        )
        for each in ({}, {"settings": "disable-lsr=true"})
    ]
    assert objects[0] != objects[1]


def test_other_environments_refuse_functions_and_settings_in_an_action(daemon):
    session = daemon.reset(PROGRAM, "llvm-inlining").session
    code, _, message = failure(daemon.step, session, {"index": 0, "functions": ["main"]})
    assert code == Code.INVALID_ARGUMENT
    assert "no functions or settings" in message


@pytest.mark.parametrize("target", TARGETS)
def test_llvm_flags_prints_flags_with_which_stock_clang_gives_its_sizes(daemon, tmp_path, target):
    chance = random.Random(target)
    benchmark = daemon.add({SHAPES.name: SHAPES.read_text() + LOOPS})
    (tmp_path / SHAPES.name).write_text(SHAPES.read_text() + LOOPS)
    rows = table(daemon)
    for _ in range(2):
        reply = daemon.reset(
            benchmark,
            "llvm-flags",
            options={"target": target},
            observations=["Setting", "Choices"],
            rewards=["CodeSize"],
        )
        replies, actions = daemon.play_out(
            reply, lambda now: chance.randrange(now.decision.size) if chance.random() < 0.4 else 0
        )
        assert [value(each, "Setting") for each in replies[:-1]] == [row.name for row in rows]
        chosen = {
            value(each, "Setting"): value(each, "Choices").split("\n")[index]
            for each, index in zip(replies, actions, strict=False)
            if index
        }
        flags = shlex.split(daemon.get(reply.session, "Flags"))
        assert flags == mllvm(dict(sorted(chosen.items())))
        clang = ["clang++", "--no-default-config", f"--target={target}", "-Oz", "-w", *SECTIONS]
        run(*clang, *flags, "-c", SHAPES.name, "-o", "a.o", cwd=tmp_path)
        size = object_size(tmp_path / "a.o")
        assert daemon.get(reply.session, "CodeSize") == size
        sizes = dict(
            zip(
                names(daemon, reply.session),
                daemon.get(reply.session, "FunctionSizes"),
                strict=True,
            )
        )
        assert sizes == {name: symbol_sizes(tmp_path / "a.o").get(name, 0) for name in sizes}
        run(*clang, "-c", SHAPES.name, "-o", "a.o", cwd=tmp_path)
        assert replies[-1].rewards["CodeSize"] == object_size(tmp_path / "a.o") - size


def test_random_settings_keep_a_program_right(daemon):
    chance = random.Random(0)
    rows = [row for row in table(daemon) if row.trust == "trusted"]
    candidates = [
        [
            {"settings": {row.name: chance.choice(row.choices) for row in chance.sample(rows, 20)}},
            OZ,
        ]
        for _ in range(6)
    ]
    for result in daemon.evaluate(candidates, "builtin-v1/regex", observations=["OutputCheck"]):
        assert value(result, "OutputCheck") == 1


def test_a_combination_that_hangs_fails_one_step(daemon, start):
    program = "builtin-v1/avl-tree"
    [usual] = daemon.evaluate([[OZ]], program, observations=["CodeSize"])
    hasty = start("--step-timeout-ms=4000")
    session = hasty.reset(program, options=EXPERIMENTAL, observations=["CodeSize"]).session
    hanging = {"lsr-complexity-limit": "1", "sink-insts-to-avoid-spills": "true"}
    assert hasty.step(session, OZ, {"settings": hanging}).errors["CodeSize"].reason == "TIMEOUT"
    undone = hasty.step(session, {"settings": dict.fromkeys(hanging, "default")})
    assert value(undone, "CodeSize") == value(usual, "CodeSize")


def test_flags_follow_the_settings_that_last(daemon):
    session = daemon.reset(PROGRAM, options={"settings": "enable-pre=false"}).session
    daemon.step(session, {"settings": {"inline-threshold": "60", "enable-pre": "default"}})
    daemon.step(session, {"name": "sroa", "settings": {"keep-loops": "false"}})
    assert daemon.get(session, "Flags") == "-mllvm -inline-threshold=60"


@pytest.mark.parametrize("env", ["llvm-flags", "llvm-inlining"])
def test_the_plain_path_agrees_in_environments_that_pause(daemon, env):
    seen = ["CodeSize", "ObjectSize", "FunctionSizes"]
    session = daemon.reset(PROGRAM, env, options={"shortcuts": "check"}, observations=seen).session
    for action in (1, 0, 1, "finish"):
        assert not daemon.step(session, action).errors
    plain = daemon.reset(PROGRAM, env, options={"shortcuts": "off"}).session
    assert "shortcuts are off" in daemon.get(plain, "CodeSizeMethod")


def test_a_frame_pointer_goes_to_the_named_functions_that_can_spare_the_register(daemon):
    source = """
    int g(int);
    int plain(int x) { return g(x) + g(x + 1); }
    int unnamed(int x) { return g(x) - g(x + 2); }
    int with_assembly(int x) { __asm__("nop" ::: "rbp"); return g(x) * g(x + 3); }
    """
    program = daemon.add({"a.c": source})
    mark = {"settings": {"frame-pointer": "true"}, "functions": ["plain", "with_assembly"]}
    candidates = [[{"pipeline": "default<Oz>"}, *more] for more in ([], [mark])]
    results = daemon.evaluate(candidates, program, observations=["Assembly"])
    before, after = (value(each, "Assembly").count("movq\t%rsp, %rbp") for each in results)
    assert (before, after) == (0, 1)
    (refused,) = daemon.evaluate([[{"settings": {"frame-pointer": "false"}}]], program)
    assert refused.error.reason == "BAD_SETTING"
