"""The owner's pins, hidden quotes and citations, carried over from the archive to the site."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from terra_site.analysis.language.verbatim import verbatim_span
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.errors import TerraError
from terra_site.site.publishing import Publishing, QuoteChoice, QuoteChoices
from terra_site.site.withholding.exclusions import ancestors
from terra_site.site.withholding.rules import Redactor


def shown_words(run: Path, seq: int, words: str, redactor: Redactor) -> str:
    """Words of a line in the archive, as the published line has them."""
    line = _line(run, seq)
    if (cited := verbatim_span(line, words)) is None:
        return redactor.text(words)
    start = line.index(cited)
    end = start + len(cited)
    inside = [(a, b) for a, b in redactor.spans(line) if a < end and start < b]
    return redactor.blanked(cited, [(max(a - start, 0), b - start) for a, b in inside])


def shown_choices(
    publishing: Publishing, archive: Mapping[str, Path], parents: Mapping[str, str]
) -> QuoteChoices:
    """Pins in their redacted words; and each hidden line in every run that is kin to its own."""
    redactor, choices = Redactor(publishing.redact), publishing.quotes
    pins = [
        pin.model_copy(
            update={"words": shown_words(archive[pin.run], pin.seq, pin.words, redactor)}
        )
        if pin.words and pin.run in archive
        else pin
        for pin in choices.pin
    ]
    return QuoteChoices(
        pin=pins, hide=[*choices.hide, *_hidden_in_kin(publishing, archive, parents)]
    )


def _hidden_in_kin(
    publishing: Publishing, archive: Mapping[str, Path], parents: Mapping[str, str]
) -> Iterator[QuoteChoice]:
    founders = {run: [run, *ancestors(run, parents)][-1] for run in archive}
    hidden = [(c, _line(archive[c.run], c.seq)) for c in publishing.quotes.hide if c.run in archive]
    for run, path in archive.items():
        texts = {text for c, text in hidden if c.run != run and founders[c.run] == founders[run]}
        if texts and run not in publishing.exclude:
            seqs = {e.text: e.seq for e in Run(Bundle(path)).own_words if e.text in texts}
            yield from (QuoteChoice(run=run, seq=seq) for seq in seqs.values())


def _line(run: Path, seq: int) -> str:
    with suppress(TerraError, StopIteration):
        return next(islice(Bundle(run).events(), seq, None)).text
    return ""
