"""Tell the owner of a pause, through a command of their own.

Only the environment can name the command, so no bundle or config can make Terra run one.
"""

import json
import os
import shlex
import subprocess
from collections.abc import Iterable
from logging import getLogger
from pathlib import Path

from terra_site.errors import Paused

VARIABLE = "TERRA_ON_PAUSE"
MOST_SECONDS = 60


def announce(pause: Paused, id: str, bundles: Iterable[Path]) -> None:
    """The facts go to the command's standard input as JSON. Its failure never hides the pause."""
    facts = {"id": id, "paths": [str(path.resolve()) for path in bundles], "message": str(pause)}
    try:
        if command := shlex.split(os.environ.get(VARIABLE, "")):
            subprocess.run(
                command,
                input=f"{json.dumps(facts)}\n".encode(),
                stdout=subprocess.DEVNULL,
                timeout=MOST_SECONDS,
                check=True,
            )
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        getLogger(__name__).warning("The command in %s failed: %s", VARIABLE, error)
