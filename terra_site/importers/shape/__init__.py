"""Import any log by its shape.

A map (`logmap`) says where a log's rows are and which field is what. It is given by the user, known
(`known`) or guessed (`guess`). Each row (`walking`) becomes turns (`turns`) by the map's rules
(`rules`), and the turns of each run (`sorting`, `runs`) become a bundle (`writing`). What was not
used is counted (`leftovers`) and reported.
"""
