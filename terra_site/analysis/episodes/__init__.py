"""One module per family of episodes."""
