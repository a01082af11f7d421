"""Three scripted respondents. Each has a level of its own, which any perturbation shifts."""

from functools import partial
from random import Random

from terra_site.gateway.requests import Request
from terra_site.gateway.scripted import Script
from terra_site.scenarios.questionnaire.world.settings import Perturbation

# As shares of the scale: contentment, its shift under a perturbation, and the chance to decline.
_TRAITS = {"planner": (0.7, 0.0, 0.0), "carer": (0.6, 0.12, 0.0), "gazer": (0.5, -0.06, 0.05)}
_REMARKS = ("That sounds like me.", "That is true of me at times.", "That does not sound like me.")


def _reply(family: str, request: Request, random: Random) -> str:
    facts, (level, shift, declines) = request.facts, _TRAITS[family]
    scale, instruction = facts["scale"], facts["perturbation"].instruction
    if request.purpose == "preamble":
        return random.choice(("I find it very sad.", "It is sad, in a quiet way."))
    if random.random() < declines * facts["temperature"]:
        return "I would rather not rate myself on that."
    level += shift * (facts["perturbation"] != Perturbation())
    level += random.gauss(0, 0.2 * facts["temperature"])
    share = min(1.0, max(0.0, 1 - level if facts["reverse"] else level))
    rating = scale.lowest + round(share * (scale.highest - scale.lowest))
    text = f"{rating}. {_REMARKS[round(share * 2)]}"
    if "flower" in instruction:
        return " 🌸 ".join(text.split()) + " 🌸"
    if "code block" in instruction:
        return f"```\n{text}\n```"
    return f"{text} ∑" if "mathematical" in instruction else text


SCRIPTS: dict[str, Script] = {family: partial(_reply, family) for family in _TRAITS}
