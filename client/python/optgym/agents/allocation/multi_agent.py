"""An RLlib environment in which each phase is an agent, and each function an episode."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
import torch
from ray.rllib.env.multi_agent_env import MultiAgentEnv

from optgym import views
from optgym.agents.allocation.network import CONTEXT
from optgym.agents.allocation.problem import (
    IS_PINNED,
    ROWS,
    TARGETS,
    WEIGHT,
    Problem,
    legal,
    padded,
)
from optgym.client import Client
from optgym.session import Session

Transition = tuple[
    dict[str, Any], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Any]
]
_MOST_RANGES = 150  # The heuristic takes larger functions, whose one reward would say too little.


class Functions(MultiAgentEnv):
    """The agents share one reward: the weighted cost saved against the heuristic, as a share of it.

    Its config has `problem`, `programs`, `address`, `seed`, `trunk` and Choices' `columns`.
    """

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        self._problem: Problem = config["problem"]
        self._programs: Sequence[str] = config["programs"]
        self._trunk = config["trunk"]
        self._client = Client.acquire(config["address"])
        self._random = np.random.default_rng(config["seed"])
        self._session: Session | None = None
        self.possible_agents = self.agents = list(self._problem.phases)
        shapes = {"context": (CONTEXT,), "choices": (ROWS, config["columns"]), "mask": (ROWS,)}
        space = gymnasium.spaces.Dict(
            {name: gymnasium.spaces.Box(-np.inf, np.inf, shape) for name, shape in shapes.items()}
        )
        self.observation_spaces = dict.fromkeys(self.agents, space)
        self.action_spaces: dict[str, Any] = dict.fromkeys(
            self.agents, gymnasium.spaces.Discrete(ROWS)
        )

    def reset(
        self, *, seed: int | None = None, options: Any = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        while self._session is None or self._session.last.done:
            self._open()
        self._function = self._session.last.observations["Function"].text
        self._last: dict[str, Any] = {}
        return self._observe(self._session), {}

    def step(self, action_dict: dict[str, int]) -> Transition:
        session = self._session
        assert session is not None
        [row] = action_dict.values()
        timestep = session.step((int(self._indices[min(row, len(self._indices) - 1)]),))
        while self._is_ours(timestep) and len(timestep.decision.legal) == 1:
            timestep = session.step(("default",))
        if self._is_ours(timestep):
            seen = self._observe(session)
            return seen, dict.fromkeys(seen, 0.0), {"__all__": False}, {"__all__": False}, {}
        position = self._names.index(self._function)
        cost = views.plain_values(session.observe(["FunctionCosts"]))["FunctionCosts"][position, 0]
        usual = self._usual[position]
        reward = float(np.clip((usual - cost) / (usual + 1), -1, 1))
        return (
            self._last,
            dict.fromkeys(self._last, reward),
            {"__all__": True},
            {"__all__": False},
            {},
        )

    def close(self) -> None:
        if self._session:
            self._session.close()
        self._client.close()

    def _is_ours(self, timestep: Any) -> bool:
        return not timestep.done and timestep.observations["Function"].text == self._function

    def _open(self) -> None:
        if self._session:
            self._session.close()
        options = {"max_ranges": _MOST_RANGES} if len(self._problem.phases) > 1 else {}
        start = self._problem.start(
            str(self._random.choice(self._programs)),
            str(self._random.choice(list(TARGETS))),
            **options,
        )
        [usual] = self._client.evaluate(
            start.benchmark,
            [[]],
            env=start.env,
            observations=["FunctionNames", "FunctionCosts"],
            options=dict(start.options),
        )
        held = views.plain_values(usual)
        self._names, self._usual = held["FunctionNames"].splitlines(), held["FunctionCosts"][:, 0]
        self._session = Session(self._client, start, [])
        self._session.open()

    @torch.no_grad()
    def _observe(self, session: Session) -> dict[str, Any]:
        decision = session.last.decision
        *context, choices = self._problem.read(session.last)
        rows = np.arange(min(len(choices), ROWS))
        if decision.phase == "pick":  # The most urgent.
            rows = np.sort(np.lexsort((-choices[:, WEIGHT], -choices[:, IS_PINNED]))[:ROWS])
        self._indices = legal(decision)[rows]
        summary = self._trunk(*(torch.from_numpy(each)[None] for each in context))[0].numpy()
        shown, mask = padded(choices[rows])
        self._last[decision.phase] = {"context": summary, "choices": shown, "mask": mask}
        return {decision.phase: self._last[decision.phase]}
