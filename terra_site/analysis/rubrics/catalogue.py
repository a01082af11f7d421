"""The rubrics' files: those in the project's `rubrics/` folder, and those that Terra ships."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, StringConstraints, field_validator

from terra_site.analysis.measure import declared_measures
from terra_site.analysis.rubrics.rubric import (
    NAME_PATTERN,
    NO,
    YES,
    AnswerKind,
    Rubric,
    UnitKind,
    are_distinct,
    new_rubric,
)
from terra_site.bundle.names import slug
from terra_site.errors import BadInput, suggest
from terra_site.registry import current_registry
from terra_site.registry.declarations import short_path
from terra_site.userfiles import Settings, YamlFile

FOLDER = "rubrics"
MOST_CHOICES = 20
MOST_POINTS = 101
# These are never edited, since that would set users' labels aside. A better one gets a new name.
SHIPPED = Path(__file__).with_name("shipped")

_SUFFIXES = (".yml", ".yaml")
_FORMS = "should be yes_no, {scale: [1, 5]}, {choices: [a, b, c]} or text."

Short = Annotated[str, StringConstraints(min_length=1, max_length=200)]


class _Trimmed(Settings):
    model_config = ConfigDict(str_strip_whitespace=True)


class AnswerForm(_Trimmed):
    """Neither field is set for yes or no."""

    scale: list[int] | None = None
    choices: list[Short] | None = Field(default=None, min_length=2, max_length=MOST_CHOICES)

    @field_validator("scale")
    @classmethod
    def _has_two_ends(cls, ends: list[int] | None) -> list[int] | None:
        if ends is None or len(ends) != 2 or not 0 < ends[1] - ends[0] < MOST_POINTS:
            raise ValueError(
                f"should be its lowest and highest point, such as [1, 5], with up to {MOST_POINTS} "
                "points in all."
            )
        return ends

    @field_validator("choices")
    @classmethod
    def _differ(cls, choices: list[str] | None) -> list[str] | None:
        if choices and not (are_distinct(choices) and are_distinct(list(map(slug, choices)))):
            raise ValueError("two choices differ only in case or punctuation. Rename one.")
        return choices

    def kind_and_answers(self) -> tuple[AnswerKind, tuple[str, ...]]:
        if self.scale:
            return "scale", tuple(map(str, range(self.scale[0], self.scale[1] + 1)))
        return ("choices", tuple(self.choices)) if self.choices else ("yes_no", (YES, NO))


class RubricSettings(_Trimmed):
    question: str = Field(min_length=1, max_length=2000)
    """What is asked of each unit."""
    guidance: str = Field(default="", max_length=20_000)
    """Definitions and borderline cases, for the judge and for people alike."""
    unit: UnitKind = "line"
    """What gets one label. Only a line, a scene or an agent's day can make a measure."""
    answer: AnswerForm | None = AnswerForm()
    """`yes_no` by default, `{scale: [1, 5]}`, `{choices: [a, b, c]}`, or `text`, for notes."""
    where: str = ""
    """A search query. Only units with a line that matches are asked about."""
    context: int = Field(default=8, ge=0, le=100)
    """How many earlier lines are shown with a unit."""
    private: bool = False
    """Also show the agent's private thoughts and, for a measure, its model's reasoning."""
    cite: bool = False
    """The judge quotes its evidence. What is not word for word in a line that it saw is dropped."""
    title: Short | None = None
    """Shown on charts. By default, the rubric's name."""
    measure_by: Short | None = None
    """The labeller whose labels make the measure. By default, whoever was given most units."""

    @field_validator("unit", mode="before")
    @classmethod
    def _however_spelt(cls, given: Any) -> Any:
        return _keyword(given).removesuffix("s") if isinstance(given, str) else given

    @field_validator("answer", mode="before")
    @classmethod
    def _has_one_form(cls, given: Any) -> Any:
        if isinstance(given, str) and _keyword(given) in ("yes_no", "yesno", "yes_or_no"):
            return {}
        if isinstance(given, str) and _keyword(given) in ("text", "free_text"):
            return None
        if not isinstance(given, dict) or len(given) != 1 or None in given.values():
            raise ValueError(_FORMS)
        return given


def _keyword(typed: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", typed.lower()))


def rubric_files() -> dict[str, Path]:
    """By name. The project's file, or an extension's measure, takes a shipped rubric's name.

    The shipped rubrics that make notes are left out, so their names stay free for measures.
    """
    own: dict[str, Path] = {}
    for path in map(short_path, sorted((current_registry().project / FOLDER).glob("[!.]*"))):
        if path.suffix.lower() in _SUFFIXES and own.setdefault(path.stem, path) != path:
            raise BadInput(f"{own[path.stem]} and {path} are one rubric. Remove one.")
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.yml"))}
    return {name: path for name, path in shipped.items() if name not in declared_measures()} | own


def project_rubrics() -> dict[str, Rubric]:
    return {name: read_rubric(path) for name, path in rubric_files().items()}


def rubric_named(name: str) -> Rubric:
    """`name` may also be the path of its file, as a shell completes it."""
    files = {path.stem: path for path in sorted(SHIPPED.glob("notes/*.yml"))} | rubric_files()
    stem = Path(name).stem if Path(name).suffix.lower() in _SUFFIXES else name
    if stem not in files or (Path(name).is_file() and not files[stem].samefile(name)):
        raise BadInput(
            f"There is no rubric '{name}'. A rubric is a file {FOLDER}/NAME.yml. "
            f"{suggest(stem, files)}"
        )
    return read_rubric(files[stem])


def measuring_rubric(name: str) -> Rubric:
    """For a study, a person's labels and agreement, none of which has a use for notes."""
    if not (rubric := rubric_named(name)).makes_measure:
        raise BadInput(
            f"The rubric '{rubric.name}' makes notes, which a model writes and nothing counts. "
            "A measure needs the unit line, scene or agent_day, and an answer other than text."
        )
    return rubric


def read_rubric(path: Path) -> Rubric:
    name, file = path.stem, YamlFile.read(path)
    if not re.match(NAME_PATTERN, name):
        raise BadInput(
            f"{path}: a rubric's name has up to 60 letters, digits, hyphens and underscores. "
            f"Rename it, for example to {slug(name)[:60]}.yml."
        )
    if name in declared_measures():
        raise BadInput(f"{path}: there is a measure called '{name}' already. Rename the file.")
    if not isinstance(file.data, dict):
        raise BadInput(file.fault([], "a rubric needs at least 'question: ...'."))
    given = {key: value for key, value in file.data.items() if value is not None}
    settings = file.validate(RubricSettings, given)
    kind, answers = settings.answer.kind_and_answers() if settings.answer else ("text", ())
    read: dict[str, Any] = {"title": settings.title or name, "answer": kind, "answers": answers}
    return new_rubric(name, **dict(settings) | read)
