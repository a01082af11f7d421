"""Open a gateway that records into a bundle, under a pool's budget and limits."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from terra_site.bundle import CallKey, Status
from terra_site.bundle.writer import BundleWriter
from terra_site.gateway.groups import Group
from terra_site.gateway.pacing.budget import Ledger
from terra_site.gateway.pacing.patience import PatientModels
from terra_site.gateway.pacing.pool import Pool
from terra_site.gateway.person import PersonAtTerminal
from terra_site.gateway.requests import Models, Reply, Request
from terra_site.gateway.scripted import ScriptedModels
from terra_site.gateway.tape import Tape


@contextmanager
def open_gateway(
    writer: BundleWriter,
    groups: Sequence[Group],
    pool: Pool,
    scripted: ScriptedModels,
    skip_outages: bool = False,
) -> Iterator[Tape]:
    """Open a tape that records. Raises `Unusable` if a group lacks a key or a price."""
    halt = pool.halt.branch()
    with closing(Ledger(writer)) as ledger:
        real = [group for group in groups if group.served]
        live = PatientModels(real, pool, ledger, halt, skip_outages)
        yield Tape(writer, _ByKindOfPlayer(scripted, live, PersonAtTerminal(halt)), halt)


@contextmanager
def tape_of_its_own(
    writer: BundleWriter, groups: Sequence[Group], pool: Pool, scripted: ScriptedModels
) -> Iterator[Tape]:
    """Open a gateway for calls that are no part of a run. The bundle is sealed at the end."""
    writer.update_manifest(status=Status.RUNNING)
    status = Status.PAUSED
    try:
        with open_gateway(writer, groups, pool, scripted) as tape:
            yield tape
        status = Status.COMPLETE
    finally:
        writer.update_manifest(status=status)


@dataclass(frozen=True)
class _ByKindOfPlayer:
    scripted: Models
    live: Models
    person: Models

    async def answer(self, key: CallKey, group: Group, request: Request) -> Reply:
        players = self.live if group.served else self.scripted if group.scripted else self.person
        return await players.answer(key, group, request)
