"""Workers that are used again, through images of others, give what new ones give."""

import random
from pathlib import Path

import pytest
from dataset_tools import kill_workers

from harness import UNROLL, UNROLLS_FOR_EVER, body, pipeline, stock_opt, value, wait_until

PROGRAM = "builtin-v1/stack-vm"


def search(daemon, generations):
    """Gives generations of candidates, each one edit from an earlier candidate."""
    chance = random.Random(7)
    names = [each.name for each in daemon.describe(env="llvm-passes").envs[0].actions]
    names = [name for name in names if "default" not in name and "attributor" not in name]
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


def test_a_search_loads_images_instead_of_forking_and_gives_stock_opts_ir(start):
    daemon = start()
    for generation in search(daemon, 20):
        check(daemon, generation)
    stats = daemon.stats()
    assert stats["images_loaded"] > 2 * stats["workers_forked"]
    assert stats["worker_deaths"] == 0


def test_spares_that_crash_or_are_killed_or_forked_change_no_result(start):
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
    assert daemon.stats()["images_loaded"] > 0


@pytest.mark.parametrize(
    ("flag", "reason"),
    [("--step-timeout-ms=300", "TIMEOUT"), ("--worker-memory-mb=128", "OUT_OF_MEMORY")],
)
def test_a_worker_that_watches_its_pages_still_says_which_limit_it_met(start, flag, reason):
    daemon = start(flag)
    program = daemon.add({"a.c": UNROLLS_FOR_EVER})
    fields = {"benchmark": program, "options": {"level": "O3"}}
    for name in ("sroa", "mem2reg", "instcombine", "simplifycfg", "gvn", "early-cse", "sccp"):
        daemon.evaluate([[name]], **fields)
    assert daemon.stats()["images_loaded"] >= 4
    assert daemon.evaluate([[UNROLL]], **fields)[0].error.reason == reason
    assert daemon.stats()["worker_deaths"] == 1


def test_images_are_bounded_in_number(start):
    daemon = start("--max-workers=4")
    for generation in search(daemon, 60):
        daemon.evaluate(generation, PROGRAM, observations=["Ir"])
    descriptors = Path(f"/proc/{daemon.process.pid}/fd").iterdir()
    assert sum("optgym-image" in str(each.resolve()) for each in descriptors) == 4 * 4


def test_a_closed_sessions_worker_serves_the_next_from_the_start(start):
    daemon = start()
    first = value(daemon.reset(PROGRAM, observations=["Bitcode"]), "Bitcode")
    for name in ("sroa", "mem2reg", "instcombine", "simplifycfg", "gvn"):
        session = daemon.reset(PROGRAM, observations=["Ir"]).session
        text = value(daemon.step(session, name), "Ir")
        assert body(text) == stock_opt(first, daemon.get(session, "Commandline"))
        daemon.close(session)
    assert daemon.stats()["images_loaded"] >= 3


def test_a_paused_compilation_is_never_made_from_an_image(start):
    daemon = start()
    for answers in range(1, 6):
        [end] = daemon.evaluate([[0] * answers], PROGRAM, "llvm-inlining", observations=["Ir"])
        assert "define" in value(end, "Ir")
    assert daemon.stats()["images_loaded"] == 0


def test_images_and_spares_go_when_the_daemon_is_idle(start):
    daemon = start("--worker-idle-seconds=1")
    for generation in search(daemon, 4):
        daemon.evaluate(generation, PROGRAM, observations=["Ir"])
    assert daemon.stats()["images_loaded"] > 0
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
