"""What makes a log plain.

A log is plain if its speaker and words are named fields, every type of row is understood, and
every other field that holds prose is accounted for. These checks say what is known to be safe, and
doubt the rest. A source that they doubt needs a map, and no new rule here.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from terra_site.bundle import Kind
from terra_site.importers.shape.content import pieces_of
from terra_site.importers.shape.expressions import as_text
from terra_site.importers.shape.guess.casts import find_cast
from terra_site.importers.shape.guess.draft import Draft
from terra_site.importers.shape.guess.fields import is_prose
from terra_site.importers.shape.guess.harness import MAY_BE_THE_HARNESS, find_harness
from terra_site.importers.shape.guess.results import find_results
from terra_site.importers.shape.guess.unread import EVENTS, unread_fields
from terra_site.importers.shape.vocabulary import (
    FIELDS,
    HINTS,
    SPEAKERS,
    WORDS,
    folded,
    is_harness,
    is_missing,
    is_narrator,
    is_private,
    is_surely_private,
    kind_of_type,
    words_of,
)

_MOST_TYPES_LISTED = 40
_NOTE = re.compile(r"\s*(?:[(\[]|->|→).*", re.S)
_CODE = re.compile(r"```(?!json|xml)\w*\n.*?```|`[^`\n]+`", re.S)
_HTML = r"a|b|i|u|p|em|strong|span|div|script|style|code|pre|sub|sup|title|li|ul|h\d"
_MARKUP = re.compile(rf"</(?!(?:{_HTML})>)[\w -]{{1,30}}>|\A\W*(?:json\s*)?\{{|[\"\d\]]\s*\}}\W*\Z")
_LABEL = re.compile(r"(?:^[^\w\n]{0,9}|[(\[])([^\W\d][\w ']{1,28})(?:[*\"]*:|\])", re.M)
_ORDINARY = HINTS["rounds"].union(*(WORDS[sort] for sort in ("not_names", "narrated", "acted")))
_SECRET = HINTS["asides"] | HINTS["unheard"]


class Reading:
    """Who would say what, by a draft. It adds the cast, narrators and types to the draft's map."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.texts, self.types = draft, draft.values("text"), draft.labels("type")
        pairs = zip(draft.labels("speaker"), draft.labels("role"), strict=True)
        self.names = [
            role if role in ("tool", "function") else name or role for name, role in pairs
        ]
        self.agents = {name for name in set(self.names) if name and not is_narrator(name)}
        self.kinds = [kind.lower() or "said" for kind in draft.labels("kind")]
        find_cast(draft, self.agents)
        find_results(draft, self.names, self.agents)

    def doubts(self) -> list[str]:
        found = [*self._names(), *self._rivals(), *self._types(), *self._harness()]
        found += self._silences()
        found += [*self._speech(), *self._asides(), *self._hearers(), *self._models()]
        unread = unread_fields(self.draft, self.agents).items()
        return [*self.draft.doubts, *found, *(told.format(listed(x)) for told, x in unread)]

    def _spoken(self) -> list[int]:
        """The rows in which an agent is to speak."""
        speakers = {name for name in self.agents if not is_private(name.partition("(")[2])}
        return [
            n for n, name in enumerate(self.names) if name in speakers and self.kinds[n] == "said"
        ]

    def _by_agent(self, values: Iterable[Any]) -> dict[tuple[Any, str], list[Any]]:
        """For each run and agent, the values that it had in turn."""
        history: dict[tuple[Any, str], list[Any]] = defaultdict(list)
        for run, name, value in zip(self.draft.runs, self.names, values, strict=True):
            if value and name in self.agents and [value] != history[run, name][-1:]:
                history[run, name].append(value)
        return history

    def _names(self) -> Iterator[str]:
        field = self.draft.map["speaker"] or self.draft.map.get("role")
        if odd := set(filter(is_no_name, self.agents)):
            yield f"In '{field}', there may be no speaker called {listed(odd)}: see 'speaker'."
        if twice := spelt_twice(self.agents):
            yield f"'{field}' spells {listed(twice)} in several ways, so give 'speaker' a pattern."
        if (
            field == "name"
            and "role" not in self.draft.found
            and 2 != len(self.agents) == len(self.names)
        ):
            yield "No 'name' comes twice, so these rows may not be a talk: see 'rows'."
        roles = self._by_agent(self.draft.labels("role")).items()
        if mixed := {name for (_, name), each in roles if each[1:] or is_harness(each[0])}:
            yield f"Some rows of {listed(mixed)} may be prompts, so make the role the 'type'."

    def _rivals(self) -> Iterator[str]:
        """Whether another field, or the lists that the rows stand in, tell who speaks."""
        rows = self.draft.rows
        flags = [field for field in self.draft.fields.free if field.is_flag and field.is_own]
        for rival in (*self.draft.fields.speakers(), *flags):
            values = self._by_agent(as_text(rival.by_row.get(n)) for n in range(len(rows)))
            if any(each[1:] for each in values.values()):
                yield f"'{rival}' may tell speakers or rows apart: see 'speaker' and 'type'."
        lists = [(id(row.scope["_parent"]), row.scope["_owner"]) for row in rows]
        for key, groups in (("rows", lists), ("runs", self.draft.runs)):
            owners = set(zip(groups, self.names, strict=True))
            if len(self.agents) > 1 and len(owners) == len(set(groups)) < len(rows):
                yield f"Each speaker's lines stand apart, so the order may be lost: see '{key}'."
        if keys := {key for _, key in lists if key and not re.search(r"\d", str(key))}:
            yield f"The rows stand under keys such as {listed(map(str, keys))}: see '_owner'."

    def _types(self) -> Iterator[str]:
        draft, rows_of = self.draft, defaultdict(list)
        for number, type in enumerate(self.types):
            rows_of[type].append(number)
        rules, unknown, targets = {}, [], draft.values("to")
        for type, rows in rows_of.items():
            kind, is_sure = self._meaning(type, rows, targets) if type else ("said", True)
            rules[type] = {"kind": kind}
            unknown += [] if is_sure else [type]
            numbers = [f for f in draft.fields.free if f.is_numeric and list(f.by_row) == rows]
            if kind == "acted" and len(numbers) == 1:
                rules[type] |= {"data": {"amount": str(numbers[0])}}
        if "type" in draft.found:
            self.kinds = [rules[type]["kind"] for type in self.types]
            draft.map["types"] = {t: rules[t] for t in list(rules)[:_MOST_TYPES_LISTED] if t}
        elif draft.found["text"][1:]:
            yield "The words are in several fields, so check that all of 'text' is speech."
        if unknown:
            yield f"The meaning of {listed(unknown)} is a guess: see 'type' and 'types'."
        deeds = set(draft.labels("deed"))
        is_told = any(kind_of_type(deed) not in (None, Kind.ACTED, Kind.MOVED) for deed in deeds)
        if is_told or any(re.search(r'[:"“<{]', deed) for deed in deeds):
            yield f"'{draft.map['deed']}' may hold speech or votes: see 'deed' and 'types'."

    def _meaning(self, type: str, rows: list[int], targets: list[Any]) -> tuple[Any, bool]:
        """A type's likely kind, and whether its name and its rows make that sure."""
        kind, words = kind_of_type(type), words_of(type) - HINTS["fillers"]
        by_agent = [self.names[n] in self.agents for n in rows]
        is_worded, is_aimed = any(self.texts[n] for n in rows), all(targets[n] for n in rows)
        if kind in (Kind.REMOVED, Kind.DIED):
            is_of_one = all(by != bool(targets[n]) for by, n in zip(by_agent, rows, strict=True))
            return kind.value, words - {"night"} <= WORDS[kind] and is_of_one
        if not any(by_agent):
            is_sure = kind == Kind.NARRATED or all(self.names[n] for n in rows)
            return "said" if is_worded and kind != Kind.NARRATED else "narrated", is_sure
        if words & HINTS["choices"] and not is_worded:
            return "acted", kind != Kind.VOTED
        if is_surely_private(type):
            return "thought", True
        if kind == Kind.SAID or words <= {"private"}:
            is_talk = words - {"private", "direct"} <= WORDS["said"]
            return "said", is_talk and (is_aimed or not words & _SECRET)
        if kind in (Kind.VOTED, Kind.TURN_MISSED):
            return kind.value, words <= WORDS[kind] and (is_aimed or kind != Kind.VOTED)
        return (kind or (Kind.SAID if is_worded else Kind.ACTED)).value, False

    def _harness(self) -> Iterator[str]:
        """A speaker whose rows name its model is an agent. One in a cast list may have a model."""
        models = zip(self.names, self.draft.labels("model"), strict=True)
        played = {name for name, model in models if model and not is_missing(model)}
        sure, doubted = find_harness(
            (self.names[n], as_text(self.texts[n])) for n in self._spoken()
        )
        if self.draft.map["cast"] or self.draft.map.get("model"):
            is_by_row = not str(self.draft.map.get("model")).startswith(("_parent", "_root"))
            sure, doubted = set(), (sure | doubted) - (played if is_by_row else set())
        self.draft.map["narrators"] = sorted(sure)
        self.agents -= sure
        if doubted:
            yield MAY_BE_THE_HARNESS.format(listed(doubted))

    def _silences(self) -> Iterator[str]:
        """An empty reply is a missed turn. A row that holds something else instead is not."""
        found, rows = self.draft.found, self.draft.rows
        told = [f for key in ("text", "thought", "deed", "tools") for f in found.get(key, ())]
        others = [
            f
            for f in self.draft.fields.free
            if not f.words & WORDS["not_words"] and f.noun not in HINTS["rounds"]
        ]
        # A row that only gives a result is no turn, unless every row has that column filled in.
        results = (each[0] for key, each in found.items() if key.startswith("results."))
        others += [f for f in results if len(f.by_row) < len(self._spoken())]
        for n in self._spoken():
            if any(n in f.by_row for f in told) or folded(self.names[n]) in SPEAKERS["totals"]:
                continue
            is_there = any(f.path[0] in rows[n].fields for f in found["text"])
            if not is_there or any(n in f.by_row for f in others):
                yield f"The row at line {rows[n].line} has no words: see 'deed' and 'types'."
                break
        stray = (n for n, text in enumerate(self.texts) if text and not self.names[n])
        if self.agents and (stray_rows := [n for n in stray if self.kinds[n] == "said"]):
            yield f"The row at line {rows[stray_rows[0]].line} has no speaker: see 'speaker'."

    def _speech(self) -> Iterator[str]:
        field = self.draft.found["text"][0]
        pieces = [(n, piece) for n in self._spoken() for piece in pieces_of(self.texts[n])]
        said = [(self.names[n], piece.text) for n, piece in pieces if piece.kind == Kind.SAID]
        has_more = any(
            p.kind in (None, Kind.ACTED) and isinstance(self.texts[n], str) for n, p in pieces
        )
        marked = sum(has_markup(words) for _, words in said)
        labelled = sum(has_parts(words, self.agents, name) for name, words in said)
        # Models quote a tag or write `Plan:` now and then. A harness's form is in many lines.
        if has_more or marked * 20 > len(said) or labelled * 5 > len(said):
            yield f"'{field}' holds tags, JSON or labels, so give 'text' and 'thought' patterns."
        prose = [words for _, words in said if is_prose(words)]
        if len(set(prose)) < 0.75 * len(prose):
            yield f"Many lines of '{field}' come twice, as in a history that repeats: see 'rows'."
        if field.name in HINTS["replies"] and len(prose) * 2 < len(said):
            yield f"'{field}' may hold moves and not speech: see 'text' and 'deed'."

    def _asides(self) -> Iterator[str]:
        """Whether a field that is not read, or the name of a list, sets some lines apart."""
        draft, spoken = self.draft, set(self._spoken())
        fields = [f for each in (draft.fields, *draft.parents[:1]) for f in each.free]
        for field in (*fields, *draft.found.get("place", ()), *draft.found.get("scene", ())):
            if len(field.labels) < 2 or field.words & (WORDS["not_words"] - {"type"} | {"role"}):
                continue
            values = {as_text(field.by_row.get(n)) for n in spoken} - self.agents
            is_flag = field.words & (_SECRET | {"public", "thought"}) and len(values) > 1
            if is_flag or any(map(_is_aside, values)):
                yield f"'{field}' may mark lines that not everyone heard: see 'private'."
        if any(
            map(_is_aside, {*draft.sample.steps, *(str(r.scope["_owner"]) for r in draft.rows)})
        ):
            yield f"The rows at '{draft.sample.path}' may not be public speech: see 'private'."

    def _hearers(self) -> Iterator[str]:
        found = self.draft.found
        cells = {*self.draft.labels("audience"), *self.draft.labels("private")}
        known = {"", "self", "true", "false", *SPEAKERS["everyone"], *map(folded, self.names)}
        if groups := {
            x for cell in cells for x in re.split("[|,;]", cell) if folded(x) not in known
        }:
            yield f"It is not clear who hears lines marked {listed(groups)}: see 'audience'."
        spoken = self._spoken()
        for field in found.get("to", ()):
            is_of_a_deed = kind_of_type(field.path[-1]) in EVENTS or "victim" in field.words
            is_of_a_deed |= "target" in field.words and "deed" in found
            if is_of_a_deed and any(n in field.by_row for n in spoken):
                yield f"'{field}' may be a vote or a deed, and not who is addressed: see 'to'."

    def _models(self) -> Iterator[str]:
        models = self._by_agent("" if is_missing(x) else x for x in self.draft.labels("model"))
        others = self.agents - {name for _, name in models}
        expected = {"host", *SPEAKERS["assistants"], *SPEAKERS["totals"]}
        if models and (bare := [name for name in others if folded(name) not in expected]):
            yield f"No model is given for {listed(bare)}: see 'agents' and 'narrators'."
        if mixed := {name for (_, name), each in models.items() if len(set(each)) < len(each)}:
            yield f"Models take turns as {listed(mixed)}, who may be several: see 'speaker'."


