"""Bundles, turned into a website. Building imports no scenario and calls no model."""
