"""Brief runs of the commands that train `size`, `speed` and the allocation policies."""

import json
import re
import sys

import numpy as np
import onnx
import pytest

import optgym
from harness import OPTGYM, PROGRAMS, ROOT, object_size, pb, run
from optgym.agents import training
from optgym.agents.effects import Effects
from optgym.agents.evaluation import play
from optgym.agents.measuring import measure
from optgym.agents.problem import Problem
from optgym.agents.size import calls, functions, subjects
from optgym.agents.size.recipe import Recipe

SMALL = ["--dataset", "builtin-v1", "--max-instructions", "700"]
SIZE = ROOT / "models/size-v1.json"


@pytest.fixture
def client(daemon):
    with optgym.Client(daemon.address) as opened:
        yield opened


@pytest.fixture
def command(daemon, tmp_path):
    def uploads():
        return {each.name for each in daemon.stub.ListUploads(pb.ListUploadsRequest()).uploads}

    def call(module, *arguments, where=("--address", daemon.address)):
        words = [sys.executable, "-m", f"optgym.agents.{module}", *arguments, *where]
        before = uploads()
        printed = run(*words, cwd=tmp_path).decode()
        assert uploads() <= before
        return printed

    return call


def test_effects_find_the_settings_that_gain_for_each_group():
    chance = np.random.default_rng(0)
    truth = {"a": {"x=1": -0.02, "x=2": -0.04, "y=1": 0.02}, "b": {"x=1": 0.03, "y=1": -0.03}}
    effects = Effects(["x=1", "x=2", "y=1"], {"a": {}, "b": {}}, spread=0.03)
    for group in ["a", "b"] * 100:
        tried = [effects.draw(group, chance) for _ in range(4)]
        logs = [sum(truth[group].get(f"{k}={v}", 0) for k, v in each.items()) for each in tried]
        effects.observe(group, tried, np.exp(chance.normal(logs, 0.01) + chance.normal()), 0.01)
        effects.refit()
    assert (effects.best("a"), effects.best("b")["y"]) == ({"x": "2"}, "1")


def test_trials_that_share_a_compilation_gain_what_each_does_alone(client):
    source = "int g(int);\n" + "".join(
        f"static int s{n}(int x) {{ return {' + '.join(f'g(x + {i})' for i in range(n + 2))}; }}\n"
        f"int f{n}(int x) {{ return s{n}(x) * s{n}(x + 9); }}\n"
        for n in range(3)
    )
    name = client.add_benchmark(
        optgym.Program({"a.c": source}, ["-fno-asynchronous-unwind-tables"])
    )
    subject = subjects.Subject(name, "", "x86", [])
    *_, trials = calls.try_calls(subject, {}, None, 0, client)

    def size_with(inlined):
        with optgym.make(
            "llvm-inlining",
            address=client,
            benchmark=name,
            observation_space="Callee",
            options=subject.options({}),
        ) as env:
            callee, done = env.reset()[0], False
            while not done:
                callee, _, done, _, _ = env.step("inline" if callee == inlined else "default")
            return env.observe("CodeSize")

    alone = [size_with("") - size_with(f"s{n}") for n in range(3)]
    assert 0 not in alone
    assert sorted(round(20 * each.gain) for each in trials) == sorted(alone)


@pytest.mark.parametrize("name", ["regex", "stack-vm"])
def test_a_build_gives_the_size_that_training_measures(client, tmp_path, name):
    recipe = Recipe.load(SIZE)
    subject = subjects.Subject(f"builtin-v1/{name}", "", "x86", [])
    inliner = client.add_model(recipe.inliner.to_onnx())
    with functions.inlined(client, subject, recipe.settings["x86"], inliner, 1) as module:
        cost = functions.cost_with(module, recipe.chooser, "x86")
    flags = ["--target=x86_64-conda-linux-gnu", "-Oz", "-ffunction-sections", "-fdata-sections"]
    source = PROGRAMS / f"builtin-v1/{name}.c"
    run(OPTGYM, "cc", "--policy=size", *flags, "-c", source, "-o", tmp_path / "a.o")
    assert object_size(tmp_path / "a.o") == cost


def test_a_recipe_is_saved_as_it_was_loaded(tmp_path):
    shipped = json.loads(SIZE.read_text())
    Recipe.load(SIZE).save(tmp_path / "again.json", shipped["compiler_version"])
    again = json.loads((tmp_path / "again.json").read_text())
    assert {key: again[key] for key in shipped if key != "inliner"} == {
        key: shipped[key] for key in shipped if key != "inliner"
    }


