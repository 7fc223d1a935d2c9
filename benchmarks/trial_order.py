"""Ranks what the strategy `joint` tries first, on training programs.

Each trial starts from -Oz with the usual settings. The next in the ranking is the one that adds
most to those before it, when each function keeps its best. The result is in
service/backends/llvm/hints/trials.cc.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean

import optgym
from optgym.v1 import gym_pb2 as pb

PROGRAMS = [
    *(f"debian-v1/lua-{name}" for name in ("lapi", "ldo", "lgc", "llex", "lstrlib", "ltable")),
    *(f"debian-v1/stb-{name}" for name in ("c-lexer", "ds", "dxt", "png", "sprintf")),
    *(f"builtin-v1/{name}" for name in ("bigint", "ledger", "lzw", "regex", "word-index")),
    "libs-v1/eigen-geometry",
]
OZ = optgym.Pipeline("default<Oz>")
Gains = dict[str, float]  # For each function, as a share of the program's cost.


def settings_of(words: Sequence[str]) -> dict[str, str]:
    return dict(word.split("=", 1) for word in words)


def episodes(described: pb.DescribeResponse, more: Sequence[str]) -> dict[str, list[optgym.Scoped]]:
    """The usual start under the name "", and then each trial."""
    hints = described.hints
    usual = settings_of(hints.setting_trials[: hints.usual_settings])
    start = [optgym.Scoped(OZ, settings=usual)]
    trials = {"": start}
    for text in [*hints.function_actions, *more]:
        pipeline, *words = text.split()
        trials[text] = [*start, optgym.Scoped(optgym.Pipeline(pipeline), None, settings_of(words))]
    for_code = {row.name for row in described.envs[0].settings if row.for_code}
    for text in hints.setting_trials:
        [(name, value)] = settings_of([text]).items()
        changed = {name: "default" if usual.get(name) == value else value}
        late = [*start, optgym.Scoped(settings=changed)]
        trials[text] = late if name in for_code else [optgym.Scoped(OZ, None, {**usual, **changed})]
    return trials


def measure(
    client: optgym.Client, program: str, trials: Mapping[str, Sequence[optgym.Scoped]]
) -> dict[str, Gains]:
    costs = {}
    seen = ["FunctionNames", "CodeSizeParts"]
    ends = client.evaluate(program, list(trials.values()), observations=seen)
    for text, end in zip(trials, ends, strict=True):
        if all(name in end.observations for name in seen):
            names = [*end.observations[seen[0]].text.split("\n"), ""]
            costs[text] = dict(zip(names, end.observations[seen[1]].ints.values, strict=True))
    start = costs.pop("")
    total = sum(start.values())
    gains = {}
    for text, cost in costs.items():
        if "inline" in text:  # It moves code between functions, so only its total counts.
            gains[text] = {"all functions": 1 - sum(cost.values()) / total}
        else:
            gains[text] = {
                name: (size - cost.get(name, size)) / total for name, size in start.items()
            }
    return gains


def rank(texts: Sequence[str], results: Sequence[Mapping[str, Gains]]) -> None:
    kept: list[Gains] = [{} for _ in results]

    def added(text: str) -> float:
        return mean(
            sum(max(gain - best.get(name, 0), 0) for name, gain in each.get(text, {}).items())
            for each, best in zip(results, kept, strict=True)
        )

    left = list(texts)
    while left:
        text = max(left, key=added)
        whole = mean(sum(each.get(text, {}).values()) for each in results)
        print(f"{100 * added(text):6.3f}% more; {100 * whole:6.2f}% on all functions: {text}")
        left.remove(text)
        for each, best in zip(results, kept, strict=True):
            for name, gain in each.get(text, {}).items():
                best[name] = max(gain, best.get(name, 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", nargs="+", default=PROGRAMS)
    parser.add_argument("--more", type=Path, help="a file with further actions, one on each line")
    parser.add_argument("--json", type=Path, help="a file for every function's gains")
    options = parser.parse_args()
    more = options.more.read_text().splitlines() if options.more else []
    with optgym.Client() as client:
        request = pb.DescribeRequest(env="llvm-passes", hints_for="CodeSize")
        described = client.run("", lambda connection: connection.call("Describe", request))
        trials = episodes(described, more)
        results = [measure(client, program, trials) for program in options.programs]
    if options.json:
        options.json.write_text(json.dumps(results))
    rank([*described.hints.function_actions, *more], results)
    print()
    rank(described.hints.setting_trials, results)


if __name__ == "__main__":
    main()
