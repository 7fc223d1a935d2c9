"""ONNX policies of a user's own, in the daemon and in real build systems."""

import itertools
import os
import shutil

import onnx
import pytest
import torch

import optgym
from harness import COUNT, OPTGYM, PROGRAMS, body, run, stock_opt, value
from optgym.agents.export import export

ENV = "llvm-inlining"
PROGRAM = "builtin-v1/regex"
ONE = torch.zeros(1, dtype=torch.int64)


class Function(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.forward = function


def small_callees(blocks, users):
    return torch.cat([blocks * users - 6, 6 - blocks * users]).float()


@pytest.fixture
def client(daemon):
    with optgym.Client(daemon.address) as opened:
        yield opened


@pytest.fixture
def written(tmp_path):
    def write(
        function=small_callees,
        inputs=("callee_basic_block_count", "callee_users"),
        outputs=("scores",),
        **fields,
    ):
        examples = inputs if isinstance(inputs, dict) else {name: ONE.clone() for name in inputs}
        export(
            Function(function),
            tmp_path / "my policy.onnx",
            examples,
            outputs,
            **{"env": ENV} | fields,
        )
        return tmp_path / "my policy.onnx"

    return write


def test_a_policy_decides_as_its_code_does_and_outlives_the_daemon(make, start, client, written):
    env = make(ENV, benchmark=PROGRAM, observation_space="InlineFeaturesDict")
    seen, done = env.reset()[0], False
    while not done:
        scores = small_callees(
            *(torch.tensor(seen[name]) for name in ("callee_basic_block_count", "callee_users"))
        )
        seen, _, done, _, _ = env.step(scores.argmax())
    assert set(env.actions) == {0, 1}
    model = client.add_model(written())
    (result,) = start().evaluate([[{"policy": model}]], PROGRAM, ENV, observations=["Decisions"])
    assert list(map(int, value(result, "Decisions").split())) == env.actions


def test_a_policy_orders_passes_and_stock_opt_agrees(make, client, written):
    options = {"actions": "sroa,instcombine,gvn"}
    path = written(
        lambda step, graph: (torch.arange(3) == step).float() + 0 * graph.sum(),
        {"step": ONE, "Programl.nodes.text": torch.zeros(5)},
        env="llvm-passes",
        options=options,
        steps=2,
        ragged=["Programl.nodes.text"],
    )
    for candidate in itertools.permutations(range(3)):  # So the policy runs in a used worker.
        client.evaluate(PROGRAM, [candidate], options=options)
    env = make(benchmark=PROGRAM, options=options)
    env.reset()
    start, other = env.observe("Bitcode"), env.fork()
    env.step(optgym.Policy(client.add_model(path)))
    other.multistep(["sroa", "instcombine"])
    assert (
        body(env.observe("Ir"))
        == body(other.observe("Ir"))
        == stock_opt(start, env.observe("Commandline"))
    )
    other.close()
    (result,) = client.evaluate(
        PROGRAM, [[optgym.Policy(client.add_model(path))]], observations=[COUNT]
    )
    assert 'needs the option "actions"' in result.error.message


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (
            {"inputs": ["callee_basic_blocks", "callee_users"]},
            'did you mean "callee_basic_block_count"',
        ),
        (
            {"inputs": {"InlineFeatures": torch.zeros(3)}, "function": lambda x: x[:2]},
            r"shape \[3\]",
        ),
        ({"outputs": ["logits"]}, 'unknown output "logits"'),
        ({"env": "llvm-regalloc"}, "doesn't fit llvm-regalloc"),
        ({"env": "llvm-passes", "inputs": ["TotalInsts", "step"]}, "optgym.steps"),
    ],
)
def test_a_policy_that_does_not_fit_is_refused_by_name(client, written, fields, cause):
    with pytest.raises(optgym.OptgymError, match=cause):
        client.add_model(written(**fields))


def test_a_policy_for_another_environment_or_with_bad_scores_changes_nothing(make, client, written):
    env = make(ENV, benchmark=PROGRAM)
    env.reset()
    for model, cause in [
        ("regalloc-v1", 'policy "regalloc-v1": it is a policy for "llvm-regalloc"'),
        (client.add_model(written(lambda a, b: torch.cat([a, b, a]).float())), "gave 3 scores"),
        (
            client.add_model(written(lambda a, b: torch.cat([a, b]).float() * torch.nan)),
            "not a number",
        ),
    ]:
        with pytest.raises(optgym.OptgymError, match=cause):
            env.step(optgym.Policy(model))
    assert env.step("finish")[1:3] == (0, True)


def test_newer_formats_and_external_data_are_refused(client, written, tmp_path, monkeypatch):
    model = onnx.load(written())
    onnx.helper.set_model_props(model, {"optgym.version": "2"})
    with pytest.raises(optgym.OptgymError, match="upgrade optgym"):
        client.add_model(model.SerializeToString())
    layer = torch.nn.Linear(56, 2)
    export(layer, tmp_path / "a.onnx", {"InlineFeatures": torch.zeros(56)}, env=ENV)
    onnx.save(
        onnx.load(tmp_path / "a.onnx"),
        tmp_path / "b.onnx",
        save_as_external_data=True,
        size_threshold=0,
    )
    monkeypatch.chdir(tmp_path)
    with optgym.Client() as beside, pytest.raises(optgym.OptgymError, match="single file"):
        beside.add_model("b.onnx")


CMAKE = """
cmake_minimum_required(VERSION 3.20)
project(both C CXX)
enable_testing()
foreach(name regex.c ledger.cc)
  add_executable(${name}.out ${name})
  add_test(${name} ${name}.out 1)
endforeach()
"""


def test_cmake_builds_tests_and_rebuilds_after_a_header_changes(written, tmp_path):
    for name in ("regex.c", "ledger.cc", "harness.h"):
        shutil.copy(PROGRAMS / "builtin-v1" / name, tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(CMAKE)
    policy = written().rename(tmp_path / "policy.onnx")
    drivers = {"CC": f"{OPTGYM} cc --policy {policy}", "CXX": f"{OPTGYM} c++ --policy {policy}"}
    run(
        "cmake",
        "-B",
        "build",
        "-DCMAKE_BUILD_TYPE=RelWithDebInfo",
        cwd=tmp_path,
        env=os.environ | drivers,
    )
    assert run("make", "-j2", cwd=tmp_path / "build").count(b"Building") == 2
    assert b"100% tests passed" in run("ctest", cwd=tmp_path / "build")
    assert b"Building" not in run("make", cwd=tmp_path / "build")
    (tmp_path / "harness.h").touch()
    assert run("make", "-j2", cwd=tmp_path / "build").count(b"Building") == 2
