"""A rubric: its question, what it is asked of, and the answers that it allows."""

from typing import Annotated, Literal

import msgspec

from terra_site.english import listed

NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,59}\Z"
YES, NO = "yes", "no"

UnitKind = Literal["line", "scene", "agent_day"]
AnswerKind = Literal["yes_no", "scale", "choices"]

_UNIT_NOUNS = {"line": "line", "scene": "scene", "agent_day": "agent-day"}
_SPELLINGS = {
    **dict.fromkeys(("y", "true", "t", "1", "1.0"), YES),
    **dict.fromkeys(("n", "false", "f", "0", "0.0"), NO),
}


class Rubric(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: Annotated[str, msgspec.Meta(pattern=NAME_PATTERN)]
    version: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{16}\Z")]
    """A hash of all that bears on a label. The title and `measure_by` do not."""
    title: str
    question: str
    guidance: str = ""
    unit: UnitKind
    answer: AnswerKind
    answers: Annotated[tuple[str, ...], msgspec.Meta(min_length=2, max_length=101)]
    """All that are allowed, in order. The points of a scale are whole numbers."""
    where: str = ""
    context: int
    private: bool = False
    measure_by: str | None = None

    def __post_init__(self) -> None:
        """A stored rubric may come from anyone. `int` raises if a point is no whole number."""
        for point in self.answers if self.answer == "scale" else ():
            int(point)

    @property
    def noun(self) -> str:
        return _UNIT_NOUNS[self.unit]

    @property
    def allowed(self) -> str:
        """The answers, as a sentence has them."""
        if self.answer == "scale":
            return f"a whole number from {self.answers[0]} to {self.answers[-1]}"
        return listed(self.answers, "or")

    def answer_in(self, typed: str) -> str | None:
        """The answer that a person or a model means by `typed`, if it is one of those allowed."""
        by_plain = {_plain(answer): answer for answer in self.answers}
        plain = _plain(typed)
        if self.answer == "yes_no":
            plain = _SPELLINGS.get(plain, plain)
        elif self.answer == "scale":
            plain = plain.replace(",", ".").removesuffix(".00").removesuffix(".0")
        return by_plain.get(plain)

    def score(self, answer: str) -> float:
        """What the answer adds to the rubric's own measure."""
        return float(answer if self.answer == "scale" else answer == self.answers[0])

    def as_file(self) -> dict[str, object]:
        """What `rubrics/NAME.yml` holds for this rubric."""
        answer: object = {"choices": list(self.answers)} if self.answer == "choices" else "yes_no"
        if self.answer == "scale":
            answer = {"scale": [int(self.answers[0]), int(self.answers[-1])]}
        keys = ("title", "question", "guidance", "unit", "where", "private", "measure_by")
        given = {key: value for key in keys if (value := getattr(self, key))}
        return given | {"answer": answer, "context": self.context}


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).strip("\"'*").rstrip(".!")


def are_distinct(answers: list[str]) -> bool:
    return len(set(map(_plain, answers))) == len(answers)
