"""Tell the owner where a rule may not do what they meant."""

from collections.abc import Iterable, Iterator, Sequence

from terra_site.site.publishing import Pattern
from terra_site.site.withholding.rules import MOST_LONGER_WORDS, Matches
from terra_site.userfiles import YamlFile


def rule_warnings(
    rules: Sequence[str | Pattern], met: Iterable[Matches], file: YamlFile
) -> Iterator[str]:
    matches = list(met)
    for number, rule in enumerate(rules):
        text = rule if isinstance(rule, str) else rule.regex
        if not any(number in each.used for each in matches):
            problem = f"'{text}' matches nothing that is published. Check its spelling."
            yield file.fault(["redact", number], problem)
        if longer := sorted({w for each in matches for w in each.longer_words.get(number, ())}):
            # A name's own forms, such as Annie, come before words that only happen to hold it.
            longer.sort(key=lambda word: not word.startswith(text.lower()))
            listed = ", ".join(longer[:MOST_LONGER_WORDS])
            more = " and more" if len(longer) >= MOST_LONGER_WORDS else ""
            problem = f"'{text}' is blanked as a whole word. These are left: {listed}{more}."
            yield file.fault(["redact", number], problem)
        if parts := sorted({word for each in matches for word in each.parts.get(number, ())}):
            problem = f"'{text}' is blanked only in full. These are left: {', '.join(parts)}."
            yield file.fault(["redact", number], f"{problem} Add any that should go too.")
