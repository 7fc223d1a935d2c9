"""Agents that learn to order passes: `python -m optgym.agents --help`. See docs/agents.md."""
