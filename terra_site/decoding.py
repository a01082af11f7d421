"""The encoding of a file that a person saved."""

from charset_normalizer import CharsetMatch, from_bytes

from terra_site.errors import BadInput

# Best first. Among all code pages, a few accents fit many, and the wrong one garbles silently.
# So does the library's own ranking, which takes a model's `P1→5` in UTF-8 for Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_MOST_CHAOS = 0.3


def readings(content: bytes) -> list[CharsetMatch]:
    """Each way in which the bytes decode without a fault, best first. `str` gives one's text."""
    found = from_bytes(content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    return sorted(found, key=lambda reading: _ENCODINGS.index(reading.encoding))


def encoding_of(sample: bytes) -> str:
    """The codec for a file that starts with `sample`. One that is no text fails to decode."""
    for reading in readings(sample):
        if reading.encoding != "cp1252" or reading.chaos < _MOST_CHAOS:
            return "utf_8_sig" if reading.encoding == "utf_8" and reading.bom else reading.encoding
    return "utf_8"


def not_text(name: object) -> BadInput:
    return BadInput(f"{name}: not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
