import contextlib
import pickle
import subprocess
import sys

import gymnasium
import psutil
import pytest

import optgym
from harness import run, wait_until


def alive(processes):
    found = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            found += [process] * (process.status() != psutil.STATUS_ZOMBIE)
    return found


def private_daemons():
    return [p for p in alive(psutil.Process().children()) if "--exit-with-stdin" in p.cmdline()]


def test_environments_share_one_daemon_which_ends_with_the_last():
    first, second = optgym.make(), optgym.make_vec(num_envs=2)
    first.reset(), second.reset()
    [daemon] = private_daemons()
    family = [daemon, *daemon.children(recursive=True)]
    first.close()
    assert second.step([0, 0])[0].shape == (2, 56)
    second.close()
    assert not private_daemons()
    wait_until(lambda: not alive(family))


@pytest.mark.parametrize("ending", ["", "raise RuntimeError", "os.kill(os.getpid(), 9)"])
def test_no_process_outlives_a_script_that_never_closes(ending):
    script = (
        "import os, optgym; env = optgym.make(); env.reset(); env.step('sroa')\n"
        "envs = optgym.make_vec(num_envs=2); envs.reset(); envs.send([0, 1])\n"
        f"print(flush=True); input()\n{ending}"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as python:
        python.stdout.readline()
        family = psutil.Process(python.pid).children(recursive=True)
        said = python.communicate(b"\n", timeout=60)[1]
    assert len(family) >= 3
    assert ending or (said, python.returncode) == (b"", 0)
    wait_until(lambda: not alive(family))


def test_a_private_daemon_that_dies_is_started_again():
    with optgym.make() as env:
        env.reset()
        expected = env.step("sroa")[0].tolist()
        private_daemons()[0].kill()
        assert env.observe("Autophase").tolist() == expected


def test_a_pickle_goes_on_in_another_process_with_its_upload(library, tmp_path, monkeypatch):
    with optgym.make(benchmark=library) as env:
        env.reset()
        env.step("mem2reg")
        saved = pickle.dumps(env)
        expected = env.step("default<Oz>")[1]
    monkeypatch.setenv("OPTGYM_DATA_DIR", str(tmp_path))
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).step('default<Oz>')[1])"
    assert float(run(sys.executable, "-c", script, input=saved)) == expected


def test_gymnasiums_subprocess_vector_works():
    envs = gymnasium.make_vec("optgym:llvm-v0", 2, "async", vector_kwargs={"context": "spawn"})
    envs.reset()
    assert envs.step([0, 1])[0].shape == (2, 56)
    envs.close()


def test_a_forked_child_is_refused_and_its_parent_goes_on():
    script = """
import os, optgym
env = optgym.make()
env.reset()
if os.fork() == 0:
    for call in (optgym.make, lambda: env.step(0)):
        try:
            call()
        except optgym.OptgymError as error:
            print(error.reason, flush=True)
    os._exit(0)
os.wait()
print(env.step("sroa")[1] > 0)
"""
    assert run(sys.executable, "-c", script, timeout=60) == b"FORKED\nFORKED\nTrue\n"


def test_the_address_can_come_from_the_environment(daemon, monkeypatch):
    monkeypatch.setenv("OPTGYM_ADDRESS", daemon.address)
    with optgym.make("example-countdown") as env:
        assert env.reset()[0].tolist() == [100]
        assert not private_daemons()


def test_a_daemon_that_cannot_start_says_why():
    with pytest.raises(optgym.OptgymError, match='unknown flag "--cache-md"'):
        optgym.Daemon(["--cache-md=1"])
