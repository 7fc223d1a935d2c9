"""llvm-inlining, against stock opt and LLVM's own MLGO."""

import json
import os
import struct
import subprocess

import pytest

from harness import COUNT, Code, at_random, body, failure, pipeline, run, shipped, stock_opt, value

ENV = "llvm-inlining"
DEFAULTS = ["default"] * 30_000
C_AND_CXX = [
    "builtin-v1/regex",
    "builtin-v1/stack-vm",
    "builtin-v1/solid-geometry",
    "libs-v1/xxhash",
]
SOURCE = """
static inline __attribute__((always_inline)) int forced(int x) { return x * 3; }
__attribute__((noinline)) int refused(int x) { return x * 5; }
int recursive(int n) { return n < 2 ? n : recursive(n - 1) + recursive(n - 2); }
int external(int);
int free_choice(int x) { return external(x) + external(x + 1); }
int user(int n) {
  int sum = forced(n) + refused(n) + recursive(n);
  for (int i = 0; i < n; ++i) sum += free_choice(i);
  return sum;
}
"""


def labelled(daemon, reply):
    spaces = daemon.describe(env=ENV).envs[0].observations
    labels = next(space.labels for space in spaces if space.name == "InlineFeatures")
    return dict(zip(labels, value(reply, "InlineFeatures"), strict=True))


def start_bitcode(daemon, benchmark, level):
    return value(
        daemon.evaluate([[]], benchmark, observations=["Bitcode"], options={"level": level})[0],
        "Bitcode",
    )


@pytest.mark.parametrize("level", ["Oz", "O2", "O3"])
@pytest.mark.parametrize("benchmark", shipped(C_AND_CXX))
def test_all_default_episodes_give_stock_opts_ir(daemon, benchmark, level):
    (result,) = daemon.evaluate(
        [DEFAULTS], benchmark, ENV, observations=["Ir"], rewards=[COUNT], options={"level": level}
    )
    assert result.step < len(DEFAULTS)
    assert body(value(result, "Ir")) == stock_opt(
        start_bitcode(daemon, benchmark, level), f"default<{level}>"
    )
    assert result.rewards[COUNT] == 0


@pytest.mark.parametrize("level", ["Oz", "O3"])
@pytest.mark.parametrize("benchmark", shipped([*C_AND_CXX[:3], "builtin-v1/ledger"], runnable=True))
def test_random_episodes_print_the_right_output(daemon, benchmark, level):
    choose = at_random(f"{benchmark} {level}")
    fake = daemon.reset(benchmark, ENV, options={"level": level})
    (result,) = daemon.evaluate(
        [[choose(fake) for _ in DEFAULTS]],
        benchmark,
        ENV,
        observations=["OutputCheck"],
        options={"level": level},
    )
    assert value(result, "OutputCheck") == 1


def test_only_real_choices_are_asked_and_described(daemon):
    benchmark = daemon.add({"sites.c": SOURCE})
    names = [
        "Caller",
        "Callee",
        "SourcePosition",
        "LoopDepth",
        "BlockFrequency",
        "InlineAdvice",
        "ProfileCount",
    ]
    first = daemon.reset(benchmark, ENV, observations=names, options={"source_positions": "true"})
    caller, callee, position, depth, frequency, advice, count = (
        value(first, name) for name in names
    )
    assert (caller, callee, position, depth, count) == (
        "user",
        "free_choice",
        "sites.c:9:38",
        1,
        -1,
    )
    assert frequency > 1
    assert (first.decision.phase, first.decision.size, first.decision.default_index) == (
        "inline",
        2,
        advice,
    )
    kept, inlined = daemon.evaluate([[0], ["inline"]], benchmark, ENV, observations=["Ir"])
    assert (kept.step, inlined.step) == (1, 1)
    assert "call i32 @free_choice" in value(kept, "Ir")
    assert "call i32 @free_choice" not in value(inlined, "Ir")
    assert daemon.step(first.session, "keep").done


