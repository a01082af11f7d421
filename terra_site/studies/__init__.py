"""Studies: many runs from one file, so that a difference can be told from chance."""
