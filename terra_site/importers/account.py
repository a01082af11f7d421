"""Say what an import understood: the lines by kind, the cast, and what it left unused."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from terra_site.bundle import Agent, Bundle, Manifest
from terra_site.importers.outline import clipped
from terra_site.importers.staging import Reading, understanding_of

MOST_GROUPS = 12
MOST_OF_THE_CAST = 16
MOST_WARNINGS = 6
MOST_UNUSED = 8
ROOM_FOR_FINDINGS = 16
WIDTH = 100
_WRAPPER = textwrap.TextWrapper(
    WIDTH,
    initial_indent="  ",
    subsequent_indent="    ",
    break_on_hyphens=False,
    break_long_words=False,
)

Kinds = Mapping[Path, Counter[str]]
"""For each run, how many lines it has of each kind."""


def account_of(kinds: Kinds, readings: Sequence[Reading]) -> Iterator[str]:
    """A paragraph for each group of runs that were read alike."""
    groups = _groups(kinds)
    told = {sentence for each in readings for sentence in each.found()}
    for bundles in islice(groups, MOST_GROUPS):
        yield "\n".join(paragraph(bundles, kinds, told))
    if len(groups) > MOST_GROUPS:
        yield f"And {len(groups) - MOST_GROUPS:,} more collections. Each run's page tells more."
    if found := findings_of(readings):
        yield "\n".join(["The audit found:", *bullets(found, ROOM_FOR_FINDINGS)])


def findings_of(readings: Sequence[Reading]) -> list[str]:
    """Of each check, the findings in the first file that has any."""
    firsts: dict[str, Reading] = {}
    return [
        str(finding)
        for each in readings
        for finding in each.findings
        if firsts.setdefault(finding.check, each) is each
    ]


def _groups(kinds: Kinds) -> list[list[Bundle]]:
    groups = defaultdict(list)
    for bundle in map(Bundle, kinds):
        groups[_how_read(bundle.manifest), bundle.manifest.collection].append(bundle)
    return list(groups.values())


def _how_read(manifest: Manifest) -> str:
    understood = understanding_of(manifest)
    return {
        "guessed": "as a plain log" if understood.trusted_as == "plain" else "by a draft map",
        "known": f"by the known map '{understood.map_name}'",
        "given": "by your map",
        None: f"as the format '{manifest.source.format if manifest.source else 'bundle'}'",
    }[understood.map_origin]


def paragraph(bundles: list[Bundle], kinds: Kinds, told: Container[str] = ()) -> Iterator[str]:
    """`told` are warnings that the reader has been given already."""
    first = bundles[0].manifest
    name = first.collection or first.scenario.capitalize()
    yield f"{' '.join(name.split())}: {first.counted_runs(len(bundles))}, read {_how_read(first)}."
    lines, fields = Counter[str](), Counter[str]()
    for bundle in bundles:
        lines.update(kinds[bundle.path])
        fields.update(understanding_of(bundle.manifest).unused_fields)
    yield from lines_and_cast(bundles, lines)
    unused = (f"{clipped(name, 40)} ({count:,})" for name, count in fields.most_common())
    yield from _entry("Fields left unused", _some(unused, MOST_UNUSED))
    yield from _entry("Rows left unused", _some(_unused_rows(bundles), MOST_UNUSED // 2))
    yield from _warnings(bundles, told)


def lines_and_cast(bundles: list[Bundle], kinds: Counter[str]) -> Iterator[str]:
    cast = [agent for bundle in bundles for agent in bundle.manifest.cast]
    yield from _entry("Lines", _some(f"{count:,} {kind}" for kind, count in kinds.most_common()))
    yield from _entry("Cast", _some(_member(a) for a in cast if not a.narrator))
    yield from _entry("Narrators", _some(agent.name for agent in cast if agent.narrator))


def _warnings(bundles: list[Bundle], told: Container[str]) -> Iterator[str]:
    """Warnings that start alike are told once, with the first run that has one."""
    alike: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for bundle in bundles:
        for warning in understanding_of(bundle.manifest).warnings:
            if warning not in told:
                alike[warning.partition(":")[0]].append((bundle.id, warning))
    for (run, warning), *others in islice(alike.values(), MOST_WARNINGS):
        where = f" ({run}, and {len(others):,} more)" if others else f" ({run})"
        yield from _entry("Warning" + where * (len(bundles) > 1), [warning.removesuffix(".")])
    if len(alike) > MOST_WARNINGS:
        yield f"  And {len(alike) - MOST_WARNINGS:,} more warnings, each on its run's page."


def _unused_rows(bundles: list[Bundle]) -> list[str]:
    counts, firsts = Counter[str](), dict[str, str]()
    for bundle in bundles:
        for rows in understanding_of(bundle.manifest).unused_rows:
            counts[rows.cause] += rows.count
            firsts.setdefault(rows.cause, f"{rows.first} of {bundle.id}")
    return [f"{count:,} since {cause} (first: {firsts[cause]})" for cause, count in counts.items()]


def _member(agent: Agent) -> str:
    known = [agent.model and agent.model_label, agent.lab]
    return f"{agent.name} ({', '.join(filter(None, known))})" if any(known) else agent.name


def _some(names: Iterable[str], most: int = MOST_OF_THE_CAST) -> list[str]:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - most
    return distinct[:most] + [f"and {more:,} more"] * (more > 0)


def _entry(heading: str, items: list[str]) -> list[str]:
    text = " ".join(f"{heading}: {', '.join(items)}.".split()) if items else ""
    return _WRAPPER.wrap(text)


def bullets(sentences: Sequence[str], room: int) -> list[str]:
    """A list of as many of the sentences as fit in so many lines."""
    lines: list[str] = []
    for number, sentence in enumerate(sentences):
        wrapped = _WRAPPER.wrap(f"- {' '.join(sentence.split())}")[:room]
        if len(lines) + len(wrapped) > room:
            return [*lines, f"  And {len(sentences) - number:,} more."]
        lines += wrapped
    return lines


def commented(lines: Iterable[str]) -> str:
    """As comments of YAML, which allows no control character even there."""
    printable = ("".join(c if c.isprintable() else " " for c in line) for line in lines)
    return "".join(f"# {line}\n" for line in printable)


def opening(bundle: Bundle, lines: int) -> Iterator[tuple[str, str | None, str]]:
    """The kind, speaker and text of a run's first lines."""
    names = {agent.id: agent.name for agent in bundle.manifest.cast}
    for event in islice(bundle.events(), lines):
        yield event.kind, event.actor and names.get(event.actor, event.actor), event.text


def first_lines(bundle: Bundle, lines: int) -> Iterator[str]:
    for kind, name, text in opening(bundle, lines):
        line = " ".join(f"[{kind}]{f' {name}' if name else ''}: {text[:400]}".split())
        yield clipped(f"  {line}", WIDTH)