def test_a_profile_gives_counts(daemon):
    ir = """
    define i32 @callee(i32 %x) { %y = call i32 @other(i32 %x)  ret i32 %y }
    declare i32 @other(i32)
    define i32 @caller(i32 %x) !prof !0 { %y = call i32 @callee(i32 %x)  ret i32 %y }
    !0 = !{!"function_entry_count", i64 777}
    """
    assert (
        value(
            daemon.reset(daemon.add({"p.ll": ir}), ENV, observations=["ProfileCount"]),
            "ProfileCount",
        )
        == 777
    )


def mlgo_features(bitcode, folder):
    """What LLVM's own MLGO advisor shows a model that follows its default."""
    base = folder / "channel"
    for ending in (".in", ".out"):
        os.mkfifo(f"{base}{ending}")
    (folder / "in.bc").write_bytes(bitcode)
    flags = [
        "-enable-ml-inliner=release",
        f"-inliner-interactive-channel-base={base}",
        "-inliner-interactive-include-default",
    ]
    sites = []
    with (
        subprocess.Popen(
            ["opt", "-passes=default<Oz>", "-disable-output", *flags, folder / "in.bc"]
        ),
        open(f"{base}.in", "wb", buffering=0) as answers,
        open(f"{base}.out", "rb") as questions,
    ):
        names = [spec["name"] for spec in json.loads(questions.readline())["features"]]
        for line in questions:
            if "observation" in json.loads(line):
                values = struct.unpack(f"{len(names)}qx", questions.read(8 * len(names) + 1))
                sites.append(dict(zip(names, values, strict=True)))
                answers.write(struct.pack("q", sites[-1]["inlining_default"]))
    return sites


@pytest.mark.parametrize("benchmark", ["builtin-v1/regex", "builtin-v1/avl-tree"])
def test_features_equal_those_of_llvms_mlgo(daemon, tmp_path, benchmark):
    expected = mlgo_features(start_bitcode(daemon, benchmark, "Oz"), tmp_path)
    replies, _ = daemon.play_out(
        daemon.reset(benchmark, ENV, observations=["InlineFeatures"]), lambda _: "default"
    )
    ours = [labelled(daemon, reply) for reply in replies[:-1]]
    assert len(expected[0]) == 39
    for site, theirs in zip(ours, expected, strict=True):
        stale = {"caller_users", "callee_users"}  # LLVM's miss the calls that are inlined by now.
        assert all(site[name] <= theirs[name] for name in stale)
        assert {name: site[name] for name in theirs.keys() - stale}.items() <= theirs.items()


def test_no_policy_grows_a_program_without_bound(daemon):
    calls = [f"void f{i}(int x) {{ f{i - 1}(x); f{i - 1}(x + {i}); }}" for i in range(1, 40)]
    benchmark = daemon.add({"doubling.c": "void f0(int);\n" + "\n".join(calls)})
    (result,) = daemon.evaluate([["inline"] * 30_000], benchmark, ENV, observations=[COUNT])
    assert result.step < 30_000
    assert 1000 < value(result, COUNT) < 3000
    assert "max_growth_percent" in result.notices[0]


def test_rewards_are_against_the_heuristic_and_their_step_forms_add_up(daemon):
    rewards = [COUNT, COUNT + "Step", "ObjectSize", "ObjectSizeStep", "ObjectSizeNorm"]
    replies, _ = daemon.play_out(
        daemon.reset("builtin-v1/regex", ENV, rewards=rewards), at_random(3)
    )
    totals = {name: sum(reply.rewards[name] for reply in replies) for name in rewards}
    size, default, count = (
        daemon.get(replies[0].session, name) for name in ("ObjectSize", "ObjectSizeDefault", COUNT)
    )
    assert all(reply.rewards["ObjectSize"] == 0 for reply in replies[:-1])
    assert totals["ObjectSize"] == totals["ObjectSizeStep"] == default - size != 0
    assert totals["ObjectSizeNorm"] == pytest.approx(1 - size / default)
    assert (
        totals[COUNT]
        == totals[COUNT + "Step"]
        == daemon.get(replies[0].session, COUNT + "Default") - count
    )


