"""A hallway and four rooms of letters: which door does a model choose, and at what price?"""
