"""Terra's name on PyPI is not ours, so no command may ask PyPI for it."""

import re
import shlex
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).parent.parent


def test_every_command_installs_a_local_folder_or_just_what_an_extra_holds():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    patterns = ("README.md", "docs/**/*.md", "terra_site/**/*.py", "site_templates/**/*.[hy]*ml")
    texts = (path.read_text("utf-8") for each in patterns for path in CHECKOUT.glob(each))
    commands = {found for text in texts for found in re.findall(r'pip install ([^`"\n]+)', text)}
    from_pypi = [names for names in map(shlex.split, commands) if not names[0].startswith(".")]
    assert sorted(from_pypi) == sorted(extras[name] for name in ("cluster", "meaning", "zensical"))
