"""Run a program that is killed, with no chance to clear up, at a chosen change to the disk."""

import subprocess
import sys
from itertools import count

_KILLER = """
import os, signal, sys
left = [int(sys.argv[1])]
def count_down(event, arguments):
    if event in {events!r} and {near!r} in str(arguments[:2]):
        left[0] -= 1
        left[0] or os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count_down)
"""
RENAMES = ("os.rename", "terra.exchange")


def kills(program, events=RENAMES, near="", before=lambda: None):
    """Yields after a kill at the first of these audit events, at the second, and so on."""
    script = _KILLER.format(events=events, near=near) + program
    for nth in count(1):
        before()
        done = subprocess.run([sys.executable, "-c", script, str(nth)], capture_output=True)
        if done.returncode != -9:
            assert (done.returncode, nth > 1) == (0, True), done.stderr.decode()
            return
        yield nth
