import copy
import pickle
import signal

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import optgym
from harness import FAULTS, wait_until

PASSES = {"id": "llvm-v0", "dataset": "builtin-v1", "split": "validation", "max_episode_steps": 4}
MIXED = PASSES | {"observation_space": ["IrSha1", "InstCountNormDict", "IrInstructionCount"]}
COUNTDOWN = {"id": "example-countdown", "options": {"start": 6}, "max_episode_steps": 5}
OVER_AT_ONCE = {"id": "example-countdown", "options": {"start": 1}}


def trajectory(envs, steps, seed=3):
    random = np.random.default_rng(seed)
    seen = [envs.reset(seed=seed)]
    for _ in range(steps):
        seen.append(envs.step(random.integers(envs.single_action_space.n, size=envs.num_envs)))
        ended = seen[-1][2] | seen[-1][3]
        if ended.any() and envs.metadata["autoreset_mode"] is AutoresetMode.DISABLED:
            seen.append(envs.reset(options={"reset_mask": ended})[0])
    return seen


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("settings", [PASSES, MIXED, COUNTDOWN, OVER_AT_ONCE])
def test_it_equals_gymnasiums_own_vector_of_single_environments(make, make_vec, mode, settings):
    ours = make_vec(num_envs=5, autoreset_mode=mode, **settings)
    theirs = SyncVectorEnv([lambda: make(**settings)] * 5, autoreset_mode=mode)
    assert ours.observation_space == theirs.observation_space
    for got, expected in zip(trajectory(ours, 14), trajectory(theirs, 14), strict=True):
        assert data_equivalence(got, expected, exact=True), (got, expected)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_first_ready_gives_each_environment_its_lockstep_trajectory(make_vec, mode):
    lockstep, envs = (make_vec(num_envs=8, autoreset_mode=mode, **PASSES) for _ in range(2))
    plan = np.random.default_rng(0).integers(envs.single_action_space.n, size=(12, 8))
    expected = [(lockstep.reset(seed=1)[0], np.zeros(8))]
    expected += [lockstep.step(actions)[:2] for actions in plan]

    envs.async_reset(seed=1)
    progress = np.zeros(8, int)
    while (progress < len(plan)).all():
        observations, rewards, _, _, info = envs.recv(3)
        ids = info["env_id"]
        for row, i in enumerate(ids):
            assert observations[row].tolist() == expected[progress[i]][0][i].tolist()
            assert rewards[row] == expected[progress[i]][1][i]
        envs.send(plan[progress[ids], ids], ids)
        progress[ids] += 1
    assert progress.max() == len(plan)


def test_first_ready_does_not_wait_for_an_environment_that_is_stuck(make_vec, start):
    daemons = [start("--backends=example") for _ in range(2)]
    envs = make_vec("example-countdown", 40, address=[each.address for each in daemons])
    envs.reset()
    free = daemons[1].stats()["sessions"]
    daemons[0].process.send_signal(signal.SIGSTOP)
    try:
        envs.send([0] * 40)
        first = envs.recv(free)[4]["env_id"]
    finally:
        daemons[0].process.send_signal(signal.SIGCONT)
    assert sorted([*first, *envs.recv(40 - free)[4]["env_id"]]) == list(range(40))
    assert daemons[1].stats()["sessions"] == free


def test_gymnasium_make_vec_gives_the_native_one_and_its_wrappers_work(daemon):
    envs = gymnasium.make_vec("llvm-v0", 3, address=daemon.address, max_episode_steps=2)
    assert isinstance(envs, optgym.VectorEnv)
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    envs.reset()
    infos = [envs.step([0, 1, 2])[4] for _ in range(2)]
    envs.close()
    assert infos[1]["episode"]["l"].tolist() == [2, 2, 2]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda e: pickle.loads(pickle.dumps(e))])
def test_a_copy_in_mid_episode_goes_on_alike(make_vec, duplicate):
    envs = make_vec(num_envs=3, **PASSES)
    trajectory(envs, 2)
    other = duplicate(envs)
    for action in range(60, 72):
        assert data_equivalence(other.step([action] * 3), envs.step([action] * 3), exact=True)
    other.close()


def test_each_environment_can_have_its_own_program(make_vec):
    envs = make_vec(num_envs=2)
    programs = ["builtin-v1/crc32", "builtin-v1/fft"]
    observations, info = envs.reset(options={"benchmark": programs})
    assert info["benchmark"].tolist() == programs
    assert envs.observe("Autophase", 1).tolist() == observations[1].tolist()
    assert envs.episode(1).benchmark == programs[1]


def test_a_failed_reset_is_raised_and_the_next_one_works(make_vec):
    envs = make_vec(num_envs=2)
    with pytest.raises(optgym.OptgymError, match="nothing"):
        envs.reset(options={"benchmark": ["builtin-v1/qsort", "builtin-v1/nothing"]})
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step([0, 0])
    envs.reset()
    assert (envs.step([envs.action_names.index("sroa")] * 2)[1] > 0).all()


def test_misuse_is_refused_before_anything_is_sent(make_vec):
    envs = make_vec(num_envs=2, autoreset_mode="Disabled", max_episode_steps=1)
    envs.reset()
    for call, message in [
        (lambda: envs.step([0]), "give 2 integer actions"),
        (lambda: envs.step([0.5, 1]), "give 2 integer actions"),
        (lambda: envs.step([0, -1]), "no action -1"),
        (lambda: envs.send([0, 0], [1, 1]), "distinct"),
        (lambda: envs.recv(), "0 on their way"),
        (lambda: envs.reset(seed=[1]), "seed has 1 entries"),
    ]:
        with pytest.raises((ValueError, optgym.OptgymError), match=message):
            call()
    assert envs.step([0, 0])[3].all()
    with pytest.raises(gymnasium.error.ResetNeeded, match="reset_mask"):
        envs.step([0, 0])


def test_finished_and_closed_episodes_leave_no_sessions(make_vec, start):
    daemon = start("--backends=example")
    envs = make_vec(num_envs=4, address=daemon.address, **COUNTDOWN)
    trajectory(envs, 30)
    wait_until(lambda: daemon.stats()["sessions"] == 4)
    envs.close()
    assert daemon.stats()["sessions"] == 0


def test_a_notice_and_a_missing_observation_belong_to_their_own_environment(make_vec):
    envs = make_vec(num_envs=2, benchmark="builtin-v1/crc32")
    envs.reset()
    info = envs.step([envs.action_names.index(name) for name in ("sroa", "loop-fusion")])[4]
    assert info["_notices"].tolist() == [False, True]
    assert "experimental" in info["notices"][1][0]

    envs = make_vec(
        num_envs=2,
        benchmark=optgym.Program.from_files(FAULTS / "fusion.c", args=[]),
        observation_space=["OutputCheck", "Runtime"],
        options={
            "experimental": True,
            "runs": 1,
            "actions": "sroa,function(sroa,simplifycfg,loop-fusion)",
        },
    )
    envs.reset()
    seen, _, _, _, info = envs.step([0, 1])
    assert seen["OutputCheck"].tolist() == [[1], [0]]
    assert [len(times) for times in seen["Runtime"]] == [1, 0]
    assert info["missing_observations"][1] == ("OutputCheck", "Runtime")
