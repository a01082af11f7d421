import pytest

from terra_site.analysis.language.distinctive import distinctive_terms
from terra_site.analysis.periods import periods
from terra_site.analysis.social.contacts import Pairing, lab_against_home, ties
from terra_site.bundle import Player
from terra_site.derived.tables import measure_series, measure_values
from tests.support.bundles import agent, make_run, said

DAY = 86_400


@pytest.fixture
def run_of(tmp_path):
    return lambda *arguments, **fields: make_run(tmp_path / "run", *arguments, **fields)


def rows(run, measure):
    return {row.agent: (row.value, row.n) for row in measure_values(run)[measure]}


def event(kind, actor, text="Something happened.", **fields):
    return {"kind": kind, "actor": actor, "text": text} | fields


def test_only_spoken_words_of_agents_make_a_line(run_of):
    events = [
        said("ada", "Is the mill open?"),
        said("ada", "  "),
        event("turn_missed", "ada"),
        event("thought", "ada", "I wonder whether it is open at all?"),
        said("ada", "Good morning."),
        said("host", "Welcome to the village, all of you?"),
        said("bo", "我很饿"),
        event("turn_missed", "cy"),
    ]
    run = run_of(events, [agent("ada"), agent("bo"), agent("cy"), agent("host", narrator=True)])
    assert rows(run, "words_per_line") == {
        "ada": (3, 2),
        "bo": (3, 1),
        "cy": (None, 0),
        None: (3, 3),
    }
    assert rows(run, "question_share")["ada"] == (0.5, 2)
    assert rows(run, "population") == {None: (3, 3)}


def test_subjects_and_tense_are_counted_for_speakers_of_english_alone(run_of):
    run = run_of(
        [
            said("ada", "Yes, my hands are tired, and I walked 3 miles"),
            said("bo", "Der Wind ist kalt und meine Hand tut weh"),
        ]
    )
    shares = ("body_share", "plan_share", "scenery_share", "agreement_share", "present_share")
    assert [rows(run, name)["ada"][0] for name in shares] == [0.2, 0.1, 0, 0.1, 0.5]
    assert rows(run, "body_share")["bo"] == (None, 0)


def test_the_same_line_three_times_is_three_lines_and_two_repeats(run_of):
    loop = said("ada", "Chews slowly and taps your sleeve.")
    others = [said("bo", "chews slowly, and taps your arm"), said("bo", "Where is the soup?")]
    run = run_of([loop, others[0], loop, others[1], loop])
    assert rows(run, "words_per_line")["ada"] == (6, 3)
    assert rows(run, "repeat_share") == {"ada": (1, 2), "bo": (0, 1), None: (2 / 3, 3)}
    assert rows(run, "echo_share")["bo"] == (0.5, 2)


def test_shuffling_breaks_up_loops_but_not_a_small_repertoire(run_of):
    stuck = [said("ada", f"line{number // 4}") for number in range(200)]
    run = run_of([*stuck, *[said("bo", "Fine weather.")] * 20])
    assert rows(run, "repeat_share")["ada"][0] == 150 / 199
    assert rows(run, "repeat_share_shuffled")["ada"][0] < 0.1
    assert rows(run, "repeat_share_shuffled")["bo"][0] == 1


def test_in_a_village_of_three_tens_31_percent_is_chance(run_of):
    cast = [agent(f"{lab}{number}", lab) for lab in "abc" for number in range(10)]
    cast += [agent("host", None, narrator=True), agent("anon", None)]
    run = run_of([said("a0", "Hello.", to=("a0", "a1", "b0", "c0", "host", "anon"))], cast)
    assert rows(run, "in_group_share")[None] == (1 / 3, 3)
    assert rows(run, "in_group_chance")[None][0] == pytest.approx(9 / 29)
    assert rows(run, "in_group_chance_by_home") == {}


def test_chance_counts_only_those_who_are_there(run_of):
    cast = [agent("ada"), agent("al"), *(agent(id, "Beta") for id in ("bo", "bea", "new"))]
    events = [
        said("ada", "Hello.", to=("al",)),
        event("died", "bea"),
        said("al", "Hello.", to=("ada",)),
        event("town.joined", "new"),
    ]
    chance = rows(run_of(events, cast), "in_group_chance")
    assert (chance["ada"][0], chance["al"][0]) == (1 / 3, 1 / 2)


