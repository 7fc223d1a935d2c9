"""Inlining policies, IR2Perf and loop tuning. docs/inlining.md is the manual."""
