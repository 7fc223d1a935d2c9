import dataclasses
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import optgym
from harness import run
from optgym.agents import evaluation, guided, sequences, training
from optgym.agents.checkpoint import Checkpoint
from optgym.agents.problem import Problem

FIXTURE = Path(__file__).parent.parent / "fixtures/run-v1"
# Two of these help, one hurts, and the rest do nothing here.
ACTIONS = ["reg2mem", "sroa", "simplifycfg", "lower-expect", "float2int", "globalsplit"]
TRAIN = ["builtin-v1/crc32", "builtin-v1/qsort"]
HELD_OUT = ["builtin-v1/life"]
AGENTS = [sys.executable, "-m", "optgym.agents"]


@pytest.fixture
def client(daemon):
    with optgym.Client(daemon.address) as connected:
        yield connected


@pytest.mark.parametrize(("agent", "steps"), [("ppo", 3072), ("gnn", 768)])
def test_a_brief_run_beats_random_on_another_program(client, tmp_path, agent, steps):
    problem = Problem(agent, ACTIONS, episode_steps=2)
    training.train(client, problem, TRAIN, tmp_path, minutes=1e9, steps=steps)
    saved = Checkpoint.load(tmp_path)
    assert saved.steps == steps
    assert saved.curve[-1].shrinkage > 1.1 * saved.curve[0].shrinkage
    [score] = evaluation.evaluate(client, saved, HELD_OUT, random_episodes=16)
    assert "sroa" in score.actions
    assert score.agent < 0.8 * score.random
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert len((tmp_path / "curve.csv").read_text().splitlines()) == 1 + len(saved.curve)


def test_a_run_resumes_from_its_checkpoint_and_only_with_its_settings(client, tmp_path):
    problem = Problem("ppo", ACTIONS, episode_steps=2)
    first = training.train(client, problem, TRAIN, tmp_path, minutes=1e9, steps=640)
    second = training.train(client, problem, TRAIN, tmp_path, minutes=1e9, steps=704, seed=9)
    assert (second.steps, second.curve[: len(first.curve)]) == (704, first.curve)
    assert all(torch.equal(first.weights[name], second.weights[name]) for name in first.weights)
    with pytest.raises(ValueError, match="other settings"):
        training.train(client, dataclasses.replace(problem, episode_steps=3), TRAIN, tmp_path, 1)


def test_the_commands_train_and_evaluate_a_version_1_checkpoint(daemon, tmp_path):
    common = ["--address", daemon.address, "--dataset", "builtin-v1"]
    said = run(*AGENTS, "train", "ppo", "--out", tmp_path, "--steps", 64, *common).decode()
    assert said.startswith("64 steps on ")
    assert not any("default<" in name for name in Checkpoint.load(tmp_path).problem.actions)
    said = run(
        *AGENTS, "evaluate", FIXTURE, "--split", "validation", "--random-episodes", 16, *common
    ).decode()
    assert "smaller than random on 4 of 4" in said


def test_a_missing_run_is_named(daemon, tmp_path):
    command = [*AGENTS, "evaluate", tmp_path, "--address", daemon.address]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, f"there is no {tmp_path}/checkpoint.pt" in done.stderr) == (1, True)


def test_guided_search_keeps_the_best_state_that_it_meets(client):
    saved = Checkpoint.load(FIXTURE)
    found = guided.search(client, saved, HELD_OUT[0], seconds=1)
    [played] = evaluation.evaluate(client, saved, HELD_OUT, random_episodes=1)
    [end] = client.evaluate(HELD_OUT[0], [found.actions], observations=["IrInstructionCount"])
    assert end.observations["IrInstructionCount"].integer == found.cost <= played.agent


def test_learned_sequences_are_kept_only_if_they_add_to_the_rest():
    gains = np.array([[0.2, 0.2, 0.0], [0.19, 0.19, 0.0], [0.0, 0.0, 0.1], [9.0, -np.inf, 9.0]])
    assert sequences.choose(gains, 2) == [0, 2]
