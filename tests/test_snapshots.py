"""Episodes that start from a snapshot give what they give from the start."""

import random

from dataset_tools import kill_workers

from harness import body, pipeline, stock_opt, value, wait_until

PROGRAM = "builtin-v1/stack-vm"


def search(daemon, generations):
    """Gives generations of candidates, each one edit from an earlier candidate."""
    chance = random.Random(7)
    actions = daemon.describe(env="llvm-passes").envs[0].actions
    names = [
        each.name for each in actions if each.trust == "trusted" and "default" not in each.name
    ]
    found = [["sroa", "inline", *chance.choices(names, k=22)]]
    for _ in range(generations):
        generation = [list(chance.choice(found)) for _ in range(4)]
        for candidate in generation:
            candidate[chance.randrange(len(candidate))] = chance.choice(names)
        found += generation
        yield generation


def check(daemon, generation):
    start = value(daemon.evaluate([[]], PROGRAM, observations=["Bitcode"])[0], "Bitcode")
    listed = {each.name: each.pipeline for each in daemon.describe().envs[0].actions}
    results = daemon.evaluate(generation, PROGRAM, observations=["Ir"])
    for candidate, result in zip(generation, results, strict=True):
        passes = ["require<profile-summary>", *map(listed.get, candidate)]
        expected = stock_opt(start, ",invalidate<all>,invalidate<globals-aa>,".join(passes))
        assert body(value(result, "Ir")) == expected


def test_a_search_through_snapshots_gives_stock_opts_ir(start):
    daemon = start()
    for generation in search(daemon, 20):
        check(daemon, generation)
    stats = daemon.stats()
    assert stats["steps_cached"] > stats["steps_replayed"]
    assert stats["worker_deaths"] == 0


def test_workers_that_crash_or_are_killed_or_forked_change_no_result(start):
    daemon = start()
    for number, generation in enumerate(search(daemon, 12)):
        check(daemon, generation)
        if number % 3 == 0:
            crash = [*generation[0][:12], pipeline("trigger-crash-module")]
            assert daemon.evaluate([crash], PROGRAM)[0].error.reason == "CRASH"
        elif number % 3 == 1:  # Code is generated in a fork.
            sizes = daemon.evaluate(generation, PROGRAM, observations=["ObjectSize"])
            assert all(value(each, "ObjectSize") > 0 for each in sizes)
        elif number == 5:
            kill_workers(daemon)
    assert daemon.stats()["workers_crashed"] > 0


def test_snapshots_go_when_the_daemon_is_idle(start):
    daemon = start("--worker-idle-seconds=1")
    for generation in search(daemon, 4):
        daemon.evaluate(generation, PROGRAM, observations=["Ir"])
    assert daemon.stats()["idle_worker_bytes"] > 0
    wait_until(lambda: daemon.stats()["idle_worker_bytes"] == 0)


def test_a_worker_stops_where_its_candidate_meets_a_known_way(start):
    daemon = start()
    known = ["sroa", "instcombine", "simplifycfg", "gvn", "loop-rotate", "licm", "inline"]
    [first] = daemon.evaluate([known], PROGRAM, observations=["Ir"])
    before = daemon.stats()["steps_computed"]
    # The second sroa has nothing to do, but only a worker can tell.
    [second] = daemon.evaluate([["sroa", "sroa", *known[1:]]], PROGRAM, observations=["Ir"])
    assert value(second, "Ir") == value(first, "Ir")
    assert daemon.stats()["steps_computed"] == before + 1
