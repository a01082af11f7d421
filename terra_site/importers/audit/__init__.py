"""Check a reading against the files that it was made from.

This is the last guard against a wrong import that reports success. So it sees only the raw files
and the bundles, and shares no code or list of words with the readers, whose mistakes it would
repeat. Each check looks for a kind of fault, and none knows a source.
"""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from terra_site.bundle import Bundle
from terra_site.importers.audit import losses, speakers, speech
from terra_site.importers.audit.evidence import Evidence, Finding
from terra_site.importers.audit.kept import Kept
from terra_site.importers.audit.raw import Raw
from terra_site.importers.audit.text import quoted

__all__ = ["Audit", "Finding"]

MOST_OF_A_CHECK = 3

_CHECKS = {
    "speaker": speakers.false_speakers,
    "wrong speaker": speakers.wrong_speakers,
    "narrator": speakers.talk_of_a_narrator,
    "private": speech.private_speech,
    "action": speech.actions_and_speech_confused,
    "missed": losses.false_missed_turns,
    "twice": speech.lines_twice,
    "deeds": losses.dropped_deeds,
    "unread": losses.unread_prose,
}


class Audit:
    """Note every run that was read from `files`, and then ask for the findings."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._files, self._kept = list(dict.fromkeys(files)), Kept()

    def note(self, bundle: Bundle) -> None:
        """The bundle may be moved or deleted afterwards."""
        self._kept.add(bundle)

    def findings(self) -> list[Finding]:
        """The gravest come first."""
        if not self._kept.runs:
            return []
        raw = Raw(self._files, self._kept.ignored_fields, self._kept.skipped_types)
        evidence = Evidence(raw, self._kept)
        return [
            Finding(check, sentence, place, example and quoted(example))
            for check, find in _CHECKS.items()
            for sentence, place, example in islice(find(evidence), MOST_OF_A_CHECK)
        ]
