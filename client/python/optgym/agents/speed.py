"""Trains a policy like `speed`: it times settings and inliners, and keeps those that gain."""

import argparse
import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from tqdm import tqdm

import optgym
from optgym.agents.command import (
    CommandLine,
    count,
    held_out,
    model_name,
    positive,
    programs,
    rounds_left,
    shipped_file,
)
from optgym.agents.curve import Point, write_curve
from optgym.agents.effects import Effects, Settings
from optgym.agents.export import Named, options_of, to_onnx
from optgym.agents.inlining.rollouts import ENV, GOALS
from optgym.agents.measuring import measure, try_measure
from optgym.agents.summary import interval
from optgym.agents.tasks import for_seconds, run_tasks
from optgym.errors import check_version

VERSION = 1
_KNOBS = """
    inline-threshold=600 inline-threshold=1500 unroll-threshold=600 partial-unrolling-threshold=150
    two-entry-phi-node-folding-threshold=8 phi-node-folding-threshold=4 bonus-inst-threshold=3
    jump-threading-threshold=12 enable-gvn-hoist=true memdep-block-scan-limit=500 slp-threshold=2
    x86-cmov-converter=false tail-dup-placement-aggressive-threshold=8
    enable-ext-tsp-block-placement=true force-precise-rotation-cost=true align-all-functions=6
    x86-experimental-pref-innermost-loop-alignment=5
    x86-experimental-pref-innermost-loop-alignment=6
    min-jump-table-entries=12 lsr-drop-solution=true misched-prera-direction=bidirectional
""".split()  # noqa: SIM905
_INLINER = "inliner"  # A knob of ours, whose value is a model.
_SETTINGS_KEY = "optgym.option.settings"
_SETS = 4  # For one program.
_NOISE = 0.04  # From the clock, and from where the code happens to lie.
_ALL = "all"
_GAIN = "time of -O3 over the policy's"


def _play(chosen: Settings, runs: int) -> tuple[list[optgym.Policy], dict[str, object]]:
    settings = {name: value for name, value in chosen.items() if name != _INLINER}
    actions = [optgym.Policy(chosen[_INLINER])] if _INLINER in chosen else []
    return actions, {**GOALS["speed"].options, "settings": settings, "runs": runs}


def _time(
    program: str, sets: Sequence[Settings], runs: int, client: optgym.Client
) -> dict[str, Any]:
    tried = []
    for chosen in sets:
        actions, options = _play(chosen, runs)
        # Each run has one of -O3 beside it, since a machine's speed drifts.
        if held := try_measure(client, ENV, program, actions, ["RuntimeRatio"], options):
            tried.append({"settings": chosen, "ratio": float(held["RuntimeRatio"][0])})
    return {"version": VERSION, "program": program, "tried": tried}


def _gain(program: str, chosen: Settings, client: optgym.Client) -> float:
    actions, options = _play(chosen, 15)
    return 1 / float(
        measure(client, ENV, program, actions, ["RuntimeRatio"], options)["RuntimeRatio"][0]
    )


def _write(chosen: Settings, inliners: Mapping[str, bytes], out: Path) -> None:
    inputs = {"InlineAdvice": torch.ones(1)}
    follower = Named(
        inputs, lambda seen: torch.cat([1 - seen["InlineAdvice"], seen["InlineAdvice"]])
    )
    model = onnx.load_from_string(
        inliners.get(chosen.get(_INLINER, "")) or to_onnx(follower, inputs, ["inline"], env=ENV)
    )
    listed = ",".join(f"{name}={value}" for name, value in chosen.items() if name != _INLINER)
    onnx.helper.set_model_props(
        model, {each.key: each.value for each in model.metadata_props} | {_SETTINGS_KEY: listed}
    )
    onnx.save(model, out)


def _settings_of(policy: Path) -> Settings:
    listed = options_of(policy).get("settings", "")
    return dict(each.partition("=")[::2] for each in listed.split(",") if each)


def _train(args: argparse.Namespace, client: optgym.Client) -> None:
    """Times random sets of settings, and goes on near those that look best."""
    trained, validation = held_out(
        args, client, programs(args, client, runnable=True), runnable=True
    )
    inliners = {model_name(client, each): shipped_file(each).read_bytes() for each in args.inliner}
    start = _settings_of(shipped_file(args.start)) if args.start else {}
    effects = Effects([*_KNOBS, *(f"{_INLINER}={name}" for name in inliners)], {_ALL: start}, 0.008)
    log = args.out.with_suffix(".trials.jsonl")
    args.out.parent.mkdir(parents=True, exist_ok=True)
    curve: list[Point] = []
    trials = 0

    def take(record: Mapping[str, Any]) -> None:
        nonlocal trials
        check_version(log, record["version"], VERSION)
        if "point" in record:
            curve.append(tuple(record["point"]))
        elif record["tried"]:
            sets, times = ([each[key] for each in record["tried"]] for key in ("settings", "ratio"))
            effects.observe(_ALL, [{}, *sets], [1, *times], _NOISE)
            effects.refit()
            trials += len(sets)

    def keep(record: Mapping[str, Any]) -> None:
        take(record)
        with log.open("a") as file:
            file.write(json.dumps(record) + "\n")

    for line in log.read_text().splitlines() if log.exists() else []:
        take(json.loads(line))
    chance = np.random.default_rng([args.seed, trials])

    def task() -> Any:
        sets = [effects.draw(_ALL, chance) for _ in range(_SETS)]
        return partial(_time, trained[int(chance.integers(len(trained)))], sets, args.runs)

    for _ in rounds_left(args, len(curve)):
        results = run_tasks(client, for_seconds(args.seconds, task))
        for record in tqdm(results, "Timing", unit=" programs", leave=False, disable=None):
            keep(record)
        chosen = effects.best(_ALL)
        gains = run_tasks(client, (partial(_gain, each, chosen) for each in validation))
        keep({"version": VERSION, "point": (trials, *interval(sorted(gains)))})
        _write(chosen, inliners, args.out)
        write_curve(curve, args.out, _GAIN)
        line = "after {:,} trials: {}, in validation: {:.3f} (95%: {:.3f} to {:.3f}) with {}"
        print(line.format(trials, _GAIN, *curve[-1][1:], chosen), flush=True)


def main() -> None:
    line = CommandLine("optgym.agents.speed", __doc__)
    train = line.add("train", _train, "train", 30_000, spreads=True)
    train.add_argument("--out", type=Path, required=True, help="a run beside it is resumed")
    train.add_argument("--start", help="a policy to fine-tune: `speed`, or a file")
    train.add_argument(
        "--inliner", nargs="*", default=["inline-speed-v1"], help="to try beside LLVM's heuristic"
    )
    train.add_argument("--rounds", type=count, default=3, help="in all")
    train.add_argument("--seconds", type=positive, default=300, help="of trials, in each round")
    train.add_argument("--runs", type=count, default=5, help="timed runs for each trial")
    train.add_argument("--seed", type=int, default=0, help="for the sampling")
    line.main()


if __name__ == "__main__":
    main()
