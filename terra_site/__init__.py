"""Terra runs language models in small worlds and publishes what happened."""

from importlib import import_module
from typing import Any

from terra_site.version import __version__

# Loaded on first use, so that importing Terra loads neither LiteLLM nor Plotly.
_HOMES = {
    "Archive": "terra_site.archive",
    "BadInput": "terra_site.errors",
    "Paused": "terra_site.errors",
    "TerraError": "terra_site.errors",
    "Unsure": "terra_site.importers.intake",
    "build": "terra_site.site.build",
    "export_runs": "terra_site.export.files",
    "import_paths": "terra_site.importers.intake",
    "run_study": "terra_site.studies.execution",
    "run": "terra_site.runner.start",
}

__all__ = ["__version__"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*__all__, *(name for name in globals() if name.startswith("__"))})
