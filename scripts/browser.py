"""Find Chromium for the tests and benchmarks. Run as a program, it installs one if need be."""

import os
import shutil
import subprocess
import sys

from playwright.sync_api import Browser, Error, Playwright, sync_playwright

_SHELL = "chromium-headless-shell"
_NAMES = ("chromium", "chromium-browser", "google-chrome")
_ADVICE = (
    "Chromium was not found and could not be installed, so the browser tests cannot run. "
    "Install it, or set TERRA_CHROMIUM to its path."
)


def launch(playwright: Playwright, whole: bool = False) -> Browser:
    """Chromium without its windows opens pages twice as fast. Benchmarks want it `whole`."""
    names = _NAMES if whole else (_SHELL, *_NAMES)
    found = os.environ.get("TERRA_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(executable_path=found)


def _starts() -> bool:
    with sync_playwright() as playwright:
        try:
            launch(playwright).close()
        except Error:
            return False
    return True


def main() -> None:
    installers = [[sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]]
    if shutil.which("apt-get") and os.geteuid() == 0:
        install = "apt-get install -y -qq --no-install-recommends"
        command = f"apt-get update -qq && ({install} {_SHELL} || {install} chromium)"
        installers.insert(0, ["sh", "-c", command])
    while not _starts():
        if not installers:
            sys.exit(_ADVICE)
        print("Installing Chromium for the browser tests.", file=sys.stderr)
        subprocess.run(installers.pop(0), stdout=subprocess.DEVNULL, check=False)


if __name__ == "__main__":
    main()
