"""`terra search`."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from terra_site.cli.options import runs_option
from terra_site.cli.output import show, tell

if TYPE_CHECKING:
    from terra_site.search.lines import SearchLine
    from terra_site.search.results import Hit, Results


# A query may begin with a minus, and `-hunger` must not be read as `-h`.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=0), default=20, metavar="N", help="Hits to show.")
@click.option(
    "--context",
    type=click.IntRange(0, 1000),
    metavar="N",
    help="Lines to show before and after each hit.  [default: 0; with --meaning, 2]",
)
@click.option(
    "--order",
    type=click.Choice(["relevance", "time"]),
    default="relevance",
    help="Best first, or oldest first.",
)
@click.option("--same-scene", is_flag=True, help="The words may be spread over one conversation.")
@click.option("--meaning", is_flag=True, help="Find scenes by meaning. Needs the extra `meaning`.")
@click.option("--json", "as_json", is_flag=True, help='Print {"total": N, "hits": [...]}.')
@runs_option
@click.pass_context
def search(
    command: click.Context,
    words: tuple[str, ...],
    limit: int,
    context: int | None,
    order: Literal["relevance", "time"],
    same_scene: bool,
    meaning: bool,
    as_json: bool,
    runs: Path,
) -> None:
    """Find lines in all runs.

    Every word must match, in any of its forms. Also: "exact phrase", prefix*, -not, this OR that,
    and the filters run:, agent:, lab:, model:, tier:, place:, day:, kind:, label: and player:.
    """
    import json

    import msgspec

    from terra_site.archive import Archive

    if words == ("-h",):
        return show(command.get_help())
    if mistyped := [word for word in words if word.startswith("--")]:
        raise click.NoSuchOption(mistyped[0], ctx=command)
    options: dict[str, object] = {} if meaning else {"order": order, "same_scene": same_scene}
    options |= {} if context is None else {"context": context}
    results = Archive(runs).search(" ".join(words), meaning=meaning, limit=limit, **options)
    if as_json:
        return show(json.dumps(msgspec.to_builtins(results), indent=2))
    for hit in results.hits:
        show(_described(hit))
    return tell(_summary(results))


def _described(hit: "Hit") -> str:
    player = hit.model and f"{hit.model}{f' ({hit.player})' if hit.player else ''}"
    heading = " · ".join(
        filter(None, (f"{hit.run} {hit.seq}", hit.time, hit.place, player or hit.player))
    )
    before, after = ([_spoken(line, " ") for line in lines] for lines in (hit.before, hit.after))
    return "\n".join([heading, *before, _spoken(hit, ">"), *after, f"  {hit.url}", ""])


def _spoken(line: "SearchLine", mark: str) -> str:
    """Further lines of the text are indented, so that none can pass for another speaker's."""
    text = line.text.replace("\n", "\n      ")
    return f"{mark} {line.name or 'The world'} ({line.kind}): {text}"


def _summary(results: "Results") -> str:
    count = f"{results.total:,} {'hit' if results.total == 1 else 'hits'}"
    shown = f"; {len(results.hits):,} shown" if len(results.hits) < results.total else ""
    advice = f" Did you mean: {results.suggestion}" if results.suggestion else ""
    return f"{count}{shown}.{advice}"


COMMANDS = [search]