def is_no_name(speaker: str) -> bool:
    """Whether a label looks like a heading, a type of row or a private part."""
    name = _NOTE.sub("", speaker)
    if is_narrator(name) or folded(name) in SPEAKERS["assistants"] | SPEAKERS["totals"]:
        return False
    words, last = (
        words_of(name),
        re.split(r"[\s_]|(?<=[a-z])(?=[A-Z])", name.rstrip(" 0123456789"))[-1],
    )
    is_ordinary = bool(words) and words <= _ORDINARY and words != {"model"}
    return is_ordinary or kind_of_type(last) in (Kind.THOUGHT, Kind.SAID) or name.count(" ") > 5


def spelt_twice(speakers: Iterable[str]) -> list[str]:
    """The reader knows `Ada (thought)` and `Ada (to Bo)` for Ada, but not `Ada (night)`."""
    noted = (name for name in speakers if not (is_private(name) or re.search(r"->|→|\(to ", name)))
    return [name for name, count in Counter(_NOTE.sub("", x) for x in noted).items() if count > 1]


def has_parts(words: str, speakers: set[str], own: str = "") -> bool:
    """Whether speech has a label such as `Thought:`, or a line of another speaker."""
    labels = set(_LABEL.findall(words)) - {own} if ":" in words or "]" in words else ()
    return any(is_private(x) or folded(x) in FIELDS["deed"] or x in speakers for x in labels)


def has_markup(words: str) -> bool:
    return ("</" in words or "{" in words) and bool(_MARKUP.search(_CODE.sub("", words)))


def listed(names: Iterable[str]) -> str:
    first = sorted(names)
    return ", ".join(f"'{name[:70]}'" for name in first[:4]) + (" and others" if first[4:] else "")


def _is_aside(name: str) -> bool:
    return bool(words_of(name) & _SECRET) or kind_of_type(name) in (Kind.THOUGHT, Kind.VOTED)
