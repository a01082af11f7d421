"""The optional judge: a model or a person labels runs by a rubric. Labels lie beside bundles."""
