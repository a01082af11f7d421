"""The prompts of people who remember, talk and act."""

from pathlib import Path

from terra_site.minds.prompts import packaged_prompts


def people_prompts(scenario_folder: Path) -> dict[str, str]:
    return packaged_prompts(Path(__file__).parent) | packaged_prompts(scenario_folder)
