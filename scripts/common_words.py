"""Write `wordlists/by_frequency.txt`. Needs the extra `meaning`, and Hugging Face."""

import json
import re
import textwrap
from pathlib import Path

from huggingface_hub import hf_hub_download

TARGET = Path(__file__).parents[1] / "terra_site/analysis/wordlists/by_frequency.txt"
HEADING = (
    "# English words, commonest first: the order in which the vocabulary of OpenAI's GPT-2 (MIT)\n"
    "# holds them. Written by scripts/common_words.py.\n"
)


def main() -> None:
    file = Path(hf_hub_download("openai-community/gpt2", "vocab.json"))
    ranks = json.loads(file.read_text("utf-8"))
    # The vocabulary writes the space before a word as Ġ.
    words = [token[1:] for token in sorted(ranks, key=ranks.get) if re.fullmatch("Ġ[a-z]+", token)]
    TARGET.write_text(HEADING + textwrap.fill(" ".join(words), 100) + "\n", "utf-8")


if __name__ == "__main__":
    main()
