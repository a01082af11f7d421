import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from terra_site.minds.replies import Unparseable, find_answer

NAMES = {"action", "place", "say"}
GO = {"action": "go", "place": "mill"}
TEXT = json.dumps(GO)


@pytest.mark.parametrize(
    "reply",
    [
        *(json.dumps({name: GO}) for name in ("parameters", "Réponse", "action", "$PARAMETER")),
        json.dumps({"name": "reply", "arguments": TEXT}),
        json.dumps({"tool_calls": [{"function": {"name": "reply", "arguments": TEXT}}]}),
        json.dumps({"action": "go", "parameters": {"place": "mill"}}),
        json.dumps([GO]),
        json.dumps([{"reply": [GO]}]),
        json.dumps([TEXT]),
        json.dumps(TEXT),
        json.dumps(json.dumps(GO, indent=2)),
        json.dumps(f"```json\n{TEXT}\n```"),
        '{"action": "go", "place": "mill",\n}',
        f'Here it is: ```json\n{{"reply": {TEXT},}}\n``` {{"confidence": 1}}',
        f'{{"action": "stay"}} No, rather: {TEXT}',
        f'<think>{{"action": "stay"</think>{TEXT}',
        f"{{{TEXT}}}",
    ],
)
def test_an_answer_is_unwrapped_and_counted_as_repaired(reply):
    fields, repaired = find_answer(reply, NAMES)
    assert (fields["action"], fields["place"], repaired) == ("go", "mill", True)


def action_in(reply):
    try:
        return find_answer(reply, NAMES)[0].get("action")
    except Unparseable:
        return None


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        (f'{{"action":"stay","plan":{TEXT},}}', "stay"),
        (f'{{"plan":[{TEXT},],"action":"stay"}}', "stay"),
        (f'{{"action":"stay","parameters":{TEXT}}}', "stay"),
        (f'{{"action":"stay"}},"plan":{TEXT}}}', "stay"),
        (json.dumps({"action": "stay", "say": TEXT}), "stay"),
        (f'{{"action":"stay","plan":{TEXT}', None),
        (f'{{"action":"stay" "plan":{TEXT}}}', None),
        (f"{{'action':'stay','plan':{TEXT}}}", None),
        (f'{{action: "stay", plan: {TEXT}}}', None),
        (f'{{"say":"Later.","plan":{TEXT}}}', None),
        (f'{{"now":{{"action":"stay"}},"then":{TEXT}}}', None),
        (f'[{{"action":"stay"}},{TEXT}]', None),
        (f'{TEXT} No, rather: {{"action":"sta', None),
        ('{"a":' * 100_000, None),
        ('"{\\"' * 50_000, None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_nested_object_or_a_draft_is_never_the_answer(reply, action):
    assert action_in(reply) == action


@given(st.text(alphabet='{}[]",:\\ action'))
def test_words_are_kept_as_they_are(words):
    answer = {"action": "stay", "say": words}
    assert find_answer(json.dumps(answer), NAMES) == (answer, False)
    assert find_answer(json.dumps({"reply": answer})[:-1] + ",}", NAMES) == (answer, True)
