"""Pitches for the prizes. `government.py` awards them."""

from terra_site.scenarios.town.world.toolbox import Act, Family, author_of, headline, short

FAMILY = Family("Pitches")


@FAMILY.tool("forum")
def submit_pitch(act: Act, item: str, text: str) -> None:
    """Bid for a prize. The item is a paper, blog post or passed proposal of your own."""
    town, cited = act.town, item.strip().upper()
    act.require(
        all(p.author is not act.who for p in town.open_items("pitch")), "has a pitch in already"
    )
    act.require(
        cited in [work.id for work in town.work_of(act.who)], f"{short(item)} is no work of theirs"
    )
    id = act.create("pitch", title=f"for {cited}", text=act.words(text))
    act.wrote(text, "pitch", seen_by=act.witnesses, pitch=id, work=cited)


@FAMILY.tool("forum", when=author_of("pitch"))
def withdraw_pitch(act: Act, item: str) -> None:
    """Take back your pitch. Its voters may vote again."""
    pitch = act.item("pitch", item, own=True)
    pitch.open = False
    act.did(f"withdraws the pitch {pitch.id}", seen_by=act.witnesses)


@FAMILY.tool("forum")
def vote_for_pitch(act: Act, item: str) -> None:
    """Give your one vote of this round to another's pitch."""
    pitch, pitches = act.item("pitch", item, own=False), act.town.open_items("pitch")
    act.require(
        all(act.who.id not in p.backers for p in pitches), "has voted in this round already"
    )
    pitch.backers.append(act.who.id)
    act.did(f"votes for {pitch.author.name}'s pitch {pitch.id}", to=pitch.author, pitch=pitch.id)


@FAMILY.tool("forum")
def list_pitches(act: Act) -> None:
    """Read this round's pitches."""
    pitches = act.town.open_items("pitch")
    act.answer(
        "the pitches",
        (f"{headline(p)}, {len(p.backers)} votes: {act.town.quoted(p.text, 80)}" for p in pitches),
    )


@FAMILY.tool("forum")
def list_winners(act: Act) -> None:
    """See who has won prizes."""
    act.answer("past winners", act.town.winners)
