"""Trains the policy `size`: settings for a file, an inliner, and choices for each function."""
