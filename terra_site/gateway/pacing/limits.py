"""The `limits` section of a config. None of it changes what happens in a run."""

from typing import TypeVar

from pydantic import Field

from terra_site.userfiles import Settings

USUAL_CONCURRENCY = 32
# With the usual limits, a try on the flex tier may take 15 minutes, and a call an hour.
FLEX_TIMEOUT_FACTOR = 5
FLEX_PATIENCE_FACTOR = 12
R = TypeVar("R", bound="Rates")


class Rates(Settings):
    concurrency: int | None = Field(default=None, ge=1, le=1000)
    """The most calls in flight to one provider, by default 32. Fewer while it struggles."""
    requests_per_minute: float | None = Field(default=None, gt=0)
    """Calls to one provider are spaced evenly to stay under this."""
    tokens_per_minute: float | None = Field(default=None, gt=0)
    """Likewise, counting each call's estimated input and its whole token cap."""


class Limits(Rates):
    providers: dict[str, Rates] = {}
    """Other rates for single providers, by the first part of a model id, such as `anthropic`."""
    timeout_seconds: float = Field(default=180, gt=0)
    """How long one try may take. Five times this on the flex tier."""
    patience_seconds: float = Field(default=300, ge=0)
    """How long a call may keep failing before the run pauses. Twelve times this on flex."""
    missed_turns: int = Field(default=5, ge=1)
    """The run pauses when an agent has missed this many turns in a row."""

    def shared_by(self, workers: int) -> "Limits":
        """One process's share of the limits, where several call the same providers."""
        providers = {name: _part(rates, workers) for name, rates in self.providers.items()}
        whole = self.model_copy(update={"concurrency": self.concurrency or USUAL_CONCURRENCY})
        return _part(whole, workers).model_copy(update={"providers": providers})

    def rates_for(self, provider: str) -> Rates:
        own = self.providers.get(provider, Rates())
        return self.model_copy(update=own.model_dump(exclude_none=True))


def _part(rates: R, workers: int) -> R:
    parts = {
        name: value / workers for name in Rates.model_fields if (value := getattr(rates, name))
    }
    if "concurrency" in parts:
        parts["concurrency"] = max(1, int(parts["concurrency"]))
    return rates.model_copy(update=parts)
