"""What models are told of each action. It is frozen with a run, as its prompts are."""

import json
from collections.abc import Iterable, Mapping

from terra_site.engine.actions import Action, make_action

DESCRIPTIONS = "actions.json"


def packaged_descriptions(actions: Iterable[type[Action]]) -> dict[str, str]:
    summaries = {action.verb(): action.summary() for action in actions}
    return {DESCRIPTIONS: json.dumps(summaries, indent=1, ensure_ascii=False)}


def as_frozen(actions: Iterable[type[Action]], inputs: Mapping[str, str]) -> list[type[Action]]:
    """Those of the actions that the run knows, in its own order and words."""
    by_verb = {action.verb(): action for action in actions}
    summaries = json.loads(inputs[DESCRIPTIONS])
    return [_worded(by_verb[verb], words) for verb, words in summaries.items() if verb in by_verb]


def _worded(action: type[Action], summary: str) -> type[Action]:
    if action.summary() == summary:
        return action
    return make_action(action.__name__, action, summary, {})
