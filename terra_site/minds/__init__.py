"""Minds turn a turn into prompts, and replies into a decision."""
