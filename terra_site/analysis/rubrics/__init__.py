"""Rubrics: a question put to many lines, whose labels make a measure, or else are notes on a run.

Invariants:

- A label belongs to one version of its rubric. Versions are never counted together.
- A unit with no label, or with a failed one, is in no numerator and no denominator.
- Notes are never counted: they reach no standing, and so no chart, study, search or SQL view.
- A file of labels holds its rubric, so it can be read in an archive that lacks the rubric's file.
"""
