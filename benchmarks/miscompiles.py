"""Every pass action on every program, and random episodes on generated ones, with outputs checked.
It lists each crash and miscompile, with the actions of its episode that it needs."""

import argparse
import collections
import random
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field

import optgym
from optgym.v1 import gym_pb2 as pb

# Most passes find nothing to do in IR that still has every variable in memory.
PREPARE = ["sroa", "inline", "globaldce"]


@dataclass
class Hunt:
    client: optgym.Client
    counts: collections.Counter[str] = field(default_factory=collections.Counter)

    def _ends(
        self, program: str, episodes: Sequence[Sequence[str]], checked: bool
    ) -> list[pb.EvaluateResponse]:
        return self.client.evaluate(
            program, episodes, observations=["OutputCheck"] if checked else []
        )

    def _fault(self, end: pb.EvaluateResponse) -> pb.Error | None:
        return end.error if end.HasField("error") else end.errors.get("OutputCheck")

    def shorten(self, program: str, episode: Sequence[str], checked: bool) -> list[str]:
        """Drops runs of actions, and then single ones, while the episode still goes wrong."""
        kept = list(episode)
        for run in (8, 3, 1):
            for end in range(len(kept), 0, -run):
                shorter = kept[: max(end - run, 0)] + kept[end:]
                if self._fault(self._ends(program, [shorter], checked)[0]):
                    kept = shorter
        return kept

    def try_all(self, program: str, episodes: Sequence[Sequence[str]]) -> None:
        """Outputs are checked if the program can be run as it is."""
        checked = self._fault(self._ends(program, [[]], True)[0]) is None
        self.counts["programs, run" if checked else "programs, only verified"] += 1
        self.counts["episodes"] += len(episodes)
        for episode, end in zip(episodes, self._ends(program, episodes, checked), strict=True):
            if fault := self._fault(end):
                self.counts[fault.reason] += 1
                needed = self.shorten(program, episode, checked)
                print(
                    f"{program}: {' '.join(needed)}\n    {fault.reason}: {fault.message[:200]!r}",
                    flush=True,
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", nargs="*", default=["builtin-v1", "libs-v1"])
    parser.add_argument("--seeds", type=int, default=100, help="programs of each generator")
    parser.add_argument("--episodes", type=int, default=5, help="of 30 actions, for each of those")
    options = parser.parse_args()
    chance = random.Random(0)
    with optgym.Client(flags=["--run-timeout-ms=5000", "--step-timeout-ms=30000"]) as client:
        actions = [each.name for each in client.describe("llvm-passes").envs[0].actions]
        hunt = Hunt(client)
        for program in [name for each in options.datasets for name in client.benchmarks(each)]:
            hunt.try_all(program, [[*PREPARE, action] for action in actions])
        print(f"Each of {len(actions)} actions: {dict(hunt.counts)}", flush=True)
        for generator in ["llvm-stress-v0", *(["csmith-v0"] if shutil.which("csmith") else [])]:
            hunt = Hunt(client)
            for seed in range(options.seeds):
                hunt.try_all(
                    f"{generator}/{seed}",
                    [chance.choices(actions, k=30) for _ in range(options.episodes)],
                )
            print(f"Random episodes on {generator}: {dict(hunt.counts)}", flush=True)


if __name__ == "__main__":
    main()
