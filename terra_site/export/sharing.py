"""Runs as they go into a pack or an export. What `publish.yml` withholds goes only if asked for."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from terra_site.bundle import Bundle
from terra_site.errors import BadInput
from terra_site.site.project.publishing import read_publishing
from terra_site.site.withholding.published import shared_bundles
