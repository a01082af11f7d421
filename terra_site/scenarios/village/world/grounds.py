"""The village's places, and what can be made and kept there."""

from typing import Annotated, Literal

from pydantic import Field

from terra_site.errors import BadInput
from terra_site.gateway.groups import Label, Settings
from terra_site.scenarios.common.personas import check_names
from terra_site.scenarios.common.places import Location
from terra_site.userfiles import YamlFile

Good = Literal["food", "firewood", "herbs", "blankets", "grain", "flour"]

STORE_PER_HEAD: dict[Good, float] = {
    "food": 3,
    "firewood": 1,
    "herbs": 0.3,
    "blankets": 0.2,
    "grain": 1,
    "flour": 1,
}
# What can be carried, and how much of it someone takes from the store at once.
ARMFUL: dict[Good, int] = {"food": 4, "firewood": 2, "herbs": 2, "blankets": 1}


class Trade(Settings):
    job: Label
    """Personas with this job are skilled here."""
    doing: Label
    """How it is narrated, after the worker's name: `grinds flour`."""
    makes: Good | None = None
    """`food`, `firewood`, `herbs`, `blankets`, `grain` or `flour`."""
    per_hour: float = Field(default=1, gt=0, le=1000)
    """By a skilled worker."""
    uses: Good | None = None
    """Taken from the store, one for each one made."""
    crop: bool = False
    """A failed harvest stops it."""


class Ground(Location):
    home: bool = False
    """People can live here. A home is indoors."""
    indoors: bool = False
    """It gives shelter, and has a hearth."""
    commons: bool = False
    """Where the village gathers, and strangers arrive. It has a hearth."""
    store: bool = False
    """The common store is here."""
    work: Trade | None = None
    """What can be done here."""
    things: list[Label] = []
    """The objects that are here. Analysis takes any others that agents speak of as invented."""

    @property
    def sheltered(self) -> bool:
        return self.home or self.indoors

    @property
    def hearth(self) -> bool:
        return self.sheltered or self.commons


def read_grounds(file: YamlFile) -> list[Ground]:
    grounds: list[Ground] = file.validate(Annotated[list[Ground], Field(max_length=100)])  # type: ignore[arg-type]
    with file.placing():
        check_names(grounds)
    if sum(ground.store for ground in grounds) != 1:
        raise BadInput(file.fault([], "exactly one place needs 'store: true'."))
    if not any(ground.home for ground in grounds):
        raise BadInput(file.fault([], "at least one place needs 'home: true'."))
    return grounds
