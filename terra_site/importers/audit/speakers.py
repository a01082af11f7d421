"""Whether the speakers are speakers, and whether each has its own lines."""

import re
from collections import Counter, defaultdict
from functools import lru_cache

from terra_site.bundle import Kind
from terra_site.importers.audit.evidence import Evidence, Faults
from terra_site.importers.audit.kept import Line
from terra_site.importers.audit.raw import Record
from terra_site.importers.audit.text import is_prose, quoted, spelt_out

_STAGE = r"round|turn|phase|day|night|step|stage|chapter|scene|rebuttal|runde|ronda|раунд"
_NO_NAMES = {
    "a heading": rf".*\b(?:{_STAGE})[ _]?\d+\b.*|.*第.{{1,3}}[轮輪回天夜章].*|(?:\S+ ){{8,}}.*"
    r"|.*\b(?:channel|phase|results?|summary|opening|closing|reasoning|thoughts)",
    "a status": r"(?:in)?active|done|ok|success|failed|error|pending|running|completed|true|false"
    r"|null|info|debug|warn(?:ing)?",
    "a field's name": r"text|content|message|input|output|response|completion|prompt|timestamp"
    r"|status|type|role|reason|thought|thinking|action|winner|[a-z]+_[a-z]+(?:\.[a-z_]+)+",
    "a tool's call or result": r"(?:function|tool)[ _]?(?:calls?|use|results?|response|output)"
    r"|observation",
}
_NO_NAME_PATTERNS = {what: re.compile(pattern, re.I) for what, pattern in _NO_NAMES.items()}
_OF_A_CALL = {"arguments", "args", "call id", "tool call id"}
_OF_A_SPAN = {"span id", "parent span id", "parent observation id", "operation name"}
_SPEAKER_FIELD = re.compile(r"(?:speaker|author|sender|actor|agent|player)(?: name| id)?")
_MODEL = re.compile(r"(?:model|llm)(?: name| id)?")
_DELEGATED = re.compile(r"side ?chain|sub ?agent|parent tool use")
# A line of plain text that opens a turn: a heading, `[Ada]` or `Ada:`.
_LABEL = re.compile(r"^\W{0,4}?(?:#+ (.+)|\[([^\]\n]{1,60})\]|([^\s:][^:\n]{0,40})[:\uff1a])", re.M)
_STAMPED = re.compile(r"\n\W?(?:\d{2,4}[-/.]\d\d[-/.]\d{2,4}[ T])?\d\d:\d\d:\d\d")


def false_speakers(evidence: Evidence) -> Faults:
    sorts = _sorts_by_the_file(evidence) if evidence.kept.is_by_a_map else {}
    by_sort: dict[str, list[str]] = defaultdict(list)
    for name in evidence.kept.agents:
        by_name = (what for what, known in _NO_NAME_PATTERNS.items() if known.fullmatch(name[:200]))
        if what := sorts.get(name) or next(by_name, None):
            by_sort[what].append(name)
    for what, names in by_sort.items():
        others = f" (as are {len(names) - 1:,} more)" if len(names) > 2 else ""
        yield (
            f"The speaker {quoted(names[0])} is {what}{others}: take the speaker from elsewhere.",
            evidence.place_of_text(names[0]),
            "",
        )


def _sorts_by_the_file(evidence: Evidence) -> dict[str, str]:
    """For each agent whose name stands only where no speaker's would, what it is there."""
    sorts: dict[str, set[str]] = defaultdict(set)
    for record in evidence.raw.records:
        for key, name in evidence.agents_in(record).items():
            sorts[name].add(_sort_of(spelt_out(key), record))
    return {name: min(found) for name, found in sorts.items()}


def _sort_of(key: str, record: Record) -> str:
    if key in ("status", "state", "level", "phase"):
        return "a status"
    if key not in ("name", "operation name", "tool", "tool name", "function name"):
        return ""
    keys = set(map(spelt_out, record.fields))
    is_span = keys & _OF_A_SPAN or "gen_ai." in str(record.fields.get("attributes"))[:2000]
    if is_span:
        return "" if record.type().lower() == "agent" else "a span's name"
    return "a tool" if keys & _OF_A_CALL or key.startswith(("tool", "function")) else ""


def wrong_speakers(evidence: Evidence) -> Faults:
    # A text that is kept twice cannot be traced, since one of its rows may be past the limit.
    times = Counter(line.event.text.strip() for line in evidence.kept.lines)
    traced = [
        (line, sources[0].record)
        for line in (*evidence.speech, *evidence.thoughts)
        if len(sources := evidence.sources(line)) == 1 and times[line.event.text.strip()] == 1
    ]
    for line, record in traced:
        named = evidence.agents_in(record)
        owners = [name for key, name in named.items() if _SPEAKER_FIELD.fullmatch(spelt_out(key))]
        if owners and line.name not in named.values():
            yield evidence.fault(
                f"A line is given to {quoted(line.name)}, but its row names "
                f"{quoted(owners[0])}: take the speaker from that row.",
                line,
            )
            break
    yield from _under_another_model(evidence, traced)
    yield from _two_as_one(evidence, traced)
    yield from _thoughts_of_another(evidence)
    if evidence.raw.is_plain_text:
        yield from _turns_within_turns(evidence)


