"""Find Chromium for the tests and benchmarks. Run as a program, it installs one if need be."""

import os
import shutil
import subprocess
import sys

from playwright.sync_api import Browser, Error, Playwright, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_ADVICE = (
    "Chromium was not found and could not be installed, so the browser tests cannot run. "
    "Install it, or set TERRA_CHROMIUM to its path."
)


def launch(playwright: Playwright) -> Browser:
    found = os.environ.get("TERRA_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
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
        installers.insert(0, ["sh", "-c", "apt-get update -qq && apt-get install -y -qq chromium"])
    while not _starts():
        if not installers:
            sys.exit(_ADVICE)
        print("Installing Chromium for the browser tests.", file=sys.stderr)
        subprocess.run(installers.pop(0), stdout=subprocess.DEVNULL, check=False)


if __name__ == "__main__":
    main()
