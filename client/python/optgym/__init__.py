"""LLVM's decisions as Gymnasium environments. docs/python.md is the manual."""

from optgym.actions import Pipeline, Policy
from optgym.client import Client
from optgym.daemon import Daemon
from optgym.env import Env
from optgym.episode import Episode
from optgym.errors import DaemonLostError, OptgymError
from optgym.graph import Graph
from optgym.program import Program
from optgym.registry import make, make_vec, register, register_builtin
from optgym.vector import VectorEnv

__all__ = [
    "Client",
    "Daemon",
    "DaemonLostError",
    "Env",
    "Episode",
    "Graph",
    "OptgymError",
    "Pipeline",
    "Policy",
    "Program",
    "VectorEnv",
    "make",
    "make_vec",
    "register",
]

register_builtin()