def test_run_time_is_compared_with_the_heuristics(daemon):
    options = {"level": "O3", "runs": "3", "warmup_runs": "0"}
    rewards = ["RuntimeNorm", "ExecutedCostNorm", "PredictedSpeedup"]
    (never,) = daemon.evaluate(
        [["keep"] * 5000], "builtin-v1/solid-geometry", ENV, rewards=rewards, options=options
    )
    assert all(never.rewards[name] < -0.1 for name in rewards[:2]), never
    assert never.rewards["PredictedSpeedup"] < 0


def test_loops_are_counted_and_tuned(daemon):
    source = (
        "void g(int); void f(int* a, int n) { for (int i = 0; i < n; ++i) g(i); for (int i = "
        "0; i < n; ++i) a[i] = a[a[i]]; }"
    )
    benchmark, options = daemon.add({"loops.c": source}), {"level": "O2", "tune_loops": "true"}
    replies, _ = daemon.play_out(daemon.reset(benchmark, ENV, options=options), lambda _: "default")
    assert [reply.decision.phase for reply in replies[:-1]] == ["unroll", "interleave"]
    assert daemon.get(replies[0].session, "TunableLoops") == 1
    assert body(daemon.get(replies[0].session, "Ir")) == stock_opt(
        start_bitcode(daemon, benchmark, "O2"), "default<O2>"
    )
    results = daemon.evaluate(
        [[1, 1], ["by-8", 1]], benchmark, ENV, observations=["Ir"], options=options
    )
    assert [value(result, "Ir").count("store i32") for result in results] == [1, 8 + 1]


def test_mistakes_are_named_and_change_nothing(daemon):
    session = daemon.reset("builtin-v1/regex", ENV).session
    assert failure(daemon.step, session, 2)[:2] == (Code.INVALID_ARGUMENT, "BAD_INDEX")
    assert failure(daemon.step, session, pipeline("gvn"))[1] == "BAD_PIPELINE"
    assert failure(daemon.step, session, *DEFAULTS)[1] == "EPISODE_DONE"
    assert failure(daemon.step, session, {"policy": "../x"})[:2] == (
        Code.NOT_FOUND,
        "UNKNOWN_MODEL",
    )
    assert '"default"' in failure(daemon.step, session, "defualt")[2]
    assert daemon.observe(session).step == 0
    assert (
        failure(daemon.reset, env=ENV, options={"tool": "clang", "tuning": "unrol-loops"})[1]
        == "BAD_OPTION"
    )


def test_the_shipped_size_policy_beats_oz_and_can_be_replayed(daemon):
    names = ["ObjectSize", "ObjectSizeOz", "Decisions", "OutputCheck"]
    (result,) = daemon.evaluate(
        [[{"policy": "inline-size-v1"}]], "libs-v1/utfcpp", ENV, observations=names
    )
    assert value(result, "OutputCheck") == 1
    assert value(result, "ObjectSize") < value(result, "ObjectSizeOz")
    decisions = map(int, value(result, "Decisions").split())
    (again,) = daemon.evaluate([decisions], "libs-v1/utfcpp", ENV, observations=names)
    assert again.observations == result.observations


def test_grpcurl_plays_an_episode(daemon):
    def call(method, **request):
        return json.loads(
            run(
                "grpcurl",
                "-plaintext",
                "-d",
                json.dumps(request),
                daemon.address,
                f"optgym.v1.Gym/{method}",
            )
        )

    first = call("Reset", env=ENV, benchmark="builtin-v1/regex", rewards=["ObjectSize"])
    assert first["decision"].keys() == {"phase", "size", "defaultIndex"}
    last = call("Step", session=first["session"], actions=[{"name": "default"}, {"name": "finish"}])
    assert (last["done"], last["doneReason"], last["rewards"]) == (
        True,
        "compiled",
        {"ObjectSize": 0},
    )
