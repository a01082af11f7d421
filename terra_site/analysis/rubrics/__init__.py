"""Rubrics: a question put to many lines, whose labels make a measure.

Invariants:

- A label belongs to one version of its rubric. Versions are never counted together.
- A unit with no label, or with a failed one, is in no numerator and no denominator.
- A file of labels holds its rubric, so it can be read in an archive that lacks the rubric's file.
"""
