"""A Likert questionnaire, each item asked alone, under perturbations that should not matter."""
