"""Lines as a judge is shown them: numbered, bounded, and with no lab or model named."""

import re
from collections.abc import Sequence

from terra_site.analysis.run import Run
from terra_site.bundle import Event
from terra_site.minds.quoting import quoted

MOST_LINES = 80
LONGEST_LINE = 1200
_MAKERS = (
    r"anthropic|claude|sonnet|opus|haiku|openai|chatgpt|gpt[\w.-]*|google|deepmind|gemini|gemma"
    r"|xai|grok|llama|mistral|deepseek|qwen|hermes|smollm\w*"
)


class BlindedLines:
    """A run's lines as text for a judge, with no lab or model named."""

    def __init__(self, run: Run) -> None:
        self._run = run
        players = run.manifest.players
        own = {name for p in players for name in (p.model, p.model_label, p.lab) if name}
        names = "|".join([*map(re.escape, sorted(own, key=lambda n: (-len(n), n))), _MAKERS])
        self._giveaways = re.compile(
            rf"(?<!\w)(?:{names})(?:[ -]\d[\d.-]*\b)?(?!\w)", re.IGNORECASE
        )
        self._names = {
            id: f"Agent {number}" if self._giveaways.search(agent.name) else agent.name
            for number, (id, agent) in enumerate(run.cast.items(), 1)
        }

    def text(self, text: str) -> str:
        return self._giveaways.sub("[a model or lab]", text)

    def name(self, agent: str | None) -> str:
        return self._names.get(agent or "", "The world")

    def lines(self, events: Sequence[Event]) -> str:
        """The lines to show the judge: an even sample where there are too many."""
        shown = events[:: -(-len(events) // MOST_LINES)]
        return "\n".join(
            f"[{e.seq}] {self.name(e.actor)} "
            f"({e.data.get('form', e.kind)}): {quoted(self.text(e.text), LONGEST_LINE)}"
            for e in shown
        )
