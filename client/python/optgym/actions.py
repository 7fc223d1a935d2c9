"""The ways to give an action."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import SupportsIndex

from optgym.errors import OptgymError
from optgym.v1 import gym_pb2 as pb


@dataclass(frozen=True)
class Pipeline:
    """Text as for `opt -passes=`, applied as one action."""

    text: str


@dataclass(frozen=True)
class Policy:
    """A shipped model, or one from `Client.add_model`. It takes all the remaining decisions."""

    model: str


@dataclass(frozen=True)
class WithParameters:
    """An action's index or name, and values for some of the parameters that Describe lists."""

    action: int | str
    parameters: Mapping[str, int | str]


@dataclass(frozen=True)
class Scoped:
    """An action on only some functions, or with some of the compiler's settings, or both.

    Without `action`, it only sets the settings, which then hold from now on.
    """

    action: int | str | Pipeline | None = None
    functions: Sequence[str] | None = None
    settings: Mapping[str, bool | int | str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if isinstance(self.functions, str):
            raise TypeError(f'give a list of functions, as in ["{self.functions}"]')
        if self.functions is not None and len(self.functions) == 0:
            raise ValueError("name at least one function, or give None for all")
        texts = {name: str(value).lower() for name, value in self.settings.items()}
        object.__setattr__(
            self, "functions", None if self.functions is None else tuple(self.functions)
        )
        object.__setattr__(self, "settings", texts)


Action = int | str | Pipeline | Policy | WithParameters | Scoped
ActionLike = SupportsIndex | str | Pipeline | Policy | WithParameters | Scoped


def plain(action: ActionLike) -> Action:
    """Makes an int of NumPy's and PyTorch's integers."""
    if isinstance(action, str | Pipeline | Policy | WithParameters | Scoped):
        return action
    try:
        return operator.index(action)
    except TypeError:
        raise OptgymError(
            "UNKNOWN_ACTION",
            f"{action!r} is no action; give an integer, a name, an optgym.Pipeline, an "
            "optgym.Policy, an optgym.WithParameters or an optgym.Scoped",
        ) from None


def several(actions: Iterable[ActionLike]) -> Iterable[ActionLike]:
    if isinstance(actions, str):
        raise TypeError(f'give a list of actions, as in ["{actions}"]')
    return actions


def out_of_range(index: int, count: int) -> OptgymError:
    return OptgymError("BAD_INDEX", f"there is no action {index}; give one from 0 to {count - 1}")


def to_message(action: Action) -> pb.Action:
    if isinstance(action, Scoped):
        message = pb.Action() if action.action is None else to_message(plain(action.action))
        message.functions.extend(action.functions or ())
        message.settings.update({name: str(value) for name, value in action.settings.items()})
        return message
    if isinstance(action, WithParameters):
        message = to_message(plain(action.action))
        message.parameters.update({name: str(value) for name, value in action.parameters.items()})
        return message
    if isinstance(action, Pipeline):
        return pb.Action(pipeline=action.text)
    if isinstance(action, Policy):
        return pb.Action(policy=action.model)
    return pb.Action(name=action) if isinstance(action, str) else pb.Action(index=action)


def from_message(message: pb.Action) -> Action:
    if message.functions or message.settings:
        kind = message.WhichOneof("kind")
        inner = kind and getattr(message, kind)
        inner = Pipeline(message.pipeline) if kind == "pipeline" else inner
        return Scoped(inner, message.functions or None, message.settings)
    if message.HasField("pipeline"):
        return Pipeline(message.pipeline)
    if message.HasField("policy"):
        return Policy(message.policy)
    action = message.index if message.HasField("index") else message.name
    return WithParameters(action, dict(message.parameters)) if message.parameters else action
