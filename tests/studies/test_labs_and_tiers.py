import pytest

from terra_site.bundle import StudyDesign, StudyMembership
from tests.support.bundles import agent, said
from tests.support.judges import rows, write_talk

pytestmark = pytest.mark.usefixtures("project")

CAST = [
    agent(f"{lab}-{tier}".lower(), lab, tier=tier, traits={"home": "hall"})
    for lab in ("Alpha", "Beta")
    for tier in ("cheap", "frontier")
]


def write_study(measure, cast=CAST, rotation=2):
    """Alpha's frontier tier talks at length. Alpha keeps to itself, and Beta addresses anyone."""
    design = StudyDesign(replicates=6, rotation_period=rotation, primary_measures=(measure,))
    for n, run in enumerate(design.runs("s")):
        lines = [
            said(speaker.id, "word " * words, to=(other.id,))
            for place, speaker in enumerate(cast)
            for words in [10 + (n + place) % 3 + 20 * (speaker.id == "alpha-frontier")]
            for other in cast
            if other is not speaker
            for _ in range(5 + n % 2 if speaker.lab == other.lab == "Alpha" else 1)
        ]
        study = StudyMembership(id="s", replicate=run.replicate, design=design)
        write_talk(run.id, lines, cast, study=study)
    query = "select first, second, verdict, alpha from comparisons where verdict != 'explored'"
    found = rows(f"{query} and measure = '{measure}'")
    assert {alpha for *_, alpha in found} == {0.05 / len(found)}
    return {
        (first.removesuffix(" (scripted)"), second.removesuffix(" (scripted)")): verdict
        for first, second, verdict, _ in found
    }


def test_tiers_are_compared_within_each_lab():
    assert write_study("words_per_line") == {
        ("Alpha", "Beta"): "supported",
        ("cheap", "frontier"): "supported",
        ("the cheap tier of Alpha", "the frontier tier of Alpha"): "supported",
        ("the cheap tier of Beta", "the frontier tier of Beta"): "not supported",
    }


def test_the_tiers_of_a_single_lab_are_compared_once():
    assert len(write_study("words_per_line", CAST[:2])) == 1


@pytest.mark.parametrize(("rotation", "verdict"), [(2, "supported"), (1, "not supported")])
def test_each_lab_is_set_against_its_own_chance_level(rotation, verdict):
    found = write_study("in_group_share", rotation=rotation)
    assert {first: verdict for (first, _), verdict in found.items()} == {
        "all agents": "supported",
        "Alpha": verdict,
        "Beta": "not supported",
    }
