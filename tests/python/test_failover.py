import signal
import time

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import optgym
from harness import COUNT, wait_until
from optgym.errors import daemon_lost


@pytest.fixture
def pair(start, tmp_path):
    """Two daemons that share no files."""
    return [start(data_dir=tmp_path / name) for name in "ab"]


def addresses(daemons):
    return [each.address for each in daemons]


def busiest(daemons):
    return max(daemons, key=lambda each: each.stats()["sessions"])


def play(env, disturb=lambda: None):
    env.action_space.seed(0)
    seen = [env.reset(seed=0)]
    for step in range(24):
        if step == 13:
            disturb()
        seen.append(env.step(env.action_space.sample()))
    return seen


@pytest.mark.parametrize("vector", [False, True])
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGSTOP])
def test_the_trainer_sees_the_same_when_a_daemon_dies_drains_or_hangs(
    make, make_vec, pair, library, how, vector
):
    def new(**settings):
        if vector:
            programs = [library, "builtin-v1/crc32"]
            return make_vec(num_envs=6, benchmark=programs, max_episode_steps=8, **settings)
        return make(benchmark=library, **settings)

    hit = []

    def disturb():
        hit.append(busiest(pair))
        hit[0].process.send_signal(how)
        if how == signal.SIGTERM:
            hit[0].process.wait()

    with optgym.Client(addresses(pair), patience=2) as client:
        try:
            seen = play(new(address=client), disturb)
        finally:
            hit[0].process.kill()
        assert data_equivalence(seen, play(new()), exact=True)
        pair.remove(hit[0])
        assert pair[0].stats()["sessions"] >= (6 if vector else 1)


def test_steps_in_flight_move_too(make_vec, pair):
    envs, calm = make_vec(num_envs=4, address=addresses(pair)), make_vec(num_envs=4)
    envs.reset(), calm.reset()
    actions = [envs.action_names.index(name) for name in ("sroa", "gvn", "mem2reg", "dce")]
    victim = busiest(pair).process
    victim.send_signal(signal.SIGSTOP)
    envs.send(actions)
    victim.kill()
    observations, rewards, _, _, info = envs.recv(4)
    order = np.argsort(info["env_id"])
    assert data_equivalence((observations[order], rewards[order]), calm.step(actions)[:2])


def test_every_client_sends_a_program_to_the_same_daemon(make, pair):
    for listed in (pair, pair[::-1], pair, pair[::-1]):
        make(address=addresses(listed), benchmark="builtin-v1/crc32").reset()
    assert sorted(each.stats()["sessions"] for each in pair) == [0, 4]


def test_a_large_batch_of_one_program_is_spread(make_vec, pair):
    make_vec(num_envs=64, address=addresses(pair)).reset()
    assert sorted(each.stats()["sessions"] for each in pair) == [24, 40]


def test_a_daemon_that_restarts_empty_gets_the_program_again(make, start, library, tmp_path):
    first = start(data_dir=tmp_path / "a")
    env, calm = make(address=first.address, benchmark=library), make(benchmark=library)
    for each in (env, calm):
        each.reset()
        each.step("mem2reg")
    first.stop()
    start(f"--listen={first.address}", data_dir=tmp_path / "b")
    assert data_equivalence(env.step("default<Oz>"), calm.step("default<Oz>"), exact=True)


def test_an_expired_session_comes_back(make, make_vec, start):
    daemon = start("--backends=example", "--session-idle-seconds=1")
    env = make("example-countdown", address=daemon.address)
    envs = make_vec("example-countdown", 2, address=daemon.address)
    env.reset(), env.step(1), envs.reset(), envs.step([1, 0])
    wait_until(lambda: daemon.stats()["sessions"] == 0)
    assert env.step(1)[0].tolist() == [25]
    assert envs.step([1, 0])[0].tolist() == [[25], [98]]


def test_a_replay_that_disagrees_truncates_the_episode(make, make_vec, pair):
    env, envs = make(address=addresses(pair)), make_vec(address=addresses(pair))
    env.reset(), envs.reset()
    for session in (env._session, *envs._sessions):
        session.last.observations["Autophase"].ints.values[0] += 1  # As another build might.
    busiest(pair).process.kill()
    with pytest.raises(optgym.OptgymError, match="changed Autophase"):
        env.observe("Ir")
    _, reward, _, truncated, info = env.step(0)
    assert (reward, truncated, info["error"]) == (0, True, "REPLAY_DIVERGED")
    _, [reward], _, [truncated], info = envs.step([0])
    assert (reward, truncated, info["error"][0]) == (0, True, "REPLAY_DIVERGED")
    assert "error" not in envs.step([0])[4]


def test_evaluate_moves_to_the_daemon_that_is_left(pair, library):
    candidates = [["mem2reg"], ["nonsense"], ["default<Oz>"]]
    with optgym.Client(addresses(pair)) as client:
        expected = client.evaluate(library, candidates, rewards=[COUNT])
        max(pair, key=lambda each: each.stats()["workers_forked"]).process.kill()
        assert client.evaluate(library, candidates, rewards=[COUNT]) == expected
    assert [result.error.reason for result in expected] == ["", "UNKNOWN_ACTION", ""]


def test_with_no_daemon_left_the_error_names_the_address(make, make_vec, start):
    daemon = start()
    with optgym.Client(daemon.address, patience=1) as client:
        env, envs = make(address=client), make_vec(num_envs=2, address=client)
        env.reset(), envs.reset()
        daemon.stop()
        for call in (lambda: env.step(0), lambda: envs.step([0, 0])):
            with pytest.raises(optgym.DaemonLostError, match=daemon.address):
                call()
    with pytest.raises(optgym.DaemonLostError, match="optgym serve"):
        optgym.make(address=daemon.address)


def test_long_work_on_a_daemon_that_is_lost_uses_up_no_patience(daemon):
    attempts = []

    def work(_):
        attempts.append(time.sleep(0.7 if len(attempts) == 1 else 0))
        if len(attempts) < 3:
            raise daemon_lost("it is gone")

    with optgym.Client(daemon.address, patience=0.6) as client:
        client.placement.run("program", work)
    assert len(attempts) == 3
