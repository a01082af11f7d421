"""Draft a map for one list of rows. Whatever is not chosen by a usual name raises a doubt."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any

from terra_site.bundle import Kind
from terra_site.importers.shape.content import plain_text, reply_within
from terra_site.importers.shape.expressions import as_text
from terra_site.importers.shape.guess.fields import Field, FieldSet, either, is_prose
from terra_site.importers.shape.guess.lists import EACH, Sample
from terra_site.importers.shape.logmap import EACH_VALUE
from terra_site.importers.shape.vocabulary import (
    CHAT_ROLES,
    FIELDS,
    HINTS,
    WORDS,
    folded,
    is_private,
    is_surely_private,
    kind_of_type,
    words_of,
)
from terra_site.importers.shape.walking import list_name
from terra_site.importers.times import day_number

_NOT_SAID = HINTS["inputs"] | HINTS["settings"]


class Draft:
    """Finds the speaker and the words at once, to compare lists by, and the rest in `finish`."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.rows = sample, sample.rows
        self.fields = FieldSet([row.fields for row in self.rows])
        self.found: dict[str, list[Field]] = {}
        """For each key of the map, the field that gives it, and its stand-ins in other rows."""
        self.map: dict[str, Any] = {"rows": sample.path, "speaker": None}
        self.doubts: list[str] = []
        self.runs: list[tuple[Any, ...]] = []
        """The run of each row."""
        self._find_words()
        self._find_speaker()

    @cached_property
    def parents(self) -> list[FieldSet]:
        return self.sample.parents()

    def rank(self) -> tuple[float, int]:
        """How much of a transcript it is, or 0 where surely nobody speaks; then a tie-break."""
        texts = [plain_text(value) for value in self.values("text") if value]
        is_setup = any(words_of(step) & _NOT_SAID for step in self.sample.steps)
        if self.doubts:
            texts = list(filter(is_prose, texts))
            if len(texts) < 2 or is_setup or (self.doubts[1:] and self._is_an_index(texts)):
                return 0, 0
        flaws = len(self.doubts) + is_setup + (not self.map["speaker"] and "role" not in self.found)
        return len(set(texts)) / 10**flaws, -self.sample.steps.count(EACH_VALUE)

    def values(self, key: str) -> list[Any]:
        """What the key gives in each row, or None."""
        merged = {n: v for f in reversed(self.found.get(key, ())) for n, v in f.by_row.items()}
        return [merged.get(number) for number in range(len(self.rows))]

    def labels(self, key: str) -> list[str]:
        return [as_text(value).strip() for value in self.values(key)]

    def take(self, key: str, fields: Iterable[Field], source: FieldSet | None = None) -> bool:
        if key not in self.found and (taken := (source or self.fields).take(fields)):
            self.found[key], self.map[key] = taken, either(taken)
        return key in self.found

    def take_named(self, key: str, fits: Callable[[Field], Any] = lambda f: f.labels) -> bool:
        return self.take(key, self.fields.named(key, fits))

    def finish(self) -> None:
        self._find_thoughts()
        self._find_types()
        self.take_named("tools", lambda f: not isinstance(f.first, str))
        self.take_named("private", lambda f: f.is_flag or f.name == "visibility")
        self.take_named("to", lambda f: not f.is_flag and (f.labels or not f.prose))
        self.take_named("audience", lambda f: not f.is_flag)
        self.take_named("lab", lambda f: f.name == "lab")
        for key in ("model", "tier", "stand_in"):
            self.take_named(key)
        self._find_times()
        for fields in (self.fields, *self.parents):
            self.take("place", fields.named("place"), fields)
            self.take("scene", fields.named("scene"), fields)
            self.take("day", fields.named("day", lambda f: any(map(day_number, f.labels))), fields)
        self._find_runs()
        self._find_rounds()
        for fields in self.parents:
            for key in ("title", "description"):
                self.take(key, fields.named(key, self._is_once_a_run)[:1], fields)

    def _is_an_index(self, texts: list[str]) -> bool:
        """Of rows with no usual names: whether they list titles, phrases, or texts by key."""
        keys = {row.scope["_key"] for row in self.rows}
        return (
            bool(self.fields.named("title", lambda f: True))
            or not any(re.search(r"[.!?。！？](\W|$)|( \S+){9}", text) for text in texts)
            or (self.map["text"] == "_value" and self.map["speaker"] in (None, "_owner"))
            or (self.map["speaker"] == "_key" and len(keys) == len(self.rows))
        )

    def _find_words(self) -> None:
        # `public_answer` is what was said of `answer`, and `line` may be a code beside the words.
        public = [f for f in self.fields.free if "public" in f.words and f.words & WORDS["said"]]
        named = filter(_is_text, [*public, *self.fields.named("text", _is_text)])
        if self.take("text", sorted(named, key=lambda f: bool(f.labels and not f.prose))):
            return
        prose = [f for f in self.fields.free if f.prose and not words_of(str(f)) & _NOT_SAID]
        prose.sort(key=lambda f: (is_private(f.path[-1]), -len(f.prose)))
        if self.take("text", prose[:1]):
            self.doubts.append(f"'{prose[0]}' is no usual name for the words, so check 'text'.")

    def _find_speaker(self) -> None:
        is_chat = self.take_named("role", lambda f: CHAT_ROLES & set(map(folded, f.labels)))
        roles = [] if is_chat else self.fields.named("role")
        if self.take("speaker", self.fields.speakers() or roles) or "text" not in self.found:
            return
        around = [f for fields in self.parents[:1] for f in fields.speakers()]
        around = [f for f in around if len(f.labels) > 1 or f.words & {"agent", "player"}]
        if not is_chat:
            self.map["speaker"] = str(around[0]) if around else self._unnamed_speaker()
            self.doubts.append("No field of a row has a usual name for who speaks: see 'speaker'.")
        elif around:
            self.map["speaker"] = f"{self.map['role']} == 'assistant' && {around[0]} || `null`"
            self.doubts.append(
                f"Each chat may be one side of a talk, by '{around[0]}': see 'runs'."
            )

    def _unnamed_speaker(self) -> Any:
        """The label in `Ada: Hello`, a key, or else the short field that changes most often."""
        if self.map["text"] == "_value" and all(": " in x[:42] for x in self.labels("text")[:9]):
            self.map["text"] = {"from": "_value", "pattern": r"(?s)^(?:[^:]{1,40}: )?(.*)"}
            return {"from": "_value", "pattern": r"^([^:]{1,40}): "}
        few = [f for f in self.fields.free if 1 < len(f.labels) <= max(3, len(f.by_row) / 2)]
        few = [f for f in few if not (f.is_numeric or f.is_flag or f.prose)]
        if self.sample.steps[-1:] == (EACH_VALUE,):
            return "_key"
        if few:
            return str(max(few, key=lambda f: sum(a != b for a, b in pairwise(f.by_row.values()))))
        return "_owner" if EACH_VALUE in self.sample.steps else None

    def _find_thoughts(self) -> None:
        self.found["thought"] = []
        for field in list(self.fields.free):
            is_sure = field.is_own and is_surely_private(field.path[-1]) and _is_text(field)
            if is_sure or (field.prose and is_private(field.path[-1])):
                self.found["thought"] += self.fields.take([field])
                if not is_sure:
                    self.doubts.append(f"'{field}' may be public or another's, so check 'thought'.")
        self.map["thought"] = list(map(str, self.found["thought"]))

    def _find_types(self) -> None:
        def are_kinds(field: Field) -> bool:
            kinds = {label.lower().replace(" ", "_") for label in field.labels}
            return bool(kinds) and all(each in list(Kind) or "." in each for each in kinds)

        if not self.take_named("kind", are_kinds):
            named = self.fields.named("kind") + self.fields.named("type")
            # Where one of the actions is to speak, the action is the row's type.
            named += self.fields.named("deed", lambda f: Kind.SAID in map(kind_of_type, f.labels))
            self.take("type", (f for f in named if len(f.labels) > 1 or kind_of_type(str(f.first))))
        self.take_named("deed", lambda f: isinstance(f.first, str) and not f.is_numeric)

    def _find_times(self) -> None:
        def is_time(field: Field) -> bool:
            """A column that is called `time` is read as one, so that its faults are told."""
            is_phase = {"day", "night"} & set(map(folded, field.labels))
            has_digits = any(map(str.isdigit, "".join(field.labels)))
            return has_digits or (field.path == ("time",) and not is_phase)

        times, dates = self.fields.named("time", is_time)[:1], self.fields.named("date")[:1]
        is_clock = any(":" in x[:3] and len(x) <= 22 for field in times for x in field.labels)
        chosen = dates + times if is_clock else times or dates
        self.map["time"] = [either(self.fields.take([field])) for field in chosen]

    def _find_runs(self) -> None:
        """Runs are told apart by an id, or by being the records of a file or a list of games."""
        levels = (self.fields, *self.parents)
        ids = [f for each in levels for f in list(each.free) if _is_run_id(f) and each.take([f])]
        keys = [] if any(f.path[0].startswith("_") for f in ids) else self._nested_runs()
        self.map["runs"] = [*map(str, ids), *keys]
        self.runs = [
            (*(as_text(f.by_row.get(n)) for f in ids), *(row.scope[key] for key in keys))
            for n, row in enumerate(self.rows)
        ]

    def _nested_runs(self) -> list[str]:
        steps = self.sample.steps
        has_records, has_groups = (
            len({row.scope[key] for row in self.rows}) > 1 for key in ("_record", "_group")
        )
        are_rounds = [any(map(_counts_rounds, fields.free)) for fields in self.parents]
        is_one_list = not steps or self.map["speaker"] == "_key"
        keys = ["_record"] if has_records and not is_one_list and not any(are_rounds[-1:]) else []
        if has_groups:
            words = words_of(list_name(steps[: [s in EACH for s in steps].index(True)]) or "")
            if words & HINTS["runs"] and not any(are_rounds[-2:-1]):
                keys.append("_group")
            elif not (words & HINTS["rounds"] or any(are_rounds)):
                self.doubts.append(f"'{self.sample.path}' may hold several runs, so see 'runs'.")
        return keys

    def _find_rounds(self) -> None:
        """A count that starts again would shuffle the transcript, so it makes no scenes."""
        named = [f for each in (self.fields, *self.parents) for f in each.named("round")]
        field = min(named, key=lambda f: "turn" in f.words, default=None)
        if not field or "scene" in self.found:
            return
        cells = {n: day_number(as_text(value)) for n, value in field.by_row.items()}
        numbers = {n: number for n, number in cells.items() if number is not None}
        falls = [b for a, b in pairwise(numbers) if numbers[b] < numbers[a]]
        falls = [n for n in falls if self.runs[n] == self.runs[n - 1]]
        days = self.labels("day")
        if any(days[n] == days[n - 1] for n in falls):
            self.doubts.append(f"'{field}' starts again, as if a new run began, so see 'runs'.")
        scenes = {(self.runs[n], number) for n, number in numbers.items()}
        if not falls and len(field.labels) > 1 and len(scenes) < 0.7 * len(numbers):
            word = min(field.words - HINTS["numbering"], default="round").capitalize()
            self.map["scene"] = {"text": f"{word} {{{field}}}"}

    def _is_once_a_run(self, field: Field) -> bool:
        distinct = set(map(str, field.by_row.values()))
        return isinstance(field.first, str) and len(distinct) <= len(set(self.runs))


def _is_text(field: Field) -> bool:
    """A string, content blocks or a provider's whole response. Not a list of whole messages."""
    value = field.first
    if isinstance(value, list) and isinstance(value[0], dict):
        keys = set(map(folded, value[0]))
        return "type" in keys if "name" in keys else keys.isdisjoint((*FIELDS["speaker"], "role"))
    if isinstance(value, dict):
        return value.get("type") == "text" or bool(reply_within(value))
    return field.is_own and not (field.is_numeric or field.is_flag)


def _counts_rounds(field: Field) -> bool:
    """`round` and `step_id` do, and `total_rounds` does not."""
    return len(field.labels) > 1 and field.noun in HINTS["rounds"] and field.noun[-1] != "s"


def _is_run_id(field: Field) -> bool:
    is_per_row = 2 < len(field.labels) == len(field.by_row)
    return field.noun in HINTS["a_run"] and len(field.labels) > 1 and not is_per_row
