"""Agents for register allocation and eviction. docs/regalloc.md is the manual."""
