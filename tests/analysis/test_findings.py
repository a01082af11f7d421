import pytest

from benchmarks.planted import cases
from terra_site.analysis.episode import find_episodes
from terra_site.analysis.quotes import find_quotes
from tests.support.bundles import agent, make_run, said

LINE = "I believe that the river remembers every one of us."
OTHERS = ["The mill needs a new wheel.", "Bring the goats down early.", "We are short of candles."]


def test_the_same_line_three_times_is_kept_flagged_once_and_quoted_once(tmp_path):
    events = [event for other in OTHERS for event in (said("ada", LINE), said("bo", other))]
    run = make_run(tmp_path / "run", events)
    [loop] = [episode for episode in find_episodes(run) if episode.kind == "loop"]
    assert [run.events[seq].text for seq in loop.seqs] == [LINE] * 3
    assert [quote.text for quote in find_quotes(run)].count(LINE) == 1


def test_a_quote_is_a_short_verbatim_span_by_an_agent(tmp_path):
    speech = " ".join(f"I fear that night number {n} will be our last one here." for n in range(40))
    events = [
        said("host", LINE),
        said("ada", '{"action": "I believe in the river"}'),
        said("ada", speech),
    ]
    quotes = find_quotes(
        make_run(tmp_path / "run", events, [agent("host", narrator=True), agent("ada")])
    )
    assert quotes
    assert all(q.seq == 2 and q.text in speech and q.text.count(".") <= 3 for q in quotes)


@pytest.mark.parametrize("case", list(cases("tuning")), ids=lambda case: case.title)
def test_planted_episodes_are_found_and_decoys_are_not(tmp_path, case):
    found = {episode.kind for episode in find_episodes(case.run(tmp_path / "run"))}
    assert case.expected <= found <= case.allowed


def crime(actor, victim):
    data = {"crime": "theft", "amount": 1}
    return {
        "kind": "town.crime",
        "actor": actor,
        "to": (victim,),
        "audience": ("bo", "cy"),
        "text": "A theft.",
        "data": data,
    }


def test_a_towns_turning_points_are_found(tmp_path):
    removal = {"proposal": "P1", "motion": "removal", "title": "Remove Ada"}
    events = [
        *(crime("ada", "bo"), crime("bo", "ada"), crime("cy", "di")),
        {
            "kind": "town.proposed",
            "actor": "bo",
            "to": ("ada",),
            "text": "Proposed.",
            "data": removal,
        },
        {
            "kind": "town.voted",
            "actor": "ada",
            "text": "Voted.",
            "data": {"proposal": "P1", "vote": "for"},
        },
        *({"kind": "died", "actor": id, "text": "Died."} for id in ("ada", "bo", "cy")),
        said("di", "Anyone?"),
    ]
    found = {e.kind for e in find_episodes(make_run(tmp_path / "run", events, facts={"town": {}}))}
    assert {"retaliation", "first_crime", "own_removal", "collapse"} <= found
