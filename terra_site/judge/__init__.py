"""The optional judge: a model that labels a run. Its labels and its tape lie beside the bundle."""
