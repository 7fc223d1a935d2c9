import math
import os
import signal

import psutil
import pytest
import ray

import optgym
from harness import CHEAP_SETTINGS, wait_until
from optgym import farm
from optgym.climb import hill_climb
from optgym.farm.rllib import ppo_config

SEARCH = {"generations": 3, "population": 4, "seed": 1}


@pytest.fixture(scope="module")
def cluster():
    with farm.local_cluster(nodes=1) as started:
        yield started


@pytest.fixture
def second_node(cluster):
    node = cluster.add_node(**farm.local.node_settings())
    yield node
    if node in cluster.worker_nodes:
        cluster.remove_node(node)


@pytest.fixture
def daemons(second_node, data_dir):
    with farm.start([f"--data-dir={data_dir}"]) as started:
        yield started
        left = [psutil.Process(pid) for pid in started.pids().values()]
    assert not any(process.is_running() for process in left)


def statistic(daemons, name):
    found = {}
    for node, address in daemons.addresses().items():
        with optgym.Client(address) as client:
            found[node] = client.describe().stats[name]
    return found


def test_a_search_that_loses_a_daemon_and_then_a_node_finds_the_same(
    cluster, second_node, daemons, daemon, library
):
    with optgym.Client(daemon.address) as client:
        programs = [*client.benchmarks("builtin-v1", "train")[:9], library]
        expected = {hill_climb(client, program, **SEARCH) for program in programs}
    assert any(each.cost < each.oz for each in expected)

    found = []
    for each in farm.search(programs, **SEARCH):
        found.append(each)
        if len(found) == 2:
            for pid in daemons.pids().values():
                os.kill(pid, signal.SIGKILL)
        if len(found) == 5:
            cluster.remove_node(second_node, allow_graceful=False)
    assert (len(found), set(found)) == (len(programs), expected)
    assert statistic(daemons, "steps_computed")[cluster.head_node.node_id] > 0  # Since its restart.


def test_rllib_trains_on_local_daemons_through_the_loss_of_a_daemon_and_a_node(
    cluster, second_node, daemons
):
    config = ppo_config(2, 4, benchmark="builtin-v1/crc32", max_episode_steps=8)
    algorithm = config.training(train_batch_size_per_learner=128, num_epochs=1).build_algo()

    def train():
        result = algorithm.train()
        assert result["learners"]["default_policy"]["total_loss"] != 0
        return result["env_runners"]["num_env_steps_sampled_lifetime"]

    try:
        steps = [train()]
        assert list(statistic(daemons, "sessions").values()) == [4, 4]
        os.kill(daemons.pids()[second_node.node_id], signal.SIGKILL)
        steps.append(train())
        assert list(statistic(daemons, "sessions").values()) == [4, 4]
        assert algorithm.env_runner_group.num_remote_worker_restarts() == 0

        orphan = psutil.Process(daemons.pids()[second_node.node_id])
        cluster.remove_node(second_node, allow_graceful=False)
        steps += [train(), train()]
        assert algorithm.env_runner_group.num_healthy_remote_workers() == 1
    finally:
        algorithm.stop()
    assert steps == sorted(set(steps))
    wait_until(lambda: not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.parametrize("name", CHEAP_SETTINGS)
def test_rllib_trains_on_every_environment(cluster, start, name):
    settings = {"address": start().address, "max_episode_steps": 2, **CHEAP_SETTINGS[name]}
    config = ppo_config(0, 2, name, **settings)
    config.training(train_batch_size_per_learner=8, minibatch_size=8, num_epochs=1)
    algorithm = config.build_algo()
    try:
        result = algorithm.train()
    finally:
        algorithm.stop()
    assert result["env_runners"]["num_episodes"] >= 2
    assert math.isfinite(result["learners"]["default_policy"]["total_loss"])


def test_a_node_that_joins_later_gets_a_daemon(cluster, data_dir):
    @ray.remote(num_cpus=0, resources={"late": 1})
    def first_count():
        with optgym.make(observation_space="IrInstructionCount") as env:
            return env.reset()[0][0], env.client.addresses

    with farm.start([f"--data-dir={data_dir}"]) as daemons:
        settings = farm.local.node_settings()
        settings["resources"]["late"] = 1
        late = cluster.add_node(**settings)
        count, addresses = ray.get(first_count.remote())
        forked = statistic(daemons, "workers_forked")
    cluster.remove_node(late)
    assert (count > 0, addresses) == (True, ("ray",))
    assert [node for node, count in forked.items() if count] == [late.node_id]


def test_mistakes_are_named(cluster):
    with pytest.raises(optgym.OptgymError, match=r"farm\.start"):
        optgym.make(address="ray")
    with pytest.raises(optgym.OptgymError, match="--nonsense"):
        farm.start(["--nonsense"])
