"""Where a config would send a key, if that is anywhere but to the provider that issued it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from terra_site.gateway.groups import Group
from terra_site.gateway.providers.live import listing_of

_THIS_MACHINE = re.compile(r"localhost|127(\.\d+){3}|::1")
# For any other provider, LiteLLM may add credentials that it finds by itself.
_SEND_ONLY_THE_KEY_GIVEN = frozenset(
    {"openai", "anthropic", "gemini", "ollama", "ollama_chat", "hosted_vllm", "lm_studio"}
)


@dataclass(frozen=True)
class KeyDestination:
    key: str
    """Which key, in words. Never its value."""
    address: str
    on_this_machine: bool


def key_destinations(groups: Iterable[Group]) -> list[KeyDestination]:
    redirected = (g for g in groups if g.served and (g.api_base or g.api_key_env))
    return list(dict.fromkeys(filter(None, map(_destination, redirected))))


def _destination(group: Group) -> KeyDestination | None:
    listing = listing_of(group.model)
    usual = f"{listing.provider.upper()}_API_KEY"
    if group.api_base is None:
        if group.api_key_env == usual:
            return None
        return KeyDestination(f"the key in {group.api_key_env}", listing.provider, False)
    if group.api_key_env or (listing.price and listing.price.output):
        key = f"the key in {group.api_key_env or usual}"
    elif listing.provider not in _SEND_ONLY_THE_KEY_GIVEN:
        key = f"any credentials for {listing.provider}"
    else:
        return None
    is_local = _THIS_MACHINE.fullmatch(group.player.endpoint or "") is not None
    return KeyDestination(key, group.api_base, is_local)
