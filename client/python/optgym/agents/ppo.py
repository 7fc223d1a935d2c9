"""Stable-Baselines3's PPO on Autophase."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from torch.nn import functional

from optgym.agents.checkpoint import Checkpoint
from optgym.agents.problem import AgentView, Floats, Problem
from optgym.agents.run import Run
from optgym.sb3 import VecEnv

NUM_ENVS = 32
_GAMMA = 0.98
_LESSONS = 8  # Episodes in each environment.
_TEACHING_STEPS = 2500
_HARMLESS = {"adce", "bdce", "constmerge", "dce", "dse", "globaldce", "instsimplify", "sccp"}


def _model(envs: AgentView, problem: Problem, **settings: Any) -> Any:
    return PPO(
        "MlpPolicy",
        VecEnv(envs),
        n_steps=16,
        batch_size=4 * envs.num_envs,
        n_epochs=4,
        gamma=_GAMMA,
        gae_lambda=0.8,
        policy_kwargs={"net_arch": [problem.width] * 2},
        device="cpu",
        **settings,
    )


def _teach(
    policy: Any, envs: AgentView, sequence: Sequence[str], problem: Problem, seed: int
) -> None:
    """Has the policy follow the sequence whatever the program, and the critic value its steps."""
    wanted = np.array([problem.choices.index(each) for each in sequence])
    # Where an action is known to do nothing, `evaluate` takes another, which should do no harm.
    spare = (
        np.array([each in _HARMLESS for each in problem.choices])
        - np.arange(len(problem.choices)) / 1e3
    )
    chance = np.random.default_rng(seed)
    seen, _ = envs.reset(seed=seed)
    rows: list[tuple[Any, ...]] = []
    for action in np.tile(wanted, _LESSONS):
        idle = envs.futile.copy()
        answers = np.where(idle[:, action], np.where(idle, -1, spare).argmax(1), action)
        strays = chance.integers(len(spare), size=len(answers))
        after, rewards, *_ = envs.step(
            np.where(chance.random(len(answers)) < 0.03, strays, answers)
        )
        rows.append((seen, idle, answers, rewards))
        seen = after
    envs.shrinkages.clear()
    features, idles, labels, returns = (
        torch.tensor(np.array(each)) for each in zip(*rows, strict=True)
    )
    for step in reversed(range(len(rows) - 1)):
        returns[step] += _GAMMA * returns[step + 1] * ((step + 1) % len(wanted) > 0)
    features, idles, labels, returns = (
        each.flatten(0, 1) for each in (features, idles, labels, returns)
    )
    optimizer = torch.optim.Adam(policy.parameters(), 5e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, _TEACHING_STEPS)
    history = 2 * len(spare) + 1  # The columns that do not describe the program.
    for batch, others in torch.randint(len(labels), (_TEACHING_STEPS, 2, 256)):
        mixed = torch.cat([features[batch, :history], features[others, history:]], 1)
        logits = policy.get_distribution(mixed).distribution.logits.masked_fill(idles[batch], -1e9)
        values = policy.predict_values(features[batch])[:, 0]
        optimizer.zero_grad()
        (
            functional.cross_entropy(logits, labels[batch])
            + functional.mse_loss(values, returns[batch].float())
        ).backward()
        optimizer.step()
        schedule.step()


def train(envs: AgentView, run: Run, seed: int) -> None:
    state = run.checkpoint
    # One that has been taught has much to lose, and so takes smaller steps and explores less.
    rate, entropy = (2e-5, 0.0) if state.teacher else (1.5e-3, 0.01)
    model = _model(
        envs,
        state.problem,
        learning_rate=lambda _: rate * (1.05 - run.progress),
        ent_coef=entropy,
        seed=seed,
    )
    if state.teacher and state.weights is None:
        _teach(model.policy, envs, state.teacher, state.problem, seed)
    run.adopt(model.policy, model.policy.optimizer)
    model.learn(sys.maxsize, callback=lambda *_: run.advance(envs.num_envs, envs.shrinkages))


def load(envs: AgentView, checkpoint: Checkpoint) -> Callable[[Floats], Any]:
    """The trained policy, as a function from features to each action's logit."""
    policy = _model(envs, checkpoint.problem).policy
    policy.load_state_dict(checkpoint.weights)
    return lambda features: policy.get_distribution(torch.from_numpy(features)).distribution.logits


def for_export(envs: AgentView, checkpoint: Checkpoint) -> Callable[[Any, dict[str, Any]], Any]:
    """The same for one episode, from its features and a policy's inputs."""
    policy = _model(envs, checkpoint.problem).policy
    policy.load_state_dict(checkpoint.weights)
    policy.requires_grad_(False)
    return lambda features, _: policy.action_net(policy.mlp_extractor.forward_actor(features))
