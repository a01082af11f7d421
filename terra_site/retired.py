"""What a released Terra offered, and nothing in it uses any more. See `moved.py`."""

from terra_site.analysis.measure import headline_measures
from terra_site.analysis.quotes.wording import FIRST_PERSON
from terra_site.scenarios.common.naming import Named
from terra_site.scenarios.common.personas import check_names
from terra_site.tokens import word_list
from terra_site.userfiles import YamlFile

HEADLINES = tuple(measure.name for measure in headline_measures())

MOST_PAGES = 10

CUES = {
    "insight": (1.0, "a turn of mind"),
    "feeling": (1.0, "strong feeling"),
    "conflict": (0.8, "a conflict or a paradox"),
    "values": (0.8, "a statement of value"),
}
USUAL_LENGTH = 30
AFTERMATH_LINES = 12


def cue_words() -> frozenset[str]:
    return FIRST_PERSON.union(*map(word_list, CUES))


def refuse_twins(file: YamlFile, ids: list[str]) -> None:
    with file.placing():
        check_names([Named(name=id) for id in ids])
