"""Keep compiled templates in the user's cache folder, since compiling is much of a small build."""

from contextlib import suppress
from pathlib import Path

import jinja2
import platformdirs
from jinja2.bccache import Bucket

from terra_site.version import __version__


class CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """A template is compiled again when it changes, or when the way to compile it does."""

    def __init__(self) -> None:
        super().__init__(str(platformdirs.user_cache_path("terra") / "templates"))

    def get_bucket(
        self, environment: jinja2.Environment, name: str, filename: str | None, source: str
    ) -> Bucket:
        escapes = environment.autoescape
        settings = (
            (__version__, jinja2.__version__, sorted(environment.extensions)),
            (environment.trim_blocks, environment.lstrip_blocks),
            escapes(name) if callable(escapes) else escapes,
            [(key, getattr(f, "jinja_pass_arg", None)) for key, f in environment.filters.items()],
        )
        return super().get_bucket(environment, name, filename, f"{settings}{source}")

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # A full or read-only disk costs only time.
            Path(self.directory).mkdir(parents=True, exist_ok=True, mode=0o700)
            super().dump_bytecode(bucket)
