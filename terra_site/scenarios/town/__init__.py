"""A small town that governs itself, with tools for lawmaking, friendship and crime."""
