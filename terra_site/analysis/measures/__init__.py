"""One module per family of measures."""
