"""The actions of llvm-passes."""

import pytest

from harness import COUNT, EXPERIMENTAL, Code, failure, pipeline, run, value


def names(daemon, **fields):
    return [each.name for each in daemon.describe(env="llvm-passes", **fields).envs[0].actions]


def last_recipe(daemon, text):
    reply = daemon.step(daemon.reset(observations=["Commandline"]).session, pipeline(text))
    return value(reply, "Commandline").split("invalidate<globals-aa>,")[-1]


def test_no_default_action_instruments_or_changes_meaning(daemon):
    unsafe = {
        "internalize",
        "lower-invoke",
        "lower-atomic",
        "forceattrs",
        "strip",
        "asan",
        "debugify",
    }
    assert not unsafe & set(names(daemon))


@pytest.mark.parametrize("benchmark", ["builtin-v1/qsort", "builtin-v1/ledger"])
def test_every_action_runs(daemon, benchmark):
    candidates = [["sroa", "loop-rotate", name] for name in names(daemon)]
    results = daemon.evaluate(candidates, benchmark, rewards=[COUNT], options=EXPERIMENTAL)
    assert [result.error.message for result in results if COUNT not in result.rewards] == []


@pytest.mark.parametrize("level", ["O1", "O2", "O3", "Os", "Oz"])
def test_default_pipelines_are_stock_opts(daemon, level):
    start = daemon.reset("builtin-v1/matmul", observations=["Bitcode"], options={"level": "O3"})
    stock = run("opt", "--discard-value-names", "-S", f"-{level}", input=value(start, "Bitcode"))
    daemon.step(start.session, f"default<{level}>")
    assert daemon.get(start.session, "Ir").splitlines()[1:] == stock.decode().splitlines()[1:]


def test_baselines_of_ir_are_stock_opts(daemon):
    benchmark = daemon.add({"a.bc": value(daemon.reset(observations=["Bitcode"]), "Bitcode")})
    for level in ("O3", "Oz"):
        (result,) = daemon.evaluate(
            [[f"default<{level}>"]], benchmark, observations=[COUNT, COUNT + level]
        )
        assert value(result, COUNT) == value(result, COUNT + level)


@pytest.mark.parametrize(
    ("text", "nested"),
    [
        (" sroa ,\r\n gvn ", "function(sroa,gvn)"),
        ("sroa,instcombine", "function(sroa,instcombine<no-verify-fixpoint>)"),
        ("licm,loop-rotate", "function(loop-mssa(licm,loop-rotate))"),
        ("sroa,licm", "function(sroa,function(loop-mssa(licm)))"),
        ("sroa,inline", "cgscc(sroa,inline)"),
        ("sroa,globaldce", "module(sroa,globaldce)"),
        ("cgscc(devirt<2>(inline,function(sroa)))", "cgscc(devirt<2>(inline,function(sroa)))"),
    ],
)
def test_pipeline_text_is_nested_for_opt(daemon, text, nested):
    assert last_recipe(daemon, text) == nested
    run("opt", "-disable-output", f"-passes={nested}", input=b"")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mem2regs", 'unknown pass "mem2regs"; did you mean "mem2reg"?'),
        ("function(sroa", "parentheses"),
        ("sroa)", "parentheses"),
        ("sroa,,gvn", "missing"),
        ("", "empty"),
        ("gvn<nonsense>", "nonsense"),
        ("lower-invoke<nonsense>", "nonsense"),
        ("function(globaldce)", "globaldce"),
        ("dot-cfg", "uses files"),
    ],
)
def test_bad_pipelines_are_explained(daemon, text, message):
    session = daemon.reset().session
    failed = failure(daemon.step, session, "sroa", pipeline(text))
    assert failed[:2] == (Code.INVALID_ARGUMENT, "BAD_PIPELINE")
    assert message in failed[2]
    assert daemon.observe(session).step == 0


def test_a_users_own_action_list(daemon):
    options = {"actions": "newgvn, function(sroa,gvn)\r\ninstcombine\n"}
    assert names(daemon, options=options) == ["newgvn", "function(sroa,gvn)", "instcombine"]
    start = daemon.reset(options=options, observations=["Ir"])
    assert start.decision.size == 3
    (expected,) = daemon.evaluate([[pipeline("sroa,gvn"), "instcombine"]], observations=["Ir"])
    assert value(daemon.step(start.session, 1, "instcombine"), "Ir") == value(expected, "Ir")
    assert failure(daemon.step, start.session, 3)[1] == "BAD_INDEX"
    assert failure(daemon.step, start.session, "dce")[1] == "UNKNOWN_ACTION"


@pytest.mark.parametrize("listed", ["sroa,sroa", "srao", "gvn<x>", " , "])
def test_a_bad_action_list_is_refused(daemon, listed):
    refused = failure(daemon.reset, options={"actions": listed})
    assert refused[:2] == (Code.INVALID_ARGUMENT, "BAD_OPTION")


def test_deleting_the_program_earns_nothing(daemon):
    start = daemon.reset(observations=[COUNT], rewards=[COUNT + "Oz"], options=EXPERIMENTAL)
    reply = daemon.step(start.session, pipeline("internalize,globaldce"))
    assert (value(reply, COUNT), dict(reply.rewards)) == (0, {})
    assert reply.errors[COUNT + "Oz"].reason == "DEFINITION_LOST"
