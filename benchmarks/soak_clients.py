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

# Each environment's observation and reward, and its share of episodes.
ENVS = {
    "llvm-passes": ("Autophase", "IrInstructionCountOz", 10),
    "llvm-inlining": ("InlineFeatures", "ObjectSize", 3),
    "llvm-regalloc": ("Range", "SpillWeight", 3),
    "llvm-eviction": ("Range", "WeightedCost", 1),
    "llvm-flags": ("SettingIndex", "CodeSize", 2),
    "gcc-flags": ("Choices", "ObjectSize", 0.2),
    "loop-nest": ("Loops", "EstimatedSpeedup", 0.25),
    "mlir-schedule": ("Loops", "EstimatedSpeedup", 0.25),
}
_SINGLE_PASSES = 110
_LONGEST_EPISODE = 1500
_KERNEL_STEPS = {"loop-nest": 20, "mlir-schedule": 8}
_GCC_STEPS = 12  # Each may be a whole compilation.


def make(client: optgym.Client, env: str, program: str, plain: bool = False) -> optgym.Env:
    observation, reward, _ = ENVS[env]
    has_shortcuts = env in ("llvm-passes", "llvm-inlining", "llvm-flags")
    return optgym.make(
        env,
        address=client,
        benchmark=program,
        observation_space=observation,
        reward_space=reward,
        options={"shortcuts": "off"} if plain and has_shortcuts else {},
        max_episode_steps={"gcc-flags": _GCC_STEPS, "llvm-passes": 45}.get(
            env, _KERNEL_STEPS.get(env)
        ),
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
        self.over = terminated or truncated or len(self.actions) == _LONGEST_EPISODE

    def digest(self) -> str:
        name = "IrSha1" if "IrSha1" in self.env.observation_names else "Object"
        return hashlib.sha256(
            self._digest.digest() + repr(self.env.observe(name)).encode()
        ).hexdigest()


def _choose(env: str, program: str, played: Trajectory, chance: random.Random) -> int | str:
    """Mostly a settled policy, as late in training, and now and then anything legal."""
    if env in ("llvm-passes", "gcc-flags"):
        settled = random.Random(f"{program} {len(played.actions)}")
        return (chance if chance.random() < 0.05 else settled).randrange(_SINGLE_PASSES)
    if env in _KERNEL_STEPS or chance.random() < (0.03 if env == "llvm-inlining" else 0.005):
        return int(chance.choice(np.flatnonzero(played.info["action_mask"])))
    return "default"


def _episode(
    client: optgym.Client, chance: random.Random, options: argparse.Namespace
) -> dict[str, Any]:
    [env] = chance.choices(list(ENVS), [share for _, _, share in ENVS.values()])
    [program] = chance.choices(list(options.programs), list(options.programs.values()))
    if env == "gcc-flags":  # The programs with debug info are IR.
        program = chance.choice([each for each in options.programs if each.startswith("builtin")])
    if env in _KERNEL_STEPS:
        program = chance.choice(client.describe(env).envs[0].examples)
    record: dict[str, Any] = {"env": env, "program": program}
    played = None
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
        where = f"{env} on {program}, after {played.actions[-50:] if played else []}"
        return record | {"actions": [], "errors": [f"LOST in {where}: {error.message}"]}


def replays(client: optgym.Client, record: dict[str, Any]) -> bool:
    with make(client, record["env"], record["program"], plain=True) as env:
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
    parser.add_argument("address")
    parser.add_argument("clients", type=int)
    parser.add_argument("until", type=float)
    parser.add_argument("pause", type=float)
    parser.add_argument("seed")
    parser.add_argument("programs", type=json.loads, help="their weights, by their names")
    options, lock = parser.parse_args(arguments), threading.Lock()
    for number in range(options.clients):
        threading.Thread(target=_serve, args=(options, number, lock)).start()


if __name__ == "__main__":
    main(sys.argv[1:])
