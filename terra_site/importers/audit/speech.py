"""Whether what is kept as speech was said aloud, and said once."""

import re
from collections import Counter
from functools import lru_cache
from itertools import islice

from terra_site.bundle import Kind
from terra_site.importers.audit.evidence import Evidence, Faults
from terra_site.importers.audit.kept import Line
from terra_site.importers.audit.raw import Value
from terra_site.importers.audit.text import (
    PRIVATE,
    is_named_private,
    is_prose,
    phrases,
    quoted,
    spelt_out,
)

_MOST_SOUGHT = 20
_CLOSING_TAG = re.compile(r"</([^<>/\n]{2,30})>")
_LABEL = re.compile(
    r"^[^\w\n]{0,6}?(?:[\[(【]([^\])】\n]{2,40})[\])】]|((?:\w+[ '_]){0,2}\w+)\**[:\uff1a])", re.M
)
_JSON_KEY = re.compile(r"""["']([\w ]{2,30})["']\s*:""")
_STRUCTURED = re.compile(r"\s*(?:```\w*\s*)?\[?\s*\{")
_OF_AN_ACTION = {"action", "arguments", "tool", "tool calls", "function", "vote", "move", "role"}
_CALL_TAG = re.compile(r"(?:tool|function) (?:calls?|use)|action|vote|move|bid")
_SPEAKS = re.compile(r"(?:speak|say|talk)\s*[:(]\s*\S+ \S", re.I)
_OWN_STATE = ("plan", "strategy", "analysis")
_SORTS = ("visibility", "channel", "type", "kind")
_UNHEARD = re.compile(r"private|secret|hidden|internal|thought|thinking|reasoning")


def private_speech(evidence: Evidence) -> Faults:
    public = [line for line in evidence.speech if not line.event.data.get("privately")]
    tagged, labelled, marked = [], [], []
    has_rivals = len(evidence.kept.agents) > 1
    for line in public:
        text = line.event.text
        names = _tags(text) + (_JSON_KEY.findall(text) if _STRUCTURED.match(text) else [])
        secret = (n for n in names if is_named_private(n) or _is_own_state(n, has_rivals))
        if name := next(secret, None):
            tagged.append((line, f"the part {quoted(name)}"))
        elif name := next(filter(_is_private_label, map("".join, _LABEL.findall(text))), None):
            labelled.append((line, f"the label {quoted(name)}"))
        sources = evidence.sources(line)[:_MOST_SOUGHT]
        if sources and all(_private_mark(value, line) for value in sources):
            marked.append((line, _private_mark(sources[0], line)))
    marked += _holding_a_private_field(evidence)
    # Speakers write "Reasoning:" aloud now and then. A harness's form shows in many lines.
    for found in (marked, tagged, labelled if 4 * len(labelled) >= len(public) else []):
        for line, why in found[:1]:
            yield evidence.fault(
                f"Speech holds private text ({_lines(len(found))}), as {why} shows: "
                "read it as a thought.",
                line,
            )


def _holding_a_private_field(evidence: Evidence) -> list[tuple[Line, str]]:
    """Lines that were put together from several fields, of which one is private."""
    thought = {line.event.text.strip() for line in evidence.thoughts}
    private = (
        value
        for value in evidence.raw.values
        if _is_a_private_field(value.key) and value.text.strip() not in thought
    )
    texts = {value.text.strip(): value.key for value in islice(private, _MOST_SOUGHT)}
    texts = {text: key for text, key in texts.items() if is_prose(text)}
    return [
        (line, f"the field {quoted(key)}")
        for line in (evidence.kept.lines if texts else ())
        if line.event.kind in (Kind.SAID, Kind.ACTED, Kind.VOTED) and "tool" not in line.event.data
        for text, key in texts.items()
        if text in line.event.text and not evidence.sources(line)
    ]


@lru_cache(4096)
def _is_a_private_field(key: str) -> bool:
    """A reason may be given aloud, and a private message is speech."""
    words = spelt_out(key)
    return is_named_private(key) and not re.search(r"\b(?:reasons?|messages?|chat)\b", words)


def _is_own_state(tag: str, has_rivals: bool) -> bool:
    return spelt_out(tag).startswith("my ") or (has_rivals and spelt_out(tag) in _OWN_STATE)


def _is_private_label(label: str) -> bool:
    return any(found.end() == len(label) for found in PRIVATE.finditer(label))


