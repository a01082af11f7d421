"""A judge's tape: a bundle of calls with no events, beside the run that was judged."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from terra_site.analysis.labels import run_identity
from terra_site.analysis.run import Run
from terra_site.bundle import Manifest
from terra_site.bundle.beside import make_room
from terra_site.bundle.writer import BundleWriter, new_bundle
from terra_site.gateway.access import tape_of_its_own
from terra_site.gateway.groups import Group
from terra_site.gateway.pacing.pool import Pool
from terra_site.gateway.scripted import ScriptedModels
from terra_site.gateway.tape import Tape
from terra_site.version import __version__

JUDGES_MORE_ROOM = (4,)
"""A reply that is cut off is asked for once more, with this multiple of its token cap."""


@contextmanager
def judge_tape(run: Run, path: Path, title: str, group: Group, pool: Pool) -> Iterator[Tape]:
    """The run's tape at `path`, made if there is none. It is sealed however the block ends."""
    make_room(run.bundle, run.events)
    of_run = run_identity(run)
    if not path.exists():
        manifest = Manifest(terra_version=__version__, title=title, scenario="judge", of_run=of_run)
        with new_bundle(path, manifest, {"unwrap_replies": True}):
            pass
    with BundleWriter(path) as writer:
        writer.update_manifest(of_run=of_run)
        with tape_of_its_own(writer, [group], pool, ScriptedModels({}, 0)) as tape:
            yield tape
