"""Keys and tokens, by the shapes that their issuers give them. One that is found stops the build.

A password inside an address has a sure place, so in a run it is blanked instead.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from terra_site.bundle.credentials import SECRET_PARAMETER
from terra_site.errors import BadInput
from terra_site.site.publishing import Pattern

_SHAPES = {
    **dict.fromkeys(("sk-", "glpat-", "GOCSPX-", "ya29."), r"[\w-]{20,}"),
    **dict.fromkeys(("AIza", "nvapi-", "tvly-", "github_pat_", "pypi-AgE"), r"[\w-]{30,}"),
    **dict.fromkeys(("xai-", "gsk_", "hf_", "r8_", "pplx-", "csk-", "npm_"), r"[A-Za-z0-9]{30,}"),
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"[A-Za-z0-9]{30,}"),
    **dict.fromkeys(("sk_live_", "sk_test_", "rk_live_", "whsec_"), r"[A-Za-z0-9]{20,}"),
    **dict.fromkeys(("dop_v1_", "shpat_", "dapi"), r"[0-9a-f]{32,}"),
    **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    "ABSK": r"[A-Za-z0-9+/]{60,}",
    "xox": r"[a-z]-(?=[\w-]*\d)[\w-]{15,}",
    "xapp-": r"\d-[\w-]{15,}",
    "eyJ": r"[\w-]{10,}\.[\w-]{8,}\.[\w.-]*",
    "SG.": r"[\w-]{20,}\.[\w-]{20,}",
    "hooks.slack.com/": r"\w+/[\w/]{20,}",
    "discord.com/api/webhooks/": r"\d+/[\w-]{20,}",
    "Bearer ": r"(?=[\w.+/-]*\d)[\w.+/-]{24,}",
    "PRIVATE KEY-----": r"(?:\s|\\+[nr])*[A-Za-z0-9+/]{20}[^-]*",
}
# The prefix must start a word (not `risk-`), which in JSON may follow an escape such as `\n`.
_PATTERNS = {
    f"{start}{rest}": re.compile(
        rf"{start}(?:(?<![A-Za-z0-9]{start})|(?<=\\[nrt]{start})){rest}".encode()
    )
    for start, rest in ((re.escape(prefix), rest) for prefix, rest in _SHAPES.items())
}
# Every shape holds a stretch this long without a space or a comma, as little other text does.
_LONG_WORD = b"x" * 20
_AS_WORDS = bytes(120 if re.match(rb"[\w.+/-]", bytes([byte])) else 32 for byte in range(256))
_MARGIN = 40

_PLACEHOLDER = r"(?![<{$*\[]|(?:your|my)?[_-]?(?:pass|password|pwd|secret|token|x+)@)"
CREDENTIAL_IN_ADDRESS = Pattern(
    regex=rf"(?i)(?<=://)(?:[\w.%+-]*:{_PLACEHOLDER}[^\s@\"'`<\\/?]+(?:@[\w%!$]+)*"
    rf"|[\w-]{{20,}})(?=@\w)"
    rf"|(?<=[?&;]){SECRET_PARAMETER}=(?=[\w%.+/-]*\d)[\w%.+/=-]{{12,}}"
)
_CREDENTIAL = re.compile(CREDENTIAL_IN_ADDRESS.regex.encode())
_ADDRESS = re.compile(rb'://[^\s"]*')


def check_no_key(file: Path, shown_as: Path) -> None:
    for lines_before, block in _blocks(file):
        if (at := _credential_in(block)) is not None:
            line = lines_before + block.count(b"\n", 0, at) + 1
            raise BadInput(
                f"{shown_as}:{line}: an address here holds a password or a key, so nothing was "
                "published. Revoke it. Then take it out of the address."
            )
        long_words = b"\n".join(_long_words(block))
        for shape, pattern in _PATTERNS.items():
            if pattern.search(long_words) and (match := pattern.search(block)):
                line = lines_before + block.count(b"\n", 0, match.start()) + 1
                raise BadInput(
                    f"{shown_as}:{line}: this holds something shaped like an API key "
                    f"('{match[0][:4].decode()}...'), so nothing was published. Revoke it. Then "
                    f"remove it, or add {{regex: '{shape}'}} under 'redact' in publish.yml."
                )


def holds_credential(file: Path) -> bool:
    return any(_credential_in(block) is not None for _, block in _blocks(file))


def _credential_in(block: bytes) -> int | None:
    """Where the first address starts that holds a password or a key."""
    addresses = _ADDRESS.finditer(block)
    return next((found.start() for found in addresses if _CREDENTIAL.search(found[0])), None)


def _blocks(file: Path) -> Iterator[tuple[int, bytes]]:
    lines_before = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 22) + stream.readline():
            yield lines_before, block
            lines_before += block.count(b"\n") if stream.peek(1) else 0


def _long_words(block: bytes) -> Iterator[bytes]:
    """Each with what stands before it. Searching only these is many times quicker."""
    words, end = block.translate(_AS_WORDS) + b" ", 0
    while (start := words.find(_LONG_WORD, end)) >= 0:
        end = words.find(b" ", start)
        yield block[max(start - _MARGIN, 0) : end]
