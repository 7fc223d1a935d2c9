"""What users of CompilerGym look for: its actions, states, validation and the leaderboard's CSV."""

import dataclasses
import shlex

import pytest

import optgym
from harness import body, run


def test_a_state_is_a_command_for_stock_opt_and_survives_the_csv(make, tmp_path, monkeypatch):
    env = make(options={"actions": "compilergym"})
    env.reset()
    assert (env.action_space.n, env.action_names[103]) == (124, "mem2reg")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert env.write_bitcode("~/input.bc") == tmp_path / "input.bc"
    env.multistep([103, "instcombine", "prune-eh"])
    run(*shlex.split(env.commandline()), cwd=tmp_path)
    stock = run("opt", "-S", "output.bc", cwd=tmp_path).decode()
    assert body(stock) == body(env.observe("Ir"))
    optgym.write_states(tmp_path / "a.csv", [env.state])
    assert (tmp_path / "a.csv").read_text().startswith("benchmark,reward,walltime,commandline\n")
    [state] = optgym.read_states(tmp_path / "a.csv")
    assert state == env.state
    assert env.validate() == env.validate(state) == optgym.Validation((), True, True)


@pytest.mark.parametrize("steps", [0, 30])
def test_applying_a_state_gives_that_state(make, steps):
    env = make(options={"actions": "compilergym"}, reward_space="IrInstructionCountOz")
    env.reset()
    for action in range(103, 103 - 3 * steps, -3):
        env.step(action)
    state = env.state
    env.apply(state)
    assert env.state == state
    assert {env.state} == {state}
    assert env.state != dataclasses.replace(state, reward=state.reward + 0.01)


def test_a_file_may_lack_its_header_or_repeat_it(tmp_path):
    header, row = "benchmark,reward,walltime,commandline\n", "a/b,0.5,2,opt -dce\n"
    for text in (row * 2, (header + row) * 2):
        (tmp_path / "a.csv").write_text(text)
        assert (
            optgym.read_states(tmp_path / "a.csv") == [optgym.State("a/b", 0.5, 2, "opt -dce")] * 2
        )
    (tmp_path / "a.csv").write_text("a,b\n")
    with pytest.raises(optgym.OptgymError, match="no column 'walltime'"):
        optgym.read_states(tmp_path / "a.csv")


def test_validation_finds_a_wrong_reward_a_bad_command_and_a_miscompile(make):
    throws = optgym.Program({"a.cc": "int main() { try { throw 1; } catch (int) {} }"}, args=[])
    env = make(benchmark=throws, options={"experimental": "true"})
    env.reset()
    env.step("sroa")
    for change, cause in [
        ({"reward": 5.0}, "and not 5.0"),
        ({"commandline": "opt -passes=srao"}, 'did you mean "sroa"'),
        ({"commandline": "opt -nope input.bc"}, "none of CompilerGym's"),
        ({"commandline": "opt -lowerinvoke input.bc -o output.bc", "reward": None}, "signal 6"),
    ]:
        result = env.validate(dataclasses.replace(env.state, **change))
        assert not result
        assert cause in result.errors[0]


def test_a_file_from_compilergym_replays_however_it_was_saved(make, tmp_path):
    text = (
        "\ufeffBenchmark, Reward, Walltime, "
        "Commandline\r\nbenchmark://builtin-v1/life,,1.5,opt -mem2reg -die input.bc -o "
        "output.bc\r\n,,,\r\n"
    )
    (tmp_path / "a.csv").write_bytes(text.encode())
    [state] = optgym.read_states(tmp_path / "a.csv")
    env = make()
    assert env.apply(state)[1] > 0
    assert env.actions == [optgym.Pipeline("function(mem2reg)"), optgym.Pipeline("function(dce)")]
    for saved in (text.replace(",", ";").encode(), text.encode("utf-16")):
        (tmp_path / "a.csv").write_bytes(saved)
        with pytest.raises(optgym.OptgymError, match="UTF-8, with commas"):
            optgym.read_states(tmp_path / "a.csv")
