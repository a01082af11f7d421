"""Everything between a mind's request and a model's reply."""