def test_size_is_trained_resumed_and_built_with(command, daemon, tmp_path):
    train = [
        "size",
        "train",
        *SMALL,
        "--other-targets",
        "--validation=2",
        "--out=s.json",
        "--seconds=2",
    ]
    assert re.findall(r"round (\d)", command(*train, "--rounds=1")) == ["1"]
    assert re.findall(r"round (\d)", command(*train, "--rounds=2")) == ["2"]
    assert len((tmp_path / "s.csv").read_text().splitlines()) == 3
    assert "raise --rounds" in command(*train, "--rounds=2")
    record = tmp_path / "s.trials.pt"
    record.write_bytes(record.read_bytes()[:5000])
    with pytest.raises(AssertionError, match=r"s\.trials\.pt is damaged"):
        command(*train, "--rounds=3")
    source = PROGRAMS / "builtin-v1/qsort.c"
    run(OPTGYM, "cc", "--policy", tmp_path / "s.json", "-Oz", source, "-o", tmp_path / "a")
    assert b"checksum" in run(tmp_path / "a", "1")


def test_size_is_fine_tuned_on_a_project_on_ray(command, tmp_path, monkeypatch):
    monkeypatch.setenv("OPTGYM_DATA_DIR", str(tmp_path / "data"))
    sources = [PROGRAMS / f"builtin-v1/{name}.c" for name in ("lzw", "regex", "sudoku")]
    run(OPTGYM, "datasets", "import", "mine", *sources)
    printed = command(
        "size",
        "train",
        "--dataset=mine",
        "--start=size",
        "--out=s.json",
        "--rounds=1",
        "--seconds=2",
        where=["--ray-address=local"],
    )
    gains = re.findall(r"in validation: (\S+)", printed)
    assert [float(each) > 1 for each in gains] == [True, True]
    assert (tmp_path / "s.csv").read_text().splitlines()[1].startswith("0,1.")


def test_speed_is_trained_and_its_settings_are_in_the_policy(command, tmp_path):
    printed = command(
        "speed",
        "train",
        *SMALL,
        "--start=speed",
        "--out=s.onnx",
        "--rounds=1",
        "--seconds=1",
        "--runs=1",
    )
    metadata = {each.key: each.value for each in onnx.load(tmp_path / "s.onnx").metadata_props}
    for setting in metadata["optgym.option.settings"].split(","):
        assert "'{}': '{}'".format(*setting.split("=")) in printed


@pytest.mark.parametrize("problem", ["regalloc --start=regalloc-v2", "eviction"])
def test_an_allocation_policy_evolves_and_builds_a_right_program(command, tmp_path, problem):
    brief = ["--programs=3", "--validation=2", "--rounds=1", "--seconds=1", "--out=a.onnx"]
    printed = command("allocation", "evolve", *problem.split(), *SMALL, *brief)
    assert re.findall(r"after (\d)", printed)[0] == "0"
    first = (tmp_path / "a.csv").read_text().splitlines()
    command("allocation", "evolve", *problem.split(), *SMALL, *brief, "--rounds=2")
    assert (tmp_path / "a.csv").read_text().splitlines()[:-1] == first
    source = PROGRAMS / "builtin-v1/sha256.c"
    for name, flags in [("ours", ["--policy", tmp_path / "a.onnx"]), ("stock", [])]:
        run(OPTGYM, "cc", *flags, "-O2", source, "-lm", "-o", tmp_path / name)
    assert run(tmp_path / "ours", "1") == run(tmp_path / "stock", "1")
    (tmp_path / "a.onnx").write_bytes((tmp_path / "a.onnx").read_bytes()[:5000])
    with pytest.raises(AssertionError, match=r"a\.onnx is damaged"):
        command("allocation", "evolve", *problem.split(), *SMALL, *brief)


def test_the_shipped_allocator_leaves_fewer_copies_than_the_heuristic(client):
    def copies(actions):
        held = measure(
            client, "llvm-regalloc", "libs-v1/rapidjson-sax", actions, ["FunctionCosts"], {}
        )
        return held["FunctionCosts"][:, 1].sum()

    assert copies([optgym.Policy("regalloc-v2")]) < copies([])


def test_a_taught_agent_takes_the_sequence_that_was_found(client, tmp_path):
    problem = Problem(
        "ppo", ["reg2mem", "sroa", "simplifycfg", "instcombine", "dce"], episode_steps=3
    )
    trained = training.train(
        client, problem, ["builtin-v1/crc32", "builtin-v1/fft"], tmp_path, 1e9, 32, teach=1
    )
    assert "sroa" in trained.teacher
    assert play(client, trained, "builtin-v1/life")[0] == trained.teacher
