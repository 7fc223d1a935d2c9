"""Counts and frequencies as a network can take them."""

import torch


class LogScale(torch.nn.Module):
    """Takes signed logarithms, and standardises each column as the examples had it."""

    def __init__(self, examples: torch.Tensor) -> None:
        super().__init__()
        logs = self._log(examples)
        spread = logs.std(0).nan_to_num()
        self.mean = torch.nn.Buffer(logs.mean(0))
        # A column that never varied in training has taught the network nothing.
        self.scale = torch.nn.Buffer(torch.where(spread > 1e-6, 1 / spread.clamp(min=0.2), 0))

    @staticmethod
    def _log(values: torch.Tensor) -> torch.Tensor:
        return values.sign() * torch.log(1 + values.abs())

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return (self._log(values) - self.mean) * self.scale
