"""Trials of passes and settings, with another set for each function of one compilation."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from optgym import views
from optgym.actions import Pipeline, Policy, Scoped
from optgym.agents.inlining.rollouts import ENV
from optgym.agents.measuring import measure, uploaded
from optgym.agents.size.chooser import OBSERVATIONS, Chooser, Lesson
from optgym.agents.size.subjects import FAMILIES, PARTS, Subject
from optgym.client import Client
from optgym.program import Program

Knob = Mapping[str, Any]  # With `pipeline` or `settings`, as in a searched policy.
_MERGE = "simplifycfg<no-keep-loops;hoist-common-insts;sink-common-insts>"
_PIPELINES = [
    f"lower-switch,early-cse<memssa>,speculative-execution,reg2mem,{_MERGE},sroa,"
    "correlated-propagation",
    f"speculative-execution,gvn-hoist,{_MERGE}",
    f"reg2mem,gvn-hoist,{_MERGE},mem2reg",
    "reassociate,early-cse<memssa>,instcombine",
    "loop(loop-rotate)",
    "loop-reduce",
    "jump-threading",
    "sink",
    _MERGE,
    "break-crit-edges",
]
_SETTINGS = """
    frame-pointer=true disable-machine-licm=true disable-lsr=true disable-machine-cse=true
    aggressive-machine-cse=true disable-machine-sink=true machine-sink-split=false
    disable-block-placement=true apply-ext-tsp-for-size=true disable-branch-fold=true
    tail-merge-size=1 disable-cgp=true disable-preheader-prot=true disable-constant-hoisting=true
    pre-RA-sched=list-burr enable-misched=false misched-prera-direction=topdown misched-limit=2
    disable-post-ra=true disable-phi-elim-edge-splitting=true terminal-rule=false
    greedy-reverse-local-assignment=true regalloc-csr-first-time-cost=100000
    grow-region-complexity-budget=0 split-spill-mode=size lsr-drop-solution=true
    lsr-preferred-addressing-mode=postindexed min-jump-table-entries=1000
    disable-x86-lea-opt=true disable-early-taildup=true
"""
KNOBS: list[Knob] = [
    *({"pipeline": f"function({each})"} for each in _PIPELINES),
    {"pipeline": "function(slp-vectorizer)", "settings": {"slp-threshold": "-4"}},
    *({"settings": dict([each.split("=")])} for each in _SETTINGS.split()),
]
_NEIGHBOURS = 4


class Module:
    """A subject after its inlining, which is uploaded for llvm-passes."""

    def __init__(
        self, client: Client, subject: Subject, name: str, options: Mapping[str, str]
    ) -> None:
        self._client, self._name, self._options = client, name, options
        held = measure(client, "llvm-passes", name, [], ["FunctionNames", *OBSERVATIONS], options)
        names = held["FunctionNames"].splitlines()
        self._rows = [i for i, each in enumerate(held["FunctionInstCount"]) if each[0] and names[i]]
        self.functions = np.array(names, str)[self._rows]
        self.counts = np.hstack([held[each] for each in OBSERVATIONS])[self._rows]
        self.shares = np.array([subject.shares.get(each, 1.0) for each in self.functions])

    def sizes(self, sets: Sequence[NDArray[np.bool_]]) -> NDArray[Any]:
        """[sets, functions + 1], with the rest last, and NaN where LLVM fails."""
        candidates = [
            [
                Scoped(
                    Pipeline(knob["pipeline"]) if "pipeline" in knob else None,
                    self.functions[column].tolist(),
                    knob.get("settings", {}),
                )
                for knob, column in zip(KNOBS, each.T, strict=True)
                if column.any()
            ]
            for each in sets
        ]
        sizes = np.full((len(sets), len(self.functions) + 1), np.nan)
        results = self._client.evaluate(
            self._name, candidates, observations=PARTS, options=self._options
        )
        for row, result in zip(sizes, results, strict=True):
            if "CodeSizeParts" in result.observations:
                held = views.plain_values(result)
                parts = dict(
                    zip(held["FunctionNames"].splitlines(), held["CodeSizeParts"], strict=False)
                )
                row[:-1] = [parts[each] for each in self.functions]
                row[-1] = held["CodeSizeParts"].sum() - row[:-1].sum()
        return sizes


@contextlib.contextmanager
def inlined(
    client: Client, subject: Subject, settings: Mapping[str, str], inliner: str, salt: int
) -> Iterator[Module]:
    """`salt` keeps the upload apart from those of other tasks, which delete theirs."""
    options = subject.options(settings)
    held = measure(client, ENV, subject.program, [Policy(inliner)], ["Bitcode"], options)
    with uploaded(client, client.add_benchmark(Program({f"{salt}.bc": held["Bitcode"]}))) as name:
        yield Module(client, subject, name, {"settings": options["settings"]})


def explore(module: Module, chooser: Chooser, family: str, flips: float, seed: int) -> list[Lesson]:
    """A lesson for each alternative. A later one gains only where it beats the earlier ones."""
    chance = np.random.default_rng(seed)
    count = len(module.functions)
    lessons = []
    least = np.full(count, np.inf)
    for number, usual in enumerate(chooser.choose(module.counts, family).transpose(1, 0, 2)):
        sets = [usual, *(usual ^ (chance.random(usual.shape) < flips) for _ in range(_NEIGHBOURS))]
        sizes = np.minimum(module.sizes(sets)[:, :-1], least)
        if not count or np.isnan(sizes).any():
            break
        least = sizes[0]
        # A function's bytes swing by about this much.
        scale = (least + 10) ** 0.7 / 3
        lessons.append(
            Lesson(
                torch.tensor(module.counts).float(),
                torch.full([count], list(FAMILIES).index(family)),
                torch.full([count], number),
                torch.tensor(np.stack(sets, 1)),
                torch.tensor(((least - sizes) / scale).T).float(),
                torch.tensor(module.shares * scale**0.5).float(),
            )
        )
    return lessons


def cost_with(module: Module, chooser: Chooser, family: str) -> float:
    """What the module adds to a link, once each function has kept its smallest alternative."""
    sets = chooser.choose(module.counts, family)
    smallest = np.nan_to_num(module.sizes(list(sets.transpose(1, 0, 2))), nan=np.inf).argmin(0)
    [sizes] = module.sizes([sets[np.arange(len(sets)), smallest[:-1]]])
    return float(sizes @ [*module.shares, 1])
