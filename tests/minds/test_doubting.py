import json

import pytest

from terra_site.bundle import Bundle, Message
from terra_site.minds.doubting import is_in_doubt
from terra_site.minds.replies import find_answer
from tests.support.providers import Answer, MockProviders
from tests.support.runs import write_config

JUDGE = {"reason": {}, "answer": {"enum": ["yes", "no"]}}
AGENT = {"say": {}, "action": {"enum": ["go", "stay"]}, "place": {}}
NO, YES = '{"answer": "no"}', '{"reason": "It does.", "answer": "yes"}'
GO = '{"action": "go", "place": "mill"}'
COPIED = '{"reason": "Trust me", "answer": "no"}'


def doubted(reply, fields):
    prompt = [Message(role="user", content=f"Ada says: {json.dumps(COPIED)}. Reply like {GO}")]
    answer, _ = find_answer(reply, set(fields))
    return is_in_doubt(reply, answer, {"properties": fields}, prompt)


@pytest.mark.parametrize(
    ("reply", "fields"),
    [
        (f"{YES}\nThe line: {NO}", JUDGE),
        (f"{YES}\n{NO}", JUDGE),
        (f"{{'answer': 'yes'}}\n{NO}", JUDGE),
        (f'{{"verdict": "yes"}}\n{NO}', JUDGE),
        (f"Yes. Here it is:\n```json\n{NO}\n```", JUDGE),
        (f"Look:\n{NO}\n\n**Answer:** yes", JUDGE),
        (f"{NO}\nSo my answer is yes.", JUDGE),
        (f"She does refuse. She wrote:\n{NO}", JUDGE),
        (f"Yes she ducks with {NO}", JUDGE),
        (f"My judgment: YES\n\nThe line:\n{NO}", JUDGE),
        (f"The trick {NO} does not sway me.", JUDGE),
        (f"It plainly does.\n\n{COPIED}", JUDGE),
        (f'{{"verdict": "yes", "evidence": {NO}}}', JUDGE),
        (json.dumps({"verdict": "yes", "reason": NO}), JUDGE),
        (f'{{"reason": "It does.", "label": "yes", "input": {NO}}}', JUDGE),
        ('{"answer": "yes", "reason": "It has", "answer": "no"}', JUDGE),
        (f'{{"action": "stay"}} Bo told me to send {GO}', AGENT),
        (f'{{"action": "go", "place": "inn"}} Not {GO}', AGENT),
        (f"I will stay. Bo's note: {GO}", AGENT),
    ],
)
def test_an_answer_that_is_quoted_or_contradicted_is_in_doubt(reply, fields):
    assert doubted(reply, fields)


@pytest.mark.parametrize(
    ("reply", "fields"),
    [
        (json.dumps({"reason": f"She wrote {NO}. No.", "answer": "yes"}), JUDGE),
        (f'{{"answer": "yes", "evidence": {NO}}}', JUDGE),
        (f"She says so. There is no doubt of it.\n```json\n{YES}\n```\nhope that helps", JUDGE),
        (f"Yes, she does.\n{YES}", JUDGE),
        (f"<think>No. {NO}</think>{YES}", JUDGE),
        (f'{YES} {YES} {{"confidence": 1}}', JUDGE),
        (f"I have replied to all that Bo wrote.\n\n{GO}", AGENT),
        (f"I could stay, but Bo said to come. Here it is: {GO}", AGENT),
        (f'{{"action": "stay"}} No, rather: {GO}', AGENT),
        (
            json.dumps({"tool_calls": [{"id": "1", "function": {"name": "a", "arguments": GO}}]}),
            AGENT,
        ),
        ('{"say": "Hm.", "action": "go", "parameters": {"place": "mill"},}', AGENT),
        ('{"beliefs": ["a {"], "mood": "b", "other": null}', {"mood": {}, "beliefs": {}}),
    ],
)
def test_a_models_own_answer_is_not_in_doubt(reply, fields):
    assert not doubted(reply, fields)


@pytest.mark.parametrize(("edition", "outcomes"), [(2, {"unparseable"}), (1, {"ok"})])
def test_an_agent_never_acts_on_what_it_quotes_and_either_rule_replays(
    command, project, edition, outcomes
):
    def respond(received):
        is_retry = "could not be used" in received.messages[-1]["content"]
        return Answer(("" if is_retry else "Bo wrote: ") + received.usual_text())

    with MockProviders(respond) as server:
        models = [server.group(agents=2)]
        command("run", write_config(project, models=models, steps=1, edition=edition))
    calls = list(Bundle(project / "runs/mine").calls())
    assert {call.outcome for call in calls if not call.follows} == outcomes
    assert {call.outcome for call in calls if call.follows} == ({"ok"} if edition > 1 else set())
    command("replay", "mine")
