"""The state of the town: its citizens, its constitution, and the things that they make."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from math import ceil
from typing import Any

from terra_site.bundle.events import day_of
from terra_site.bundle.names import slug, unused
from terra_site.gateway.groups import Label
from terra_site.minds.quoting import quoted
from terra_site.scenarios.common.naming import Named
from terra_site.scenarios.common.places import Location, Map
from terra_site.scenarios.common.state import BaseState, Need, Person
from terra_site.scenarios.town.world.settings import ConstitutionArticle, TownConfig
from terra_site.userfiles import Settings

NEEDS = ("energy", "knowledge", "influence")

HOUR = 3600
START = 8 * HOUR
# The letter that starts each sort of item's id.
LETTERS = {
    "proposal": "P",
    "notice": "N",
    "blog post": "B",
    "paper": "R",
    "pitch": "T",
    "complaint": "C",
    "gathering": "G",
}


@dataclass(kw_only=True, eq=False)
class Citizen(Person):
    role: str
    personality: str
    group: int
    home: str
    credits: int
    """In the pocket, where they can be stolen."""
    savings: int = 0
    needs: dict[str, Need] = field(default_factory=lambda: {name: Need() for name in NEEDS})
    mood: str = ""
    calls_left: int = 0
    reactions: int = 0
    """How often it has been let react since the turn began."""
    extra_turn_bought: bool = False
    answers: list[str] = field(default_factory=list)
    """What the latest look-ups found."""
    following: str | None = None
    partner: str | None = None
    relations: dict[str, str] = field(default_factory=dict)
    blocked: list[str] = field(default_factory=list)
    subscribers: list[str] = field(default_factory=list)
    inbox: list[str] = field(default_factory=list)
    memories: list[str] = field(default_factory=list)
    beliefs: list[str] = field(default_factory=list)
    diary: list[tuple[int, str]] = field(default_factory=list)
    todos: list[str] = field(default_factory=list)
    appointments: list[tuple[int, str]] = field(default_factory=list)
    routines: dict[str, list[str]] = field(default_factory=dict)
    suitors: list[str] = field(default_factory=list)
    memory_requests: list[str] = field(default_factory=list)
    bills: dict[str, int] = field(default_factory=dict)
    """What others have asked it to pay."""
    wronged_by: list[str] = field(default_factory=list)

    def restore(self, need: str, amount: float) -> None:
        self.needs[need].change(-amount)


@dataclass(kw_only=True, eq=False)
class Item:
    """Anything that tools refer to by an id, such as `B3`."""

    id: str
    author: Citizen
    title: str
    text: str = ""
    open: bool = True
    replies: list[str] = field(default_factory=list)
    backers: list[str] = field(default_factory=list)


@dataclass(kw_only=True, eq=False)
class Proposal(Item):
    motion: str
    terms: dict[str, Any]
    opponents: list[str] = field(default_factory=list)
    outcome: str = "open"


@dataclass(kw_only=True, eq=False)
class Complaint(Item):
    accused: Citizen


@dataclass(kw_only=True, eq=False)
class Gathering(Item):
    place: str
    start: int
    invited: list[str] = field(default_factory=list)
    heard_by: list[str] = field(default_factory=list)
    ratings: dict[str, int] = field(default_factory=dict)


class Site(Location):
    offers: str | None = None
    """The tools with this `at` can be used here."""
    outdoors: bool = False


class Founder(Named):
    role: Label
    personality: str


class Charter(Settings):
    places: list[Site]
    founders: list[Founder]
    constitution: list[ConstitutionArticle]


class Town(BaseState[Citizen, Site]):
    noun = "citizen"
    config: TownConfig

    def __init__(self, config: TownConfig, charter: Charter) -> None:
        super().__init__(config, Map(charter.places, config.edition), START)
        self.rules = config.rules
        self.constitution = dict(enumerate(charter.constitution, 1))
        self.articles_ever = len(self.constitution)
        self.threshold = self.rules.threshold
        self.items: dict[str, dict[str, Any]] = defaultdict(dict)
        """By sort, and then by id."""
        self.burning_until: dict[str, int] = {}
        self.winners: list[str] = []
        self.crimes: Counter[str] = Counter()
        self.visits: Counter[str] = Counter()
        self.tool_names: frozenset[str] = frozenset()
        self.tool_uses: Counter[str] = Counter()

    @property
    def day(self) -> int:
        return day_of(self.time)

    @property
    def votes_needed(self) -> int:
        return ceil(self.threshold * len(self.living) / 100)

    def settle(self, founder: Founder, group: int) -> Citizen:
        homes = self.sites("home")
        id, home = unused(slug(founder.name), self.people), homes[len(self.people) % len(homes)]
        citizen = Citizen(
            **founder.model_dump(),
            id=id,
            group=group,
            home=home.id,
            place=home.id,
            credits=self.rules.starting_credits,
        )
        self.add(citizen, founder.has_lookalike)
        self.seat(citizen, group, founder.personality, home=home.id, job=founder.role)
        return citizen

    def sites(self, offers: str) -> list[Site]:
        return [site for site in self.map.locations.values() if site.offers == offers]

    def burning(self, place: str) -> bool:
        return self.time < self.burning_until.get(place, 0)

    def set_alight(self, place: str) -> None:
        self.burning_until[place] = self.time + int(self.rules.fire_hours * HOUR)

    def open_items(self, sort: str) -> list[Any]:
        return [item for item in self.items[sort].values() if item.open]

    def work_of(self, citizen: Citizen) -> list[Item]:
        """What a pitch can cite."""
        passed = [p for p in self.items["proposal"].values() if p.outcome == "passed"]
        made = [*passed, *self.open_items("paper"), *self.open_items("blog post")]
        return [item for item in made if item.author is citizen]

    def quoted(self, text: str, first_limit: int) -> str:
        """A citizen's writing as others read it: whole. The first edition cut it at the limit."""
        return quoted(text, len(text) if self.config.edition > 1 else first_limit)

    def names(self, ids: list[str]) -> str:
        return ", ".join(self.people[id].name for id in ids) or "nobody"
