"""All that computes a figure or a finding from a run. It reads bundles and calls no model."""
