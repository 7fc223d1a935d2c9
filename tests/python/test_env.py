import copy
import pickle
import shlex
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import optgym
from harness import COUNT, run, wait_until

COUNTDOWN = "example-countdown"


def test_steps_equal_the_daemons_own_replies(make, daemon):
    env = make("llvm-v0", benchmark="builtin-v1/qsort", reward_space=COUNT)
    observation, info = env.reset()
    session = daemon.reset(observations=["Autophase"], rewards=[COUNT]).session
    assert observation.tolist() == daemon.get(session, "Autophase")
    assert info["benchmark"] == "builtin-v1/qsort"

    observation, reward, terminated, truncated, info = env.step(env.action_names.index("sroa"))
    assert reward == daemon.step(session, "sroa").rewards[COUNT] > 0
    assert observation.tolist() == daemon.get(session, "Autophase")
    assert (terminated, truncated, info["changed"]) == (False, False, True)


def test_every_observation_of_every_environment_passes_check_env(make, daemon):
    for described in daemon.describe().envs:
        # Those that are compiled at each step add minutes, and no type of value.
        slow = {each.name for each in described.observations if not each.deterministic}
        compiled = (
            "Object",
            "Text",
            "Executed",
            "Output",
            "Assembly",
            "Mca",
            "Runtime",
            "Weighted",
        )
        names = make(described.name).observation_names
        names = [name for name in names if name not in slow and not name.startswith(compiled)]
        for chosen in (None, names):
            with warnings.catch_warnings(action="error"):
                check_env(make(described.name, observation_space=chosen))


def test_a_sample_of_each_space_is_in_it(make):
    space = make(observation_space=make().observation_names).observation_space
    assert space.sample() in space


def test_the_default_daemons_environments_have_ids_on_import(start):
    assert {f"{env.name}-v0" for env in start().describe().envs} <= gymnasium.registry.keys()


def test_gymnasium_makes_a_new_backend_once_it_is_registered(daemon):
    assert f"{COUNTDOWN}-v0" in optgym.register(daemon.address)
    with gymnasium.make(f"{COUNTDOWN}-v0", address=daemon.address, options={"start": 4}) as env:
        assert env.reset()[0].tolist() == [4]
        assert [env.step(1)[1:3] for _ in range(2)] == [(2, False), (1, True)]


def test_a_time_limit_truncates(make, daemon):
    wrapped = gymnasium.make("llvm-v0", address=daemon.address, max_episode_steps=50)
    for env in (make(max_episode_steps=50), wrapped):
        env.reset()
        assert [env.step(0)[2:4] for _ in range(50)] == [(False, False)] * 49 + [(False, True)]
    wrapped.close()


def test_a_seed_decides_the_programs_drawn_from_a_split(make):
    env = make(dataset="builtin-v1", split="validation")

    def draws(seed):
        env.reset(seed=seed)
        return [env.reset()[1]["benchmark"] for _ in range(30)]

    assert draws(1) == draws(1) != draws(2)
    assert set(draws(1)) == set(env.client.benchmarks("builtin-v1", "validation"))
    assert env.reset(options={"benchmark": "builtin-v1/crc32"})[1]["benchmark"].endswith("crc32")


def test_masks_follow_the_legal_actions_and_an_illegal_one_costs_the_penalty(make):
    env = make(COUNTDOWN, options={"start": 6}, penalty=7)
    assert env.reset()[1]["action_mask"].tolist() == [1, 1, 1]
    assert env.step("halve")[4]["action_mask"].tolist() == [1, 0, 1]
    assert env.action_masks().tolist() == [True, False, True]
    observation, reward, _, _, info = env.step("halve")
    assert (observation.tolist(), reward, info["error"]) == ([3], -7, "ILLEGAL_ACTION")
    assert env.actions == ["halve"]


def test_an_episode_with_nothing_to_decide_ends_at_its_first_step(make):
    env = make(COUNTDOWN, options={"start": 1})
    env.reset()
    assert env.step(0)[1:3] == (0, True)
    with pytest.raises(optgym.OptgymError) as caught:
        env.step(0)
    assert caught.value.reason == "EPISODE_DONE"


def test_a_reward_that_cannot_be_measured_becomes_the_penalty(make, library):
    env = make(benchmark=library, penalty=2.5, options={"experimental": "true"})
    env.reset()
    _, reward, _, _, info = env.step(optgym.Pipeline("internalize,globaldce"))
    assert (reward, info["error"], env.episode_reward) == (-2.5, "DEFINITION_LOST", 0)


def test_multistep_equals_single_steps(make):
    one, many = make(), make()
    one.reset(), many.reset()
    actions = ["sroa", np.int32(3), optgym.Pipeline("function(gvn)")]
    steps = [one.step(action) for action in actions]
    observation, reward, *_ = many.multistep(actions)
    assert observation.tolist() == steps[-1][0].tolist()
    assert reward == pytest.approx(sum(step[1] for step in steps))


@pytest.mark.parametrize(
    "duplicate", [optgym.Env.fork, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]
)
def test_a_copy_in_mid_episode_goes_on_alike_and_outlives_its_original(make, duplicate):
    env = make(dataset="builtin-v1", split="validation", max_episode_steps=3)
    env.reset(seed=5)
    env.step("sroa")

    def future(each):
        return [each.step("instcombine"), each.step("gvn"), *(each.reset() for _ in range(5))]

    with duplicate(env) as other:
        expected = future(env)
        env.close()
        assert data_equivalence(future(other), expected, exact=True)
    assert expected[1][3]


