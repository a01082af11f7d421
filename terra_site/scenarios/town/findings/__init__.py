"""The measures and episodes of a town."""
