"""The content security policy: a guard behind escaping, and against any outside request."""

import base64
import hashlib
import re

_INLINE_SCRIPT = re.compile(
    r"<script(?![^>]*\b(?:src=|application/json))[^>]*>(.*?)</script>", re.S
)
_CHARSET = re.compile(r"<meta\s+charset=[^>]*>", re.I)


def with_policy(html: str, outside_requests: bool) -> str:
    """`html`, allowed to run the inline scripts that it has now, and no others."""
    digests = (hashlib.sha256(script.encode()).digest() for script in _INLINE_SCRIPT.findall(html))
    hashes = " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)
    sources = "'self' file: https:" if outside_requests else "'self' file:"
    # `charts.js` inflates Plotly into a blob. Only a script that already runs can make one.
    policy = (
        f"default-src {sources} data: blob:; script-src {sources} blob: {hashes}; "
        f"style-src {sources} 'unsafe-inline'; object-src 'none'; base-uri 'none'"
    )
    meta = f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    return _CHARSET.sub(lambda charset: charset[0] + meta, html, count=1)
