"""The clients of soak.py. Each process of them writes a line of JSON for each episode."""

import argparse
import hashlib
import json
import random
import sys
import threading
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

import optgym

PROGRAMS = [
    f"builtin-v1/{name}"
    for name in ("avl-tree", "bigint", "fft", "life", "lzw", "matmul", "regex", "sudoku")
]
# Each environment's observation and reward, and its share of episodes.
ENVS = {
    "llvm-passes": ("Autophase", "IrInstructionCountOz", 8),
    "llvm-inlining": ("InlineFeatures", "ObjectSize", 4),
    "llvm-regalloc": ("Range", "SpillWeight", 1),
    "llvm-eviction": ("Range", "WeightedCost", 2),
}
_SINGLE_PASSES = 110


def make(client: optgym.Client, env: str, program: str) -> optgym.Env:
    observation, reward, _ = ENVS[env]
    return optgym.make(
        env, address=client, benchmark=program, observation_space=observation, reward_space=reward
    )


class Trajectory:
    """A digest of all that a trainer would have seen."""

    def __init__(self, env: optgym.Env) -> None:
        self.env = env
        observation, self.info = env.reset()
        self._digest = hashlib.sha256(observation.tobytes())
        self.actions: list[int | str] = []
        self.errors: list[str] = []
        self.over = False

    def step(self, action: int | str) -> None:
        observation, reward, terminated, truncated, self.info = self.env.step(action)
        self._digest.update(observation.tobytes() + repr((reward, terminated)).encode())
        self.actions.append(action)
        self.errors += [self.info["error"]] if "error" in self.info else []
        self.over = terminated or truncated

    def digest(self) -> str:
        name = "IrSha1" if "IrSha1" in self.env.observation_names else "Object"
        return hashlib.sha256(
            self._digest.digest() + repr(self.env.observe(name)).encode()
        ).hexdigest()


def _choose(env: str, program: str, played: Trajectory, chance: random.Random) -> int | str:
    """Mostly a settled policy, as late in training, and now and then anything legal."""
    if env == "llvm-passes":
        settled = random.Random(f"{program} {len(played.actions)}")
        return (chance if chance.random() < 0.05 else settled).randrange(_SINGLE_PASSES)
    if chance.random() < (0.002 if env == "llvm-regalloc" else 0.03):
        return int(chance.choice(np.flatnonzero(played.info["action_mask"])))
    return "default"


def _episode(
    client: optgym.Client, chance: random.Random, options: argparse.Namespace
) -> dict[str, Any]:
    [env] = chance.choices(list(ENVS), [share for _, _, share in ENVS.values()])
    program = chance.choice(PROGRAMS)
    record: dict[str, Any] = {"env": env, "program": program}
    try:
        with make(client, env, program) as made:
            played = Trajectory(made)
            due = time.monotonic()
            while not played.over and time.time() < options.until:
                due += options.pause
                time.sleep(max(0, due - time.monotonic()))
                played.step(_choose(env, program, played, chance))
            return record | {
                "actions": played.actions,
                "errors": played.errors,
                "digest": played.digest(),
            }
    except optgym.OptgymError as error:
        return record | {"actions": [], "errors": ["LOST: " + error.message]}


def replays(client: optgym.Client, record: dict[str, Any]) -> bool:
    with make(client, record["env"], record["program"]) as env:
        played = Trajectory(env)
        for action in record["actions"]:
            played.step(action)
        return bool(played.digest() == record["digest"])


def _serve(options: argparse.Namespace, number: int, lock: threading.Lock) -> None:
    chance = random.Random(f"{options.seed} {number}")
    with optgym.Client(options.address, patience=120) as client:
        while time.time() < options.until:
            record = _episode(client, chance, options)
            with lock:
                print(json.dumps(record), flush=True)


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in [
        ("address", str),
        ("clients", int),
        ("until", float),
        ("pause", float),
        ("seed", str),
    ]:
        parser.add_argument(name, type=kind)
    options, lock = parser.parse_args(arguments), threading.Lock()
    for number in range(options.clients):
        threading.Thread(target=_serve, args=(options, number, lock)).start()


if __name__ == "__main__":
    main(sys.argv[1:])
