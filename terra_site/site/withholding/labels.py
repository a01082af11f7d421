"""Rubrics and their labels, less redacted text. They still match one another afterwards."""

import hashlib
from collections.abc import Mapping, Sequence

import msgspec
from msgspec.structs import replace

from terra_site.analysis.rubrics.labelling import Labelling
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.bundle.names import unused
from terra_site.site.withholding.rules import Redactor


def redacted_rubric(rubric: Rubric, redactor: Redactor) -> Rubric:
    texts = ("title", "question", "guidance", "where")
    answers = _aliases(rubric.answers, redactor) if rubric.answer == "choices" else rubric.answers
    shown = replace(
        rubric,
        **{name: redactor.text(getattr(rubric, name)) for name in texts},
        answers=answers,
        measure_by=rubric.measure_by and redactor.alias(rubric.measure_by),
    )
    # The version is a hash of these, from which a short secret could be guessed back.
    before, after = ([r.question, r.guidance, r.where, r.answers] for r in (rubric, shown))
    if before == after:
        return shown
    asked = replace(shown, version="", title="", measure_by=None)
    return replace(shown, version=hashlib.sha256(msgspec.json.encode(asked)).hexdigest()[:16])


def redacted_labelling(
    labelling: Labelling, redactor: Redactor, labellers: Mapping[tuple[str, str], list[str]]
) -> Labelling:
    """`labellers` has the names of the run's others by rubric and version, and gains this one."""
    rubric, labeller = redacted_rubric(labelling.rubric, redactor), labelling.labeller
    answers = dict(zip(labelling.rubric.answers, rubric.answers, strict=True))
    taken = labellers[rubric.name, rubric.version]
    taken.append(unused(redactor.alias(labeller.name), taken))
    if player := labeller.player:
        named = {key: getattr(player, key) for key in ("model", "lab", "tier", "endpoint")}
        player = replace(player, **{k: redactor.alias(v) for k, v in named.items() if v})
    labeller = replace(labeller, name=taken[-1], player=player)
    labels = [
        replace(
            label,
            value=label.value and (answers.get(label.value) or redactor.text(label.value)),
            citations=tuple(replace(x, words=redactor.text(x.words)) for x in label.citations),
            **{key: redactor.text(getattr(label, key)) for key in ("reason", "heading", "episode")},
        )
        for label in labelling.labels
    ]
    return Labelling(replace(labelling.heading, rubric=rubric, labeller=labeller), labels)


def _aliases(names: Sequence[str], redactor: Redactor) -> tuple[str, ...]:
    aliases: list[str] = []
    for name in names:
        aliases.append(unused(redactor.alias(name), aliases))
    return tuple(aliases)
