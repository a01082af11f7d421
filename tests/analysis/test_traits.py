import random
from pathlib import Path

import pytest

from terra_site.analysis.comparing import halves
from terra_site.analysis.comparing.contrasts import holm
from terra_site.analysis.comparing.habits import habits_of
from terra_site.analysis.comparing.traits import compare_halves
from terra_site.archive.views import VIEWS
from terra_site.bundle.manifest import Result
from terra_site.derived.traits import traits
from terra_site.site.rendering.templates import PACKAGED, environment
from tests.support.bundles import agent, make_run, said

FILLER = "we should go north and find water before the night comes down on us all"
NAMES, LABS = ("ann", "bo", "cy"), ("Alpha", "Beta", "Gamma")
ALPHA = "Alpha (scripted)"


def line(chance, *extra):
    return " ".join([*chance.choices(FILLER.split(), k=8 - len(extra)), *extra])


def game(folder, number, adds, cast_of=None, lines=6, **fields):
    """`adds(agent)` gives the words that an agent adds to most of its lines."""
    chance = random.Random(number)
    labs = chance.sample(LABS, 3)
    cast = cast_of(chance) if cast_of else list(map(agent, NAMES, labs))
    events = [
        said(each.id, line(chance, *(adds(each) if chance.random() < 0.7 else ())))
        for _ in range(lines)
        for each in cast
    ]
    for each in cast * 4:
        deed = "keep" if chance.random() < (0.9 if each.lab == "Beta" else 0.2) else "share"
        events.append({"kind": "acted", "actor": each.id, "text": deed, "data": {"deed": deed}})
    return make_run(folder / f"game-{number}", events, cast, **fields)


def games(folder, adds, cast_of=None, count=24):
    return [game(folder, number, adds, cast_of) for number in range(count)]


def alpha_says(*words):
    return lambda each: words if each.lab == "Alpha" else ()


def phrases(found, name=None):
    return [trait.title for trait in found.of("lab", name) if trait.habit.kind == "phrase"]


def shown(found):
    macros = environment((PACKAGED,), "traits").get_template("macros/traits.html").module
    return " ".join(macros.of_collection(found, "").split())


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return games(tmp_path_factory.mktemp("planted"), alpha_says("<i>Indeed?"))


def test_a_planted_phrase_measure_and_deed_are_confirmed_with_their_lines(planted):
    found = traits(planted)
    phrase, *rest = found.of("lab", ALPHA)
    assert "indeed" in phrase.title
    assert (phrase.share, phrase.others) == (pytest.approx(0.7, abs=0.15), 0)
    assert "Questions" in [trait.title for trait in rest]
    assert "chooses keep" in [trait.title for trait in found.of("lab", "Beta (scripted)")]
    assert phrases(found) == ["indeed", "i"]
    by_id = {run.id: run for run in planted}
    assert len({example.run for example in phrase.examples}) == 3
    for example in phrase.examples:
        event = by_id[example.run].events[example.seq]
        assert example.before + example.phrase + example.after == event.text
        assert by_id[example.run].player_of(event).lab == "Alpha"
    assert found.giveaway.right > 0.45 > found.giveaway.chance


def test_the_page_has_sentences_and_links_and_keeps_text_as_text(planted):
    page = shown(traits(planted))
    assert "of its lines, against 0% for the others." in page
    assert "/transcript/1.html#e" in page
    assert ALPHA in page
    assert "<i>" not in page


def test_the_view_has_both_rates(planted):
    view = VIEWS["traits"]
    rows = view.rows_of([run.bundle for run in planted], ())
    rows = [dict(zip(view.columns, row, strict=True)) for row in rows]
    marked = [row for row in rows if "indeed" in row["trait"]]
    assert [(row["grouping"], row["confirmed"], row["others"]) for row in marked] == [
        ("lab", True, 0),
        ("model", True, 0),
    ]


def test_the_order_of_the_runs_changes_nothing(planted):
    assert traits(planted[::-1]) == traits(planted)


def test_a_phrase_of_the_first_half_alone_is_proposed_and_not_confirmed(planted, tmp_path):
    def units(runs):
        return [halves.Unit(run.id, habits_of(run)) for run in runs]

    plain = games(tmp_path, alpha_says(), count=12)
    found = compare_halves(*halves.halves(units(planted[12:]), units(plain)), runs=24)
    assert {trait.held for trait in found.tested if "indeed" in trait.title} == {False}


def test_a_large_collection_is_sampled_but_keeps_a_rare_model(planted, tmp_path, monkeypatch):
    monkeypatch.setattr(halves, "ENOUGH_RUNS", 4)
    monkeypatch.setattr(halves, "RUNS_FOR_EACH_MODEL", 6)
    rare = game(tmp_path, 99, alpha_says(), lambda _: [agent("ann", "Delta")])
    first, second = halves.split([*planted, rare])
    assert len({*first, *second}) == 7
    assert rare in [*first, *second]