def test_sessions_end_when_closed_or_dropped(make, start):
    daemon = start()
    env = make(address=daemon.address)
    env.reset(), env.reset()
    forks = [env.fork() for _ in range(3)]
    assert daemon.stats()["sessions"] == 4
    forks.pop().close()
    assert daemon.stats()["sessions"] == 3
    forks.clear()
    wait_until(lambda: daemon.stats()["sessions"] == 1)


def test_dict_and_norm_forms_derive_from_the_vector(make):
    env = make()
    env.reset()
    counts, total = env.observe("InstCount"), env.observe(COUNT)
    assert env.observe("InstCountDict")["TotalInstsCount"] == total == counts[0]
    assert env.observe("InstCountNorm") == pytest.approx(counts[1:] / total)
    assert env.observe("InstCountNormDict")["RetDensity"] == pytest.approx(counts[3] / total)
    assert list(env.observe("InstCountNormDict").values()) == pytest.approx(counts[1:] / total)


def test_stock_opt_reproduces_the_commandline(make, tmp_path):
    env = make()
    env.reset()
    env.write_bitcode(tmp_path / "start.bc")
    env.multistep(["sroa", "simplifycfg"])
    passes = f"-passes={env.observe('Commandline')}"
    run("opt", "--discard-value-names", passes, tmp_path / "start.bc", "-o", tmp_path / "end.bc")
    env.write_ir(tmp_path / "end.ll")
    expected = env.observe("Autophase").tolist()
    for name in ("end.bc", "end.ll"):
        assert env.reset(options={"benchmark": tmp_path / name})[0].tolist() == expected


def test_a_program_of_several_files_keeps_its_folders(make, tmp_path):
    (tmp_path / "my include").mkdir()
    (tmp_path / "my include/n.h").write_text("#define N M\n")
    (tmp_path / "main.c").write_text('#include "my include/n.h"\nint main(void) { return N; }\n')
    paths = [tmp_path / "main.c", tmp_path / "my include/n.h"]
    env = make(benchmark=optgym.Program.from_files(*paths, flags=["-DM=4242"]))
    env.reset()
    assert "ret i32 4242" in env.observe("Ir")


def test_a_custom_action_list_sets_the_action_space(make):
    env = make(options={"actions": ["sroa", "function(gvn,dce)"]})
    assert (env.action_space.n, env.action_names[0]) == (2, "sroa")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"id": "llvm-pases"}, 'did you mean "llvm-passes"'),
        ({"observation_space": "Autofase"}, 'did you mean "Autophase"'),
        ({"reward_space": "IrInstructionCountOs"}, 'unknown reward "IrInstructionCountOs"'),
        ({"benchmark": "builtin-v1/qsrot"}, 'unknown benchmark "qsrot"'),
        ({"dataset": "builtin-v1", "split": "tset"}, "unknown split"),
        ({"dataset": "builtin-v1", "benchmark": "builtin-v1/qsort"}, "not both"),
        ({"benchmark": []}, "has no programs"),
        ({"split": "train"}, "Give a dataset too"),
        ({"benchmrk": "builtin-v1/qsort"}, 'did you mean "benchmark"'),
        ({"options": {"level": "O9"}}, 'unknown level "O9"'),
    ],
)
def test_a_wrong_setting_is_named(make, settings, message):
    with pytest.raises((optgym.OptgymError, TypeError, ValueError), match=message):
        make(**settings).reset()


@pytest.mark.parametrize("action", [-1, 10**12, 1.5, "mem2regs", optgym.Pipeline("function(")])
def test_a_wrong_action_raises_and_changes_nothing(make, action):
    env = make()
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset()
    with pytest.raises(optgym.OptgymError):
        env.step(action)
    assert env.actions == []
    assert env.step("sroa")[1] > 0


def test_a_string_where_a_list_or_a_path_belongs_is_named(make, tmp_path):
    env = make()
    env.reset()
    (tmp_path / "a.c").write_text("int a;")
    for mistake in (
        lambda: env.multistep("sroa"),
        lambda: env.client.evaluate("builtin-v1/qsort", ["sroa"]),
        lambda: optgym.Program({"a.c": ""}, flags="-DX"),
        lambda: env.reset(options={"benchmark": str(tmp_path / "a.c")}),
    ):
        with pytest.raises(TypeError, match="give "):
            mistake()


def test_llvm_flags_is_an_episode_of_one_decision_for_each_setting(daemon):
    settings = daemon.describe(env="llvm-flags").envs[0].settings
    with gymnasium.make("llvm-flags-v0", address=daemon.address, reward_space="CodeSize") as env:
        env.reset()
        steps = [env.step(int(row.name == "disable-lsr")) for row in settings]
        assert [step[2] for step in steps] == [False] * (len(settings) - 1) + [True]
        assert env.unwrapped.observe("Flags") == "-mllvm -disable-lsr=true"


def test_the_commandline_has_the_episodes_settings(make, tmp_path):
    env = make(options={"settings": {"inline-threshold": -1000, "enable-pre": False}})
    env.reset()
    env.write_bitcode(tmp_path / "input.bc")
    env.step("default<Oz>")
    run(*shlex.split(env.commandline()), cwd=tmp_path)
    stock = run("opt", "-S", input=(tmp_path / "output.bc").read_bytes())
    assert stock == run("opt", "-S", input=env.observe("Bitcode"))


def test_an_empty_list_of_functions_is_not_taken_for_all():
    with pytest.raises(ValueError, match="at least one function"):
        optgym.Scoped("gvn", functions=[])
