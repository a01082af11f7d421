"""Seeded randomness."""

import random


def seeded(seed: int, *labels: object) -> random.Random:
    """A stream of its own for each use, so that one more draw here changes none elsewhere."""
    return random.Random(":".join(map(str, (seed, *labels))))
