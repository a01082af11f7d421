"""Helpers for working on Terra. None is part of the package."""