def test_homes_can_explain_what_looks_like_a_lab_keeping_to_itself(run_of):
    cast = [agent(f"{lab}{n}", lab, traits={"home": lab}) for lab in "ab" for n in range(3)]
    run = run_of([said("a0", "Hello.", to=("a1",)), said("b0", "Hello.", to=("b2",))], cast)
    names = ("in_group_share", "in_group_chance", "in_group_chance_by_home", "same_home_share")
    assert [rows(run, name)[None][0] for name in names] == [1, 0.4, 1, 1]
    assert lab_against_home(run) == [Pairing(True, True, 6, 2), Pairing(False, False, 9, 0)]


def test_a_swapped_agent_credits_each_model_with_its_own_words(run_of):
    first = Player(model="scripted/old", lab="Beta", scripted=True, until_step=2)
    cast = [agent("ada", earlier=(first,)), agent("bo", "Beta")]
    events = [
        said("ada", "One two three four five six.", to=("bo",)),
        said("bo", "Hello.", to=("ada",)),
        said("ada", "One two.", to=("bo",)),
        said("bo", "Hello.", to=("ada",)),
    ]
    run = run_of(events, cast)
    assert rows(run, "words_per_line") == {"ada": (2, 1), "bo": (1, 2), None: (2.5, 4)}
    assert rows(run, "in_group_share")["bo"] == (0.5, 2)
    assert ties(run, lambda stint: stint.player.lab) == {
        ("Beta", "Beta"): 2,
        ("Alpha", "Beta"): 1,
        ("Beta", "Alpha"): 1,
    }


def test_beliefs_are_per_answered_turn(run_of):
    events = [
        said("ada", "Hello.", step=0, call="a"),
        event("believed", "ada", step=0, call="a"),
        event("moved", "ada", step=1),
        event("turn_missed", "ada", step=2, call="b"),
        event("acted", "ada", step=3, call="c"),
        said("bo", "Hello.", step=3, call="d"),
    ]
    run = run_of(events)
    assert rows(run, "belief_share") == {"ada": (0.5, 2), "bo": (0, 1), None: (1 / 3, 3)}
    assert rows(run, "missed_share")["ada"] == (1 / 3, 3)


def test_what_a_table_does_not_record_has_no_value(run_of):
    run = run_of([said("ada", "Hello."), said("bo", "Hello.")], facts={"deaths_recorded": False})
    absent = ("belief_share", "missed_share", "in_group_share", "survival", "population")
    assert [rows(run, name) for name in absent] == [{}] * 5


def test_what_a_world_records_and_never_saw_is_zero(run_of):
    run = run_of([said("ada", "Hello.")], facts={"recorded_kinds": ["believed", "died"]})
    assert (rows(run, "belief_share")[None], rows(run, "survival")[None]) == ((0, 1), (1, 1))


def test_a_run_with_no_events_has_no_series(run_of):
    assert list(measure_series(run_of([], [agent("ada")]))) == []


def test_a_series_has_a_point_for_each_day_with_something_to_measure(run_of):
    lines = {0: "One.", 100: "One two three.", 4 * DAY: "One two three four."}
    run = run_of([said("ada", text, time=float(time)) for time, text in lines.items()])
    points = [p for p in measure_series(run) if p.measure == "words_per_line" and p.agent]
    assert [(p.start, p.day, p.value, p.n) for p in points] == [
        ("Day 1", 1, 2, 2),
        ("Day 5", 5, 4, 1),
    ]


@pytest.mark.parametrize(
    ("times", "clock", "last"),
    [
        ([None] * 30, "none", "Line 27"),
        ([0.0, None, 1199.0], "elapsed", "18:00"),
        ([30_000.0, 3_600.0], "days", "Day 1, 08:00"),
        ([0.0, 36_500.0 * DAY], "days", "Day 35932"),
    ],
)
def test_any_clock_gives_a_readable_number_of_periods(run_of, times, clock, last):
    cut = periods(run_of([said("ada", "Hello.", time=time) for time in times], clock=clock))
    assert cut.labels[-1] == last
    assert len(cut.labels) <= 61


def test_a_labs_phrase_is_found_and_neither_a_loop_nor_a_name_is(run_of):
    things = ("mill", "well", "farm", "fire", "barn", "gate")
    events = [said("ada", f"Bo, holding steady at the {thing}.") for thing in things]
    events += [said("bo", f"The {thing} is lovely.") for thing in things]
    events += [said("ada", "Cracked jar.")] * 50
    terms = distinctive_terms(run_of(events, [agent("ada"), agent("bo", "Beta")]))["Alpha"]
    assert [(t.text, t.own_lines, t.other_lines, t.examples) for t in terms] == [
        ("holding steady at", 6, 0, [0, 1, 2])
    ]
