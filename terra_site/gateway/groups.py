"""A group: one entry of a config's `models`, and the agents that it plays."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from terra_site.bundle import Player
from terra_site.bundle.labs import lab_of

SCRIPTED_PREFIX = "scripted/"

Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Settings(BaseModel):
    """The base of all that a user configures: a misspelt key is an error, never ignored."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )


class Price(Settings):
    input: float = Field(ge=0)
    """US dollars per million input tokens."""
    output: float = Field(ge=0)
    """US dollars per million output tokens."""


class Group(Settings):
    model: Label
    """A LiteLLM model id, such as `anthropic/claude-haiku-5-5`, or `scripted/NAME`."""
    agents: int = Field(default=1, ge=1, le=1000)
    """How many agents this model plays."""
    lab: Label | None = None
    """Who made the model. Taken from the model id where that is certain."""
    tier: Label | None = None
    """Any label, such as `cheap`, `middle` or `frontier`."""
    api_base: str | None = None
    """The address of a server other than the provider's own."""
    api_key_env: str | None = None
    """The name of the environment variable that holds the key. Never the key itself."""
    price: Price | None = None
    """Needed under a budget if LiteLLM knows no price for the model."""
    mock: bool = False
    """The server is a stand-in, not the named model. Every page then says so."""
    temperature: float | None = Field(default=None, ge=0, le=2)
    """Used where the scenario sets none. By default, the provider's own."""
    max_tokens: int | None = Field(default=None, ge=1)
    """Room for a reply, reasoning included. A reply that is cut off is asked again with more."""

    @property
    def scripted(self) -> bool:
        return self.model.startswith(SCRIPTED_PREFIX)

    @property
    def player(self) -> Player:
        server = urlsplit(self.api_base).hostname if self.api_base else None
        return Player(
            model=self.model,
            lab=self.lab or self._default_lab(),
            tier=self.tier,
            scripted=self.scripted,
            mock=self.mock,
            endpoint=server,
        )

    def _default_lab(self) -> str | None:
        if self.scripted:
            return self.model.removeprefix(SCRIPTED_PREFIX).capitalize()
        return lab_of(self.model)
