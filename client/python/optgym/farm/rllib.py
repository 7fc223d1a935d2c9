"""RLlib's PPO on the farm: each env runner drives a vector environment on its node's daemon."""

from typing import Any, Unpack

from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.connectors.env_to_module import FlattenObservations
from ray.tune.registry import register_env

import optgym
from optgym.task import Settings


def _create(config: dict[str, Any]) -> optgym.VectorEnv:
    return optgym.make_vec(**config)


def ppo_config(
    runners: int, envs_per_runner: int = 16, id: str = "llvm-v0", **settings: Unpack[Settings]
) -> Any:
    """A PPOConfig to adjust further. The settings are those of `optgym.make`."""
    register_env("optgym", _create)
    # RLlib's default network does not scale its observations, and learns best from small ones.
    passes = id.removesuffix("-v0") in ("llvm", "llvm-passes")
    env_config = {
        "id": id,
        **({"observation_space": "AutophaseNorm"} if passes else {}),
        **settings,
    }
    return (
        PPOConfig()
        .environment("optgym", env_config=env_config)
        .env_runners(
            num_env_runners=runners,
            num_envs_per_env_runner=envs_per_runner,
            env_to_module_connector=lambda *_: FlattenObservations(),  # To one row of floats.
            gym_env_vectorize_mode="vector_entry_point",
            sample_timeout_s=600,  # A runner's first reset may have to compile large programs.
        )
        # Training goes on with the runners that are left, and waits little for those that are not.
        .fault_tolerance(restart_failed_env_runners=True, env_runner_health_probe_timeout_s=1)
        .training(train_batch_size_per_learner=1024, num_epochs=4, lr=5e-4, lambda_=0.8)
    )
