"""Credentials inside an address, which neither a bundle nor a site should hold."""

import re

SECRET_PARAMETER = (
    r"(?:[\w.-]*?(?:token|secret|signature|credential|password|passwd|apikey|accesskey\w*)"
    r"|(?:[\w.-]*[_.-]|rl)?(?:key|sig|auth|pass|pwd|jwt|code))"
)

_USER = re.compile(r"(?<=://)(?:[^\s/:@\[]*:(?!\d+/)[^\s@]*(?:@[^\s/@]*)*|[^\s/?#]*)@")
_PARAMETER = re.compile(rf"(?<=[?&#;]){SECRET_PARAMETER}=[^\s&#\"'<>]*&?", re.IGNORECASE)
_ADDRESS = re.compile(r"://\S+")


def without_credentials(text: str) -> str:
    """Remove the user, the password and any key in the query from each address in the text."""

    def plain(address: re.Match[str]) -> str:
        bare, removed = _PARAMETER.subn("", _USER.sub("", address[0], 1))
        return bare.rstrip("?&#") if removed else bare

    return _ADDRESS.sub(plain, text)
