"""From a config to a finished bundle: start, resume, replay and fork."""
