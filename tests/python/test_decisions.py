"""The client in the environments that have a heuristic of their own."""

import pickle

import pytest

import optgym
from harness import OPTGYM, ROOT, run
from optgym.scripts import observe, run_scripts
from optgym.table import to_table
from optgym.v1 import gym_pb2 as pb

ENVS = ["llvm-inlining-v0", "llvm-regalloc-v0", "llvm-eviction-v0"]
PROGRAM = "builtin-v1/regex"


@pytest.mark.parametrize("id", ENVS)
def test_an_episode_is_pickled_in_the_middle_saved_and_replayed(make, daemon, tmp_path, id):
    env = make(id, benchmark=PROGRAM)
    env.action_space.seed(0)
    _, info = env.reset()
    for _ in range(10):
        assert info["action_mask"][info["default_action"]]
        info = env.step(env.action_space.sample(mask=info["action_mask"]))[4]
    with pickle.loads(pickle.dumps(env)) as copy:
        assert copy.step("default")[4]["phase"] == env.step("default")[4]["phase"]
        assert copy.step("finish")[1:3] == env.step("finish")[1:3] == (env.episode_reward, True)
    env.episode().save(tmp_path / "episode.json")
    assert b": valid: " in run(
        OPTGYM, "replay", "--address", daemon.address, tmp_path / "episode.json"
    )
    table = to_table([env.episode()], address=daemon.address)
    assert table["action"].tolist() == [*env.actions[:10], info["default_action"], -1]


def test_a_vector_follows_the_heuristic_to_the_end(make_vec):
    envs = make_vec(ENVS[0], 3, benchmark=PROGRAM, reward_space="ObjectSize")
    assert envs.single_action_space.n == 2
    _, info = envs.reset()
    done = [False]
    while not any(done):
        _, rewards, done, _, info = envs.step(info["default_action"])
    assert all(done)
    assert not rewards.any()


def test_a_model_follows_its_session_to_another_daemon(start, tmp_path):
    daemons = [start(data_dir=tmp_path / name) for name in "ab"]
    with optgym.Client([each.address for each in daemons]) as client:
        policy = optgym.Policy(client.add_model(ROOT / "models/inline-size-v1.onnx"))
        [shipped] = client.evaluate(
            PROGRAM,
            [[optgym.Policy("inline-size-v1")]],
            env="llvm-inlining",
            observations=["IrSha1"],
        )
        next(each for each in daemons if list(each.data_dir.glob("models-v1/*"))).stop()
        [ours] = client.evaluate(PROGRAM, [[policy]], env="llvm-inlining", observations=["IrSha1"])
        assert ours.observations == shipped.observations != {}


def test_scripts_get_their_own_replies_and_errors_and_leave_no_session(start):
    def script(number):
        yield pb.ResetRequest(env="example-countdown", options={"start": str(number)})
        with pytest.raises(optgym.OptgymError, match="out of range"):
            yield [9]
        yield ["decrement"]
        return (yield from observe("Number")).observations["Number"].integer

    daemon = start("--backends=example")
    with optgym.Client(daemon.address) as client:
        assert sorted(run_scripts(client, map(script, range(10, 30)), 4)) == list(range(9, 29))
    assert daemon.stats()["sessions"] == 0
