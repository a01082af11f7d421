"""A pre-industrial village with no user and no task."""
