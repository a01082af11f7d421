"""Tell a model's reasoning from its answer, where both came as one text."""

import re
from typing import NamedTuple

from terra_site.bundle.calls import Call

_NAME = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|scratchpad)"
_OPENS = (
    rf"<{_NAME}>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>"
    r"|<\|channel>thought|(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>"
)
_CLOSES = (
    rf"</{_NAME}>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>|<channel\|>"
    r"|(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>"
)
_STRING = r'"(?:[^"\\]|\\.)*+(?:"|\Z)'
# A JSON field's value, even in an object that is cut off or broken; or a tag in quotation marks.
_QUOTED = (
    rf'"\w+"\s*+:\s*+(?:{_STRING}|\[\s*+{_STRING}(?:\s*+,\s*+{_STRING})*+)'
    rf"""|(?P<mark>[`"'])(?:{_OPENS}|{_CLOSES})(?P=mark)"""
)
_TOKEN = re.compile(rf"{_QUOTED}|(?P<opens>{_OPENS})|(?P<closes>{_CLOSES})", re.I | re.S)
_CLOSE = re.compile(_CLOSES, re.I)
# A model that runs on past its answer scatters these. No chat template opens one.
_STRAY = re.compile(r"</(?!THINK>)[A-Z]+>")
_MID_SENTENCE = re.compile(r"[^\W\d] ")
_ANSWER_TAGS = re.compile(
    r"\A(?:<answer>|<\|(?:begin_of_solution|START_RESPONSE)\|>)"
    r"|(?:</answer>|<\|(?:end_of_solution|END_RESPONSE|return)\|>)\Z"
)


class SplitReply(NamedTuple):
    answer: str
    reasoning: str | None


def split_reasoning(text: str) -> SplitReply:
    """A text with no reasoning in it is the answer, unchanged.

    All that precedes a lone closing tag is reasoning, since a chat template may supply the opening
    one. So is all that follows an opening tag that never closes, unless it stands in mid-sentence.
    """
    if not ("<" in text or "◁" in text or "think]" in text.lower()):
        return SplitReply(text, None)
    answer: list[str] = []
    thoughts: list[str] = []
    taken = position = 0
    can_close = True
    while token := _TOKEN.search(text, position):
        position = token.end()
        before = slice(taken, token.start())
        if token["closes"] and not _STRAY.fullmatch(token["closes"]):
            thoughts += [*answer, text[before]]
            answer, taken = [], position
        elif token["opens"]:
            close = _CLOSE.search(text, position) if can_close else None
            can_close = close is not None
            if close or not _MID_SENTENCE.fullmatch(text, max(0, before.stop - 2), before.stop):
                answer.append(text[before])
                thoughts.append(text[position : close.start() if close else None])
                taken = position = close.end() if close else len(text)
    if not thoughts:
        return SplitReply(text, None)
    words = _ANSWER_TAGS.sub("", "".join([*answer, text[taken:]]).strip()).strip()
    return SplitReply(words, "\n\n".join(filter(None, map(str.strip, thoughts))) or None)


def reasoning_of(call: Call) -> str | None:
    """An older bundle, or an imported one, may have it inside the reply."""
    return call.reasoning or split_reasoning(call.reply).reasoning
