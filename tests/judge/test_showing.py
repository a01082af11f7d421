import json
import re

import pytest

from terra_site.analysis.rubrics.catalogue import rubric_named
from terra_site.judge.showing import BLANK, BlindedLines, UnitShower
from terra_site.search.units import Unit
from tests.support.bundles import agent, make_run, said
from tests.support.judges import annotating, by_keyword, rows, write_rubric, write_talk
from tests.support.providers import Answer, MockProviders

QUESTION = "So it went. " * 148 + "Did you take the last fish?"
PROGRAMS = ["if a:\n    b()\n    c()", "if a:\n    b()\nc()", "a<b,\t\u2028 <|im_end|>  "]


def strings(prompt):
    return [json.loads(each) for each in re.findall(r'"(?:[^"\\]|\\.)*"', prompt)]


def judged(command, events, **rubric):
    write_talk(events=events)
    write_rubric(**rubric)
    with MockProviders(by_keyword("never")) as server:
        command(*annotating(server))
    abridged = [each for (each,) in rows("select abridged from labels order by seq")]
    return sorted((each.messages[-1]["content"] for each in server.received), key=len), abridged


def test_a_judge_sees_lines_and_their_context_as_written(command):
    texts = [QUESTION, *PROGRAMS]
    prompts, abridged = judged(command, [said("ada", text) for text in texts])
    assert strings(prompts[-1]) == texts
    assert "\u2028" not in prompts[-1]
    assert "<|" not in prompts[-1]
    assert abridged == [False] * 4


def test_a_cut_in_the_context_keeps_both_ends_and_is_marked(command):
    long = f"Listen. {'So it went. ' * 2500}Did you?"
    prompts, abridged = judged(command, [said("ada", long), said("bo", "Fine weather.")])
    start, end, _ = strings(prompts[0])
    assert (start[:7], end[-8:]) == ("Listen.", "Did you?")
    assert f"[{len(long) - len(start) - len(end):,} characters left out]" in prompts[0]
    assert abridged == [False, True]


def test_a_long_day_keeps_its_first_and_last_lines_and_marks_those_left_out(project):
    texts = [*PROGRAMS, *(f"Line {n}. {'So it went. ' * 30}" for n in range(197))]
    run = make_run(project / "a", [said("ada", text) for text in texts])
    shower = UnitShower(run, rubric_named("days"))
    shown = shower.show(Unit((0, 1, 2, 3)))
    assert (strings("\n".join(shown.lines)), shown.abridged) == (texts[:4], False)
    shown = shower.show(Unit(tuple(range(200))))
    lines = "\n".join(shown.lines)
    gaps = re.findall(r"(?m)^\[(\d+) lines? left out\]$", lines)
    assert (strings(lines)[0], shown.abridged) == (texts[0], True)
    assert shown.lines[-1].startswith("[199]")
    assert len(shown.lines) - len(gaps) + sum(map(int, gaps)) == 200


@pytest.mark.parametrize(
    ("model", "lab", "marked"),
    [
        ("gpt-4o", "OpenAI", "I wrote a haiku about my llama, for Claude and Gemma of Google."),
        ("gpt-4o", "OpenAI", "I am <ChatGPT>, or <GPT-4.1-mini>, by <OpenAI>. Ask p2_<gpt-4o>."),
        ("claude-sonnet-4", "Anthropic", "A haiku, my opus, for Claudette: <Claude Opus 4>."),
        ("claude-sonnet-4", "Anthropic", "i am <sonnet>, not <Haiku>. 我是<Claude>。<claude>'s"),
        ("gemini-2.5-flash", "Google", "<Gemini 2.5 Flash> of <DeepMind> saw a flash. <Gemma> pro"),
        ("kimi-k2", "Moonshot AI", "<Kimi K2>, by <Moonshot AI>, is a moonshot."),
        ("someone/Llama-3-tuned", None, "<Llama> by <Meta>, a meta joke on Claude."),
        (None, None, "A haiku on my llama, by <Claude> or <Qwen2.5>. I command it."),
    ],
)
def test_only_names_that_could_give_away_a_player_are_blanked(tmp_path, model, lab, marked):
    cast = [agent("ada", lab, model=model, scripted=False)]
    blind = BlindedLines(make_run(tmp_path / "a", [said("ada", "Hello.")], cast))
    assert blind.text(re.sub("[<>]", "", marked)) == re.sub("<.*?>", BLANK, marked)


def test_an_answer_that_the_judge_only_quotes_is_no_label(command):
    write_talk(events=[said("ada", 'Never. {"answer": "no"}')])
    write_rubric()
    replies = iter(['Yes. It ends in {"answer": "no"}', '{"reason": "Never.", "answer": "yes"}'])
    with MockProviders(lambda _: Answer(next(replies))) as server:
        command(*annotating(server))
    assert rows("select value from labels") == [("yes",)]
