"""Policies with a few dozen weights, which evolution strategies can train from whole episodes.

With all weights at 0, each is a plain heuristic. A step of 1 in any weight is a moderate change.
"""

import torch

_LAST_RESORT = 1e9


def _log(values: torch.Tensor, floor: float) -> torch.Tensor:
    return torch.log(values + floor)


class Scorer(torch.nn.Module):
    env: str
    phases: tuple[str, ...]
    options: tuple[tuple[str, str], ...] = ()
    widths: tuple[tuple[str, int], ...]  # Of its inputs.

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weights = torch.nn.Parameter(torch.zeros(size, dtype=torch.float64))


class Allocator(Scorer):
    """Picks by weight, and takes the register that saves most copies, now and for later ranges."""

    env = "llvm-regalloc"
    phases = ("pick", "task", "colour")
    widths = (("Choices", 9), ("ChoiceDetails", 6))

    def __init__(self) -> None:
        super().__init__(12)

    def forward(self, choices: torch.Tensor, details: torch.Tensor) -> tuple[torch.Tensor, ...]:
        kind, position, weight, pinned, size, gain, _, _, _ = choices.unbind(1)
        spill, fixed, other, harm, followers, denied = details.unbind(1)
        cost = spill + 1e-9
        traits = [_log(size, 25), _log(size, 1) / 2, _log(spill, 1e-9) / 2]
        traits += [5 * fixed / cost, 5 * other / cost, (fixed > 0).double()]
        pick = _log(weight, 1e-12) + torch.stack(traits, 1) @ self.weights[:6] / 3 + 1e3 * pinned
        # The indices are those of colouring, splitting and spilling.
        worthwhile = gain - cost * self.weights[6] / 20 - 1e-9 > 0
        task = 2 * (kind == 0) + (kind == 1) * (2 * (worthwhile & (gain > 0)).double() - 1)
        terms = torch.stack([gain - fixed, -0.7 * harm, 0.5 * followers, -0.3 * denied], 1)
        colour = fixed + terms @ torch.exp(self.weights[7:11] / 2)
        colour = colour - 1e-3 * torch.exp(self.weights[11]) * position
        return pick, task, colour - _LAST_RESORT * (1e3 * pinned + weight)


class Evictor(Scorer):
    """Follows LLVM, unless its weights favour other ranges to go without, or another priority."""

    env = "llvm-eviction"
    phases = ("evict", "priority")
    options = (("priority", "true"),)
    widths = (("Range", 7), ("Choices", 10), ("ChoiceDetails", 4))

    def __init__(self) -> None:
        super().__init__(12 + 4 * 7)

    def forward(
        self, subject: torch.Tensor, choices: torch.Tensor, details: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        kind, _, ranges, heaviest, _, size, broken, local, hint, new = choices.unbind(1)
        default, spill, copies, cheap = details.unbind(1)
        count = ranges.clamp(min=1)
        traits = [_log(heaviest, 1e-9), _log(spill, 1e-9), _log(size, 1), _log(ranges, 1), kind]
        traits += [broken, local / count, hint, new, cheap / count, 4 * copies / (spill + 1e-9)]
        evict = torch.stack(traits, 1) @ self.weights[:11] + default * (1 + self.weights[11])
        weight, length, _, is_local, has_hint, _, is_split = subject.unbind(1)
        own = [(_log(weight, 1e-4) + 5) / 3, (_log(length, 1) - 3) / 2, _log(spill[:1], 0.1) / 3]
        seen = torch.cat([*own, is_local, has_hint, is_split, torch.ones_like(weight)])
        others = self.weights[12:].view(4, -1) @ seen / 2
        return evict, torch.cat([1.5 + 0 * weight, others])


SCORERS: dict[str, type[Allocator | Evictor]] = {"regalloc": Allocator, "eviction": Evictor}