def test_names_are_no_traits_and_give_no_lab_away(tmp_path):
    def own_name(each):
        return (f"{each.name}'s", each.lab, f"P{NAMES.index(each.id)}")

    found = traits(games(tmp_path, own_name, lambda _: list(map(agent, NAMES, LABS))))
    assert phrases(found) == []
    assert found.giveaway.right < 0.45


@pytest.mark.parametrize("part", [{"result": Result(role="seer")}, {"persona": "A pirate."}])
def test_the_mark_of_a_part_that_one_lab_always_had_is_no_trait(tmp_path, part):
    def cast_of(_):
        return [agent("ann", "Alpha", **part), agent("bo", "Beta"), agent("cy", "Gamma")]

    found = traits(games(tmp_path, alpha_says("behold"), cast_of))
    assert found.of("lab", ALPHA) == []
    assert found.left_out("lab", "own part") == [ALPHA]
    assert "role and persona alone give the lab" in shown(found)


def test_a_lab_is_told_from_a_role_that_it_mostly_had(tmp_path):
    def cast_of(chance):
        seer = "Alpha" if chance.random() < 0.7 else "Beta"
        roles = [Result(role="seer" if lab == seer else "villager") for lab in LABS]
        return [agent(*each, result=role) for *each, role in zip(NAMES, LABS, roles, strict=True)]

    def adds(each):
        return ["vision"] * (each.result.role == "seer") + ["indeed"] * (each.lab == "Alpha")

    assert phrases(traits(games(tmp_path, adds, cast_of, count=60))) == ["indeed"]


def test_what_everyone_says_in_a_labs_runs_is_no_trait_of_that_lab(tmp_path):
    def played(number, labs, *words):
        return game(tmp_path, number, lambda _: words, lambda _: list(map(agent, NAMES, labs)))

    runs = [played(number, ["Alpha", "Gamma"], "indeed") for number in range(20)]
    runs += [played(number, ["Beta", "Gamma"]) for number in range(20, 60)]
    assert phrases(traits(runs)) == []


def test_models_that_never_share_a_run_are_compared_between_runs(tmp_path):
    def cast_of(chance):
        name = f"n{chance.randrange(10**6)}"
        return [agent(name, chance.choice(LABS[:2]), persona=f"You are {name}.")]

    assert phrases(traits(games(tmp_path, alpha_says("indeed"), cast_of, count=40))) == ["indeed"]


def test_too_few_runs_are_said_to_be_so_and_copies_do_not_count(planted, tmp_path):
    copies = [game(Path(tmp_path, str(n)), 0, alpha_says("<i>Indeed?")) for n in range(3)]
    found = traits([*planted[1:9], *copies])
    assert (found.basis, found.runs, found.tested) == ("too few", 9, [])
    assert "Too few runs" in shown(found)


def test_one_long_run_is_described_and_never_confirmed(tmp_path):
    def cast_of(_):
        labs = ["Alpha", "Alpha", "Beta", "Beta"]
        return [agent(id, lab, persona=id) for id, lab in zip([*NAMES, "di"], labs, strict=True)]

    def adds(each):
        return ["indeed"] * (each.lab == "Alpha") + ["ahoy"] * (each.id == "cy")

    found = traits([game(tmp_path, 0, adds, cast_of, lines=150)])
    assert phrases(found) == ["indeed"]
    assert not any(map(found.is_confirmed, found.tested))
    assert "A description of one run" in shown(found)


def test_runs_without_words_still_show_deeds(tmp_path):
    found = traits([game(tmp_path, number, alpha_says(), lines=0) for number in range(24)])
    assert found.giveaway is None
    assert "chooses keep" in [trait.title for trait in found.of("lab", "Beta (scripted)")]


def test_holm_stops_at_the_first_failure():
    assert holm([0.03, 0.001, 0.04, 0.016]) == [False, True, False, True]
    assert holm([]) == []


def test_the_view_does_not_pool_runs_that_the_page_keeps_apart(planted, tmp_path):
    def real(chance):
        labs = chance.sample(LABS, 3)
        return [
            agent(*pair, model=pair[1], scripted=False) for pair in zip(NAMES, labs, strict=True)
        ]

    others = [game(tmp_path, number, alpha_says("verily"), real) for number in range(100, 124)]
    view = VIEWS["traits"]
    rows = view.rows_of([run.bundle for run in (*planted, *others)], ())
    found = [dict(zip(view.columns, row, strict=True)) for row in rows]
    shelves = {(row["name"], row["shelf"]) for row in found if row["confirmed"]}
    assert {("Alpha", None), (ALPHA, "With scripts or mocks")} <= shelves
