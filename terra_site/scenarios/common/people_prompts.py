"""The prompts of people who remember, talk and act. A scenario adds what is its own."""

from pathlib import Path

from terra_site.minds.prompts import packaged_prompts


def people_prompts(scenario_folder: Path) -> dict[str, str]:
    return packaged_prompts(Path(__file__).parent) | packaged_prompts(scenario_folder)
