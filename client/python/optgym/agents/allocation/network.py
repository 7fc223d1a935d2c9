"""A policy for each phase, over one gated graph network."""

from collections.abc import Sequence

import torch

from optgym.agents.scaling import LogScale

CONTEXT = 24
_HIDDEN = 32
_ROUNDS = 2
_KINDS = 5
MASKED = -1e9


class GatedGraph(torch.nn.Module):
    """Passes messages along interference edges, and reads the first node beside the mean of all."""

    def __init__(self, examples: torch.Tensor) -> None:
        super().__init__()
        size = CONTEXT // 2
        self.embed = torch.nn.Sequential(
            LogScale(examples.flatten(0, 1)),
            torch.nn.Linear(examples.shape[2], size),
            torch.nn.Tanh(),
        )
        self.gates = torch.nn.Linear(2 * size, 2 * size)
        self.proposal = torch.nn.Linear(2 * size, size)

    def forward(self, nodes: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
        state = self.embed(nodes)
        for _ in range(_ROUNDS):
            heard = edges @ state / 4
            reset, update = torch.sigmoid(self.gates(torch.cat([heard, state], 2))).chunk(2, 2)
            proposed = torch.tanh(self.proposal(torch.cat([heard, reset * state], 2)))
            state = state + update * (proposed - state)
        return torch.cat([state[:, 0], state.mean(1)], 1)


def describe_rows(choices: torch.Tensor) -> torch.Tensor:
    """Each column on two scales and beside its largest, and the first as a category."""
    kinds = (choices[:, :, :1] == torch.arange(_KINDS)).float()
    share = choices / (choices.amax(1, keepdim=True) + 1e-12)
    return torch.cat(
        [
            torch.log(choices + 1) / 2,
            torch.log(choices + 1e-6) / 7 + 1,
            share,
            torch.floor(share + 1e-4),
            kinds,
        ],
        2,
    )


class Head(torch.nn.Module):
    """Scores each choice in its context."""

    def __init__(self, columns: int) -> None:
        super().__init__()
        width = 4 * columns + _KINDS
        self.rows = torch.nn.Linear(width, _HIDDEN)
        self.context = torch.nn.Linear(CONTEXT, _HIDDEN, bias=False)
        self.hidden = torch.nn.Linear(_HIDDEN, 1, bias=False)
        self.direct = torch.nn.Linear(width, 1, bias=False)

    def forward(self, context: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        hidden = torch.relu(self.rows(rows) + self.context(context)[:, None])
        return torch.squeeze(self.hidden(hidden) + 4 * self.direct(rows), 2)


class Network(torch.nn.Module):
    """`examples` is a batch of each context observation. With no graph, the context is a vector."""

    def __init__(
        self, phases: Sequence[str], examples: Sequence[torch.Tensor], columns: int
    ) -> None:
        super().__init__()
        first = examples[0]
        self.trunk: torch.nn.Module
        if len(examples) > 1:
            self.trunk = GatedGraph(first)
        else:
            self.trunk = torch.nn.Sequential(
                LogScale(first), torch.nn.Linear(first.shape[1], CONTEXT), torch.nn.Tanh()
            )
        self.heads = torch.nn.ModuleDict({phase: Head(columns) for phase in phases})

    def forward(self, *observations: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """For one decision, as ONNX Runtime is given it: the scores for each phase."""
        *context, choices = (each[None] for each in observations)
        summary, rows = self.trunk(*context), describe_rows(choices)
        return tuple(head(summary, rows)[0] for head in self.heads.values())
