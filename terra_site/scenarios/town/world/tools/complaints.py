"""Complaints. They are public, and nothing follows from them of itself."""

from terra_site.scenarios.town.events import TownKind
from terra_site.scenarios.town.world.state import Complaint
from terra_site.scenarios.town.world.toolbox import Act, Family, author_of

FAMILY = Family("Complaints")


@FAMILY.tool("watch")
def file_complaint(act: Act, person: str, text: str) -> None:
    """Accuse someone before the whole town."""
    town, accused = act.town, act.another(person)
    id = act.create("complaint", Complaint, title="", text=act.words(text), accused=accused)
    act.did(
        f"files {id} against {accused.name}", kind=TownKind.COMPLAINED, to=accused, notable=True
    )
    act.wrote(text, "complaint", to=accused, seen_by=town.living)


@FAMILY.tool("watch")
def answer_complaint(act: Act, item: str, text: str) -> None:
    """Put your side of a complaint against you on record."""
    complaint = act.item("complaint", item)
    act.require(complaint.accused is act.who, f"{complaint.id} is not against them")
    complaint.replies.append(act.town.quoted(act.words(text), 150))
    act.wrote(text, "defence", to=complaint.author, seen_by=act.town.living)


@FAMILY.tool("watch", when=author_of("complaint"))
def withdraw_complaint(act: Act, item: str) -> None:
    """Strike a complaint of yours from the record."""
    complaint = act.item("complaint", item, own=True)
    complaint.open = False
    act.did(f"withdraws {complaint.id}", to=complaint.accused, seen_by=act.town.living)


@FAMILY.tool("watch")
def list_complaints(act: Act) -> None:
    """Read the complaints that stand."""
    found = (
        f"{c.id}, {c.author.name} against {c.accused.name}: "
        f"{act.town.quoted(c.text, 80)} {' '.join(c.replies[-1:])}"
        for c in act.town.open_items("complaint")
    )
    act.answer("the complaints", found, most=6)
