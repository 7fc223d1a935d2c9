"""Trains a target's vocabulary as MIR2Vec does: TransE on what follows what, and on operands."""

import itertools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch

from optgym.agents.allocation.problem import TARGETS
from optgym.client import Client
from optgym.scripts import Script, run_scripts
from optgym.v1 import gym_pb2 as pb

_SIZE = 16
_RELATIONS = 8  # The next instruction, and then each operand; the last stands for all later ones.
_BATCH = 512
Triples = Counter[tuple[str, int, str]]


def gather(client: Client, programs: Sequence[str], target: str) -> Triples:
    triples: Triples = Counter()
    # One step for each function.
    options = {"target": TARGETS[target], "max_picks": "1", "heuristic_phases": "task,colour,split"}

    def episode(program: str) -> Script[None]:
        timestep = yield pb.ResetRequest(
            env="llvm-regalloc",
            benchmark=program,
            observations=["InstructionTokens"],
            options=options,
        )
        while not timestep.done:
            lines = [
                line.split()
                for line in timestep.observations["InstructionTokens"].text.splitlines()
            ]
            triples.update((first[0], 0, second[0]) for first, second in itertools.pairwise(lines))
            triples.update(
                (line[0], min(i, _RELATIONS - 1), line[i])
                for line in lines
                for i in range(1, len(line))
            )
            timestep = yield ["default"]

    for _ in run_scripts(client, map(episode, programs), 2):
        pass
    return triples


def train(triples: Triples, held_out: Triples, out: Path, steps: int = 2000) -> str:
    """Writes the vocabulary, and says how well it ranks the triples of other programs."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    tokens = sorted({token for head, _, tail in triples for token in (head, tail)})
    number = {token: i for i, token in enumerate(tokens)}

    def table(counts: Triples) -> tuple[torch.Tensor, torch.Tensor]:
        known = sorted(each for each in counts if each[0] in number and each[2] in number)
        rows = torch.tensor(
            [(number[head], relation, number[tail]) for head, relation, tail in known]
        )
        return rows, torch.tensor([float(counts[each]) for each in known])

    entities, relations = (
        torch.nn.Embedding(len(tokens), _SIZE),
        torch.nn.Embedding(_RELATIONS, _SIZE),
    )

    def distances(rows: torch.Tensor) -> torch.Tensor:
        """From each head plus its relation to every token."""
        return torch.cdist(entities(rows[:, 0]) + relations(rows[:, 1]), entities.weight)

    rows, counts = table(triples)
    optimizer = torch.optim.AdamW([entities.weight, relations.weight], 3e-2, weight_decay=0.05)
    for _ in range(steps):
        batch = rows[torch.multinomial(counts.sqrt(), _BATCH, replacement=True)]
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(-3 * distances(batch), batch[:, 2]).backward()
        optimizer.step()
    out.parent.mkdir(parents=True, exist_ok=True)
    vectors = zip(tokens, entities.weight.tolist(), strict=True)
    out.write_text(
        "".join(f"{token} {' '.join(f'{x:.2f}' for x in vector)}\n" for token, vector in vectors)
    )
    rows, counts = table(held_out)
    hits = (distances(rows).topk(10, largest=False).indices == rows[:, 2:]).any(1)
    share = counts[hits].sum() / held_out.total()
    return f"{len(tokens)} tokens; right within ten guesses for {share:.0%} of validation triples"
