"""Trust classes: by default an experimental pass does nothing, wherever it is named."""

import json
import re

import pytest

from harness import COUNT, EXPERIMENTAL, ROOT, body, pipeline, stock_opt, value

MISCOMPILES = [
    ("fusion.c", "Oz", "sroa simplifycfg loop-fusion"),
    ("interchange.c", "Oz", "sroa simplifycfg loop-interchange simplifycfg"),
    (
        "bound-split.c",
        "O3",
        "sroa simplifycfg loop-rotate instcombine simplifycfg loop-bound-split default<Oz>",
    ),
    ("builtin-v1/expression-parser", "Oz", "sroa attributor default<Oz>"),
]


def actions(daemon, **options):
    return {
        each.name: each
        for each in daemon.describe(env="llvm-passes", options=options).envs[0].actions
    }


@pytest.mark.parametrize(("program", "level", "passes"), MISCOMPILES)
def test_a_known_miscompile_needs_the_option(daemon, program, level, passes):
    benchmark = program if "/" in program else daemon.add_fault(program)
    fields = {"benchmark": benchmark, "observations": ["OutputCheck"]}
    [safe] = daemon.evaluate([passes.split()], options={"level": level}, **fields)
    assert value(safe, "OutputCheck") == 1
    assert len(safe.notices) == 1
    [wrong] = daemon.evaluate([passes.split()], options={"level": level} | EXPERIMENTAL, **fields)
    assert "OutputCheck" in wrong.errors
    assert not wrong.notices


@pytest.mark.parametrize("options", [{}, {"actions": "compilergym"}, EXPERIMENTAL], ids=str)
def test_describe_gives_every_action_a_class_and_a_reason(daemon, options):
    listed = actions(daemon, **options)
    assert all(each.trust_reason and each.pipeline for each in listed.values())
    assert {each.trust for each in listed.values()} == {"trusted", "guarded", "experimental"}
    guarded = {name for name, each in listed.items() if each.trust == "guarded"}
    assert guarded >= {"mergefunc", "iroutliner", "elim-avail-extern"} & listed.keys()
    assert (listed["sroa"].trust, listed["attributor"].trust) == ("trusted", "experimental")


def test_every_experimental_action_does_nothing_and_says_why_each_time(daemon):
    start = daemon.reset(
        "builtin-v1/matmul", observations=["IrSha1", "Commandline"], rewards=[COUNT]
    )
    before = daemon.step(start.session, "sroa", "loop-rotate")
    for action in [each for each in actions(daemon).values() if each.trust == "experimental"]:
        for form in (action.name, pipeline(action.pipeline), pipeline(action.pipeline)):
            reply = daemon.step(start.session, form)
            assert (reply.changed, reply.rewards[COUNT]) == (False, 0)
            assert reply.observations == before.observations
            [notice] = reply.notices
            assert action.trust_reason in notice
            assert "experimental=true" in notice


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("sroa,newgvn,dce", "function(sroa,dce)"),
        ("attributor,sroa,dce", "module(sroa,dce)"),
        ("function(sroa,loop(loop-flatten)),internalize,globaldce", "function(sroa),globaldce"),
    ],
)
@pytest.mark.parametrize("listed", [False, True])
def test_the_rest_of_a_pipeline_still_runs(daemon, text, rest, listed):
    options = {"actions": f"module({text})"} if listed else {}
    start = daemon.reset(observations=["Bitcode", "Ir", "Commandline"], options=options)
    reply = daemon.step(start.session, 0 if listed else pipeline(text))
    assert reply.notices
    assert listed or value(reply, "Commandline").endswith("," + rest)
    assert not re.search("newgvn|attributor|flatten|internalize", value(reply, "Commandline"))
    assert body(value(reply, "Ir")) == stock_opt(
        value(start, "Bitcode"), value(reply, "Commandline")
    )


def test_the_shipped_sequences_have_no_experimental_pass(daemon):
    sets = json.loads((ROOT / "models/sequences-v1.json").read_text())
    texts = {text for name in ("instructions", "size") for each in sets[name] for text in each}
    listed = actions(daemon, actions=",".join(f"module({text})" for text in texts))
    assert len(listed) == len(texts)
    assert [name for name, each in listed.items() if each.trust == "experimental"] == []