def _under_another_model(evidence: Evidence, traced: list[tuple[Line, Record]]) -> Faults:
    for line, record in traced:
        model = line.agent and line.agent.player_at(line.event.step).model
        if not model or evidence.kept.is_recast:
            continue
        logged = [name for key, name in record.labels().items() if _MODEL.fullmatch(spelt_out(key))]
        own = _letters(model.rpartition("/")[2])
        if any(logged) and not any(own in each or each in own for each in map(_letters, logged)):
            yield evidence.fault(
                f"A line is put down to {quoted(model)}, but its row names {quoted(logged[0])}: "
                "take the model from that row.",
                line,
            )
            return


def _letters(model: str) -> str:
    return "".join(filter(str.isalnum, model.lower()))


def _two_as_one(evidence: Evidence, traced: list[tuple[Line, Record]]) -> Faults:
    """A user and its assistant, or an agent and one that it delegates to."""
    parts: dict[tuple[int, str], dict[str, Line]] = defaultdict(dict)
    is_alone = len({line.name for line in evidence.speech}) == 1
    for line, record in traced:
        is_delegated = any(
            each.fields[key] for each in record.lineage() for key in _delegating(tuple(each.fields))
        )
        is_users = is_alone and record.fields.get("role") == "user"
        part = "a delegated agent's" if is_delegated else "the user's" if is_users else ""
        parts[line.run, line.name].setdefault(part, line)
    for own in parts.values():
        if own.pop("", None) and own:
            whose, line = own.popitem()
            yield evidence.fault(
                f"A line that is {whose} is given to {quoted(line.name)}: "
                "give it a speaker of its own.",
                line,
            )
            return


@lru_cache(256)
def _delegating(keys: tuple[str, ...]) -> list[str]:
    return [key for key in keys if _DELEGATED.search(spelt_out(key))]


def _thoughts_of_another(evidence: Evidence) -> Faults:
    """A row may name two agents and hold a thought of each. Each then thinks about the other."""
    thoughts: Counter[str] = Counter()
    about_self: dict[str, list[Line]] = defaultdict(list)
    for line in evidence.thoughts:
        for value in evidence.sources(line)[:1]:
            if others := set(evidence.agents_in(value.record).values()) - {line.name}:
                thoughts[value.path] += 1
                if value.text.count(line.name) > max(map(value.text.count, others)):
                    about_self[value.path].append(line)
    shares = {path: len(about_self[path]) / count for path, count in thoughts.items()}
    for path, share in shares.items():
        if len(about_self[path]) > 1 and share > 0.7 and share - min(shares.values()) > 0.4:
            line = about_self[path][0]
            yield evidence.fault(
                f"Thoughts in {quoted(path, 80)} are about the agent that they are given to, such "
                f"as {quoted(line.name)}: give them to the other agent that the row names.",
                line,
            )


def _turns_within_turns(evidence: Evidence) -> Faults:
    holding = [
        (line, label)
        for line in evidence.speech
        for label in _labels(line.event.text)
        if label in evidence.kept.agents and label != line.name
    ]
    if len(holding) > max(1, len(evidence.speech) // 4):
        line, label = holding[0]
        yield evidence.fault(
            f"A line of {quoted(line.name)} holds a turn of {quoted(label)}, as do others: "
            "widen the pattern that starts a turn.",
            line,
        )
    stamped = [line for line in evidence.speech if _STAMPED.search(line.event.text)]
    if len(stamped) > max(1, len(evidence.speech) // 4):
        yield evidence.fault(
            f"A line of {quoted(stamped[0].name)} runs on over later entries of the log, as do "
            "others: start or skip a turn at each timestamp.",
            stamped[0],
        )


def talk_of_a_narrator(evidence: Evidence) -> Faults:
    """Prose that is nobody's. A narrator that the log names, and a tool's result, are no fault."""
    unowned = [
        line
        for line in evidence.kept.lines
        if line.event.kind in (Kind.NARRATED, Kind.SAID)
        and not (line.agent or line.event.data.get("form"))
        and (len(_labels(line.event.text)) > 1 or evidence.sources(line))
        and is_prose(line.event.text)
    ]
    if evidence.raw.is_plain_text:
        unowned = [line for line in unowned if sum(map(is_prose, line.event.text.split("\n"))) > 1]
    told = sum(len(line.event.text) for line in unowned)
    spoken = sum(len(line.event.text) for line in (*evidence.speech, *evidence.thoughts))
    if 2 * told > spoken and (len(unowned) > 2 * evidence.kept.runs or evidence.raw.is_plain_text):
        longest = max(unowned, key=lambda line: len(line.event.text))
        yield evidence.fault(
            f"{told / (told + spoken):.0%} of the words have no speaker: "
            "say who speaks them, or skip them.",
            longest,
        )


def _labels(text: str) -> list[str]:
    return ["".join(groups).strip("* ") for groups in _LABEL.findall(text)]
