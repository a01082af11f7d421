"""A world that its owner declares in one YAML file."""
