"""Improves the cloned policies with RLlib's PPO. The graph network stays as cloning left it."""

import copy
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.multi_rl_module import MultiRLModuleSpec
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule

from optgym.agents.allocation.multi_agent import Functions
from optgym.agents.allocation.network import CONTEXT, MASKED, Network, describe_rows
from optgym.agents.allocation.problem import Problem
from optgym.client import Client


class PhasePolicy(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        self.head = copy.deepcopy(self.model_config["head"])
        self.critic = torch.nn.Linear(CONTEXT, 1)
        torch.nn.init.zeros_(self.critic.weight)

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, torch.Tensor]:
        seen = batch[Columns.OBS]
        scores = self.head(seen["context"], describe_rows(seen["choices"]))
        return {Columns.ACTION_DIST_INPUTS: scores.masked_fill(seen["mask"] == 0, MASKED)}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        return torch.squeeze(self.critic(batch[Columns.OBS]["context"]), 1)


def improve(
    client: Client,
    problem: Problem,
    network: Network,
    programs: Sequence[str],
    columns: int,
    seconds: float,
    batch: int,
    seed: int,
    after_round: Callable[[int], None],
) -> None:
    """Updates `network` after each round, and calls `after_round` with the steps so far."""
    settings = {
        "problem": problem,
        "programs": programs,
        "address": client,
        "seed": seed,
        "trunk": network.trunk,
        "columns": columns,
    }
    modules = {
        phase: RLModuleSpec(PhasePolicy, model_config={"head": head})
        for phase, head in network.heads.items()
    }
    algorithm = (
        PPOConfig()
        .environment(Functions, env_config=settings, disable_env_checking=True)
        .env_runners(num_env_runners=0, batch_mode="complete_episodes")
        .multi_agent(policies=set(modules), policy_mapping_fn=lambda agent, *_, **__: agent)
        .rl_module(rl_module_spec=MultiRLModuleSpec(rl_module_specs=modules))
        .training(
            train_batch_size_per_learner=batch,
            minibatch_size=512,
            num_epochs=3,
            lr=1e-3,
            gamma=1,
            lambda_=1,
            use_kl_loss=False,
            grad_clip=1,
        )
        .debugging(seed=seed, log_level="ERROR")
        .build_algo()
    )
    try:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            steps = algorithm.train()["num_env_steps_sampled_lifetime"]
            for phase, head in network.heads.items():
                head.load_state_dict(algorithm.get_module(phase).head.state_dict())
            after_round(int(steps))
    finally:
        algorithm.stop()
