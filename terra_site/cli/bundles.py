"""Commands that check bundles and hand them on."""

from pathlib import Path

import click

from terra_site.cli.options import as_recorded_option, published_option, runs_option
from terra_site.cli.output import show, tell
from terra_site.errors import TerraError


@click.command()
@click.argument("run_name", metavar="[RUN]", required=False)
@runs_option
def verify(run_name: str | None, runs: Path) -> None:
    """Check every byte of a run, or of all runs, against the checksums."""
    from terra_site.bundle.verify import faults_of, folders_to_verify

    folders, failed = folders_to_verify(run_name, runs), 0
    for folder in folders:
        faults = faults_of(folder)
        failed += bool(faults)
        show("\n".join(faults) or f"{folder}: intact.")
    if failed:
        raise TerraError(f"Not intact: {failed} of {len(folders)}.")
    if not folders:
        tell(f"There are no runs in {runs}.")


@click.command()
@click.argument("run_name", metavar="RUN|STUDY")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A new file. By default, ID.terra.zip in the current folder.",
)
@published_option
@as_recorded_option
@runs_option
def pack(run_name: str, out: Path | None, published: bool, as_recorded: bool, runs: Path) -> None:
    """Write a run or a study, with its labels, as one file for `terra import`. Prints its path."""
    from terra_site.bundle import pack
    from terra_site.bundle.store import run_or_study
    from terra_site.export.sharing import as_shared

    id, bundles = run_or_study(run_name, runs)
    target = out or Path(id + pack.SUFFIX)
    with as_shared(bundles, target, published, as_recorded, tell) as shared:
        is_earlier = out is None and any(pack.holds_run(target, b) for b in (*bundles, *shared))
        show(str(pack.pack_all(shared, target, overwrite=is_earlier)))


COMMANDS = [verify, pack]
