"""Daemons on a Ray cluster. docs/farm.md is the manual."""

from optgym.farm.daemons import Farm, start
from optgym.farm.local import local_cluster
from optgym.farm.spread import search

__all__ = ["Farm", "local_cluster", "search", "start"]
