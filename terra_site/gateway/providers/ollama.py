"""What Ollama must be asked for, which LiteLLM leaves out. See `api/types.go` in its source."""

from math import ceil, log2

PROVIDERS = ("ollama", "ollama_chat")
# Otherwise it shortens a prompt, or forgets its start in mid-reply, and says nothing.
NO_CUTTING = {"truncate": False, "shift": False}
_SMALLEST_WINDOW = 8192


def window_for(tokens: float) -> int:
    """A value for `num_ctx`. It grows by doubling, since each change loads the model again."""
    return max(_SMALLEST_WINDOW, 1 << ceil(log2(tokens)))
