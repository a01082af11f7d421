"""The `terra` command. Every command of this package parses, calls one function and prints.

Commands import their work inside the function, so that `terra --help` stays quick.
"""

import atexit
import gc
import os
import pkgutil
import sys
from importlib import import_module
from typing import Any

import click

from terra_site.cli.output import tell
from terra_site.errors import TerraError, explained
from terra_site.version import __version__


class _Terra(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as a process of its own. These settings save a fifth of a short command's CPU."""
        # NumPy's idle threads would otherwise spin for a tenth of a second after it loads.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
        # Loaded modules hold no garbage, so they need not be searched often, nor at exit.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        return super().__call__(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        from terra_site.registry import using_project

        try:
            with using_project():
                return super().invoke(ctx)
        except TerraError as error:
            tell(str(error))
            ctx.exit(error.exit_code)
        except BrokenPipeError:
            # The reader, such as `head`, has all it wants. Python must not flush at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except OSError as error:
            tell(explained(error))
            ctx.exit(TerraError.exit_code)


def _commands() -> list[click.Command]:
    modules = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    return [each for m in modules for each in vars(m).values() if isinstance(each, click.Command)]


@click.group(
    "terra",
    cls=_Terra,
    commands=_commands(),
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="terra")
def main() -> None:
    """Run language models in small worlds, and publish what happened.

    Start with `terra demo`. Exit codes: 0 done, 1 failed, 2 bad input, 3 paused and resumable.
    """
