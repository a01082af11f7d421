"""API keys: which one a group's server is sent, and how they are kept out of all that is stored."""

import configparser
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from terra_site.bundle.events import storable
from terra_site.gateway.groups import Group, Unusable
from terra_site.gateway.providers.live import listing_of, missing_variables

# Sent where no key is due, or LiteLLM would fall back on the provider's real one.
NO_KEY = "no-key"
REDACTED = "[API key]"
# A shorter value, such as "ollama", may be an ordinary word, and a model's words stay as they are.
SHORTEST_SECRET_IN_A_REPLY = 12
SHORTEST_SECRET_IN_AN_ERROR = 4

_THIS_MACHINE = re.compile(r"localhost|127(\.\d+){3}|::1")
_HOLDS_A_SECRET = re.compile(r"(KEY|TOKEN|SECRET)$|BEARER_TOKEN")
_AWS_PROVIDERS = ("bedrock", "sagemaker")
_AWS_BEARER_TOKEN = "AWS_BEARER_TOKEN_BEDROCK"

_AWS_FILES = {
    "AWS_CONFIG_FILE": "~/.aws/config",
    "AWS_SHARED_CREDENTIALS_FILE": "~/.aws/credentials",
}
_AWS_SECRETS = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token")
_AWS_SOURCES = ("sso_session", "sso_start_url", "login_session", "credential_process", "role_arn")
# For any other provider, LiteLLM may add credentials that it finds by itself.
_SEND_ONLY_THE_KEY_GIVEN = frozenset(
    {"openai", "anthropic", "gemini", "ollama", "ollama_chat", "hosted_vllm", "lm_studio"}
)


class MissingKey(Unusable):
    """The variable that should hold a group's key is not set."""


def key_for(group: Group) -> str | None:
    """The group's key. None leaves it to LiteLLM, which knows each provider's variables."""
    if group.api_key_env:
        return _named_key(group.api_key_env)
    if group.api_base:
        return _key_for_another_server(group)
    variable = _usual_variable(group)
    if key := _value_of(variable):
        return key
    if listing_of(group.model).provider in _AWS_PROVIDERS:
        return _key_for_aws(group)
    # LiteLLM takes a variable that is set but empty for a key.
    if missing := [variable] if variable in os.environ else missing_variables(group.model):
        wanted = variable if variable in missing else ", ".join(missing)
        raise MissingKey("model", f"{group.model} needs a key. Set {wanted}.")
    return None


def _key_for_aws(group: Group) -> str | None:
    if token := _value_of(_AWS_BEARER_TOKEN):
        return token
    in_profile = any(map(_aws_profile().get, (*_AWS_SECRETS, *_AWS_SOURCES)))
    if missing_variables(group.model) and not in_profile:
        raise MissingKey(
            "model",
            f"{group.model} needs a key. Set {_AWS_BEARER_TOKEN}, or AWS_ACCESS_KEY_ID and "
            "AWS_SECRET_ACCESS_KEY, or run `aws configure`.",
        )
    return None


def _named_key(variable: str) -> str:
    if key := _value_of(variable):
        return key
    raise MissingKey(
        "api_key_env", f"{variable} is not set. Set it to the key: export {variable}=..."
    )


def _key_for_another_server(group: Group) -> str:
    """Only a server on this machine that stands in for the provider's own model gets its key."""
    variable, host = _usual_variable(group), group.player.endpoint or ""
    price = listing_of(group.model).price
    if price is None or not price.output:
        return NO_KEY
    if _THIS_MACHINE.fullmatch(host):
        return _value_of(variable) or NO_KEY
    raise Unusable(
        "api_base",
        f"say which key {host} may be sent: add 'api_key_env: {variable}', or another variable.",
    )


def _usual_variable(group: Group) -> str:
    return f"{listing_of(group.model).provider.upper()}_API_KEY"


def _value_of(variable: str) -> str:
    return os.environ.get(variable, "").strip()


class Scrubber:
    """Removes keys from text: the groups' own, and any variable that is named like one."""

    def __init__(self, groups: Iterable[Group]) -> None:
        groups = list(groups)
        named = {group.api_key_env for group in groups}
        values = {
            _value_of(name) for name in os.environ if name in named or _HOLDS_A_SECRET.search(name)
        }
        if any(group.model.partition("/")[0] in _AWS_PROVIDERS for group in groups):
            values |= {value for name, value in _aws_profile().items() if name in _AWS_SECRETS}
        self._secrets = sorted(values, key=lambda secret: (-len(secret), secret))

    def reply(self, text: str) -> str:
        return self._without(text, SHORTEST_SECRET_IN_A_REPLY)

    def error(self, text: str) -> str:
        return self._without(text, SHORTEST_SECRET_IN_AN_ERROR)

    def _without(self, text: str, shortest: int) -> str:
        for secret in self._secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, REDACTED)
        return storable(text)


def _aws_profile() -> dict[str, str]:
    """The settings of the AWS profile in use, read from files: boto3 would ask the network."""
    name = os.environ.get("AWS_PROFILE") or os.environ.get("AWS_DEFAULT_PROFILE") or "default"
    files = configparser.RawConfigParser(strict=False)
    for variable, usual in _AWS_FILES.items():
        with suppress(configparser.Error, UnicodeError, RuntimeError):
            files.read(Path(os.environ.get(variable) or usual).expanduser())
    sections = [section for section in (f"profile {name}", name) if section in files]
    return {key: value for section in sections for key, value in files.items(section)}


@dataclass(frozen=True)
class KeyDestination:
    key: str
    """Which key, in words. Never its value."""
    address: str
    on_this_machine: bool


def key_destinations(groups: Iterable[Group]) -> list[KeyDestination]:
    """Where the groups would send a key, other than to the provider that issued it."""
    redirected = (g for g in groups if g.served and (g.api_base or g.api_key_env))
    return list(dict.fromkeys(filter(None, map(_destination, redirected))))


def _destination(group: Group) -> KeyDestination | None:
    listing = listing_of(group.model)
    usual = _usual_variable(group)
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