def _private_mark(value: Value, line: Line) -> str:
    """What in the file says that a value was not for all to hear."""
    if line.event.to or line.event.audience or line.event.data.get("form"):
        return ""
    if _is_a_private_field(value.key):
        return f"the field {quoted(value.key)}"
    for key, mark in value.record.fields.items():
        if not isinstance(mark, str | int) or not (name := _name_of_a_mark(key)):
            continue
        word = str(mark)[:20].lower()
        if (
            (_UNHEARD.fullmatch(name) and word in ("true", "yes", "1"))
            or (name == "public" and word in ("false", "no", "0"))
            or (name in _SORTS and _UNHEARD.match(word))
        ):
            return quoted(f"{key}: {mark}")
    return ""


@lru_cache(4096)
def _name_of_a_mark(key: str) -> str:
    name = spelt_out(key).removeprefix("is ")
    return name if name in ("public", *_SORTS) or _UNHEARD.fullmatch(name) else ""


def actions_and_speech_confused(evidence: Evidence) -> Faults:
    actions = [line for line in evidence.speech if _is_an_action(line.event.text)]
    deeds = evidence.kept.of_agents(Kind.ACTED) + evidence.kept.of_agents(Kind.VOTED)
    if not deeds:
        # Where deeds are logged apart, a move in tags is only an announcement.
        actions += [line for line in evidence.speech if _has_a_tagged_action(line.event.text)]
    if actions and 10 * len(actions) >= len(evidence.speech):
        yield evidence.fault(
            f"Speech holds a structured action ({_lines(len(actions))}): "
            "read its words and its deed apart.",
            actions[0],
        )
    if spoken := [line for line in deeds if _SPEAKS.match(str(line.event.data.get("deed")))]:
        yield evidence.fault(
            f"Speech is kept as a deed ({_lines(len(spoken))}): "
            "take the text from within the action.",
            spoken[0],
        )


def _is_an_action(text: str) -> bool:
    keys = _JSON_KEY.findall(text) if _STRUCTURED.match(text) else []
    return not _OF_AN_ACTION.isdisjoint(map(spelt_out, keys))


def _has_a_tagged_action(text: str) -> bool:
    return any(_CALL_TAG.fullmatch(spelt_out(tag)) for tag in _tags(text))


def _tags(text: str) -> list[str]:
    """A model that runs on past its answer scatters closing tags in capitals."""
    closed = set(_CLOSING_TAG.findall(text))
    return sorted(tag for tag in closed if not tag.isupper() or f"<{tag}>" in text)


def lines_twice(evidence: Evidence) -> Faults:
    """People do repeat themselves. So a repeat counts only where the file shows it to be a copy."""
    lines = [line for line in evidence.kept.lines if line.event.kind in (Kind.SAID, Kind.THOUGHT)]
    history = Counter(each for value in evidence.raw.history() for each in phrases(value.text))
    seen: Counter[tuple[str, str, str]] = Counter()
    first_run: dict[tuple[str, str, str], int] = {}
    echoes: list[Line] = []
    overlaps: list[Line] = []
    copies: list[Line] = []
    most: dict[str, int] = {}
    for line in lines:
        key = (line.event.kind, line.name, text := line.event.text.strip())
        seen[key] += 1
        if first_run.setdefault(key, line.run) == line.run and seen[key] == 1:
            continue
        if history and min((history[each] for each in phrases(text)), default=0) >= seen[key] - 1:
            (echoes if first_run[key] == line.run else overlaps).append(line)
        elif not evidence.raw.is_cut:
            if text not in most:
                sorts = Counter((each.path, each.record.type()) for each in evidence.sources(line))
                most[text] = max(sorts.values(), default=len(lines))
            if seen[key] > most[text]:
                copies.append(line)
    thoughts = {(line.run, line.name, line.event.text.strip()) for line in evidence.thoughts}
    aloud = [s for s in evidence.speech if (s.run, s.name, s.event.text.strip()) in thoughts]
    for found, what, mend in (
        (echoes, "Talk is there twice, since the log repeats its history", "read it once"),
        (overlaps, "Runs overlap, since one goes on from another", "read them as one run"),
        (copies, "Talk is there twice, since the log has it in two forms", "read only one"),
        (aloud, "The same words are both a thought and speech", "read them as one or the other"),
    ):
        if found and 8 * len(found) >= len(lines):
            yield evidence.fault(f"{what} ({_lines(len(found))}): {mend}.", found[0])


def _lines(count: int) -> str:
    return "1 line" if count == 1 else f"{count:,} lines"
