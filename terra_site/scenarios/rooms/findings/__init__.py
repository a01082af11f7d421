"""The measures and episodes of the four rooms."""
