import pytest

from terra_site.errors import BadInput
from terra_site.importers.cast import Cast
from terra_site.runner.plan import read_plan
from terra_site.site.publishing import read_publishing
from terra_site.studies.design import read_study
from terra_site.userfiles import YamlFile
from tests.support.bundles import agent

CONFIG = "scenario: village\nmodels: [{model: scripted/planner, agents: 2}]\n"
NUMBERS = ["02071234567", "12:30", "1:30.5", "4.10", "1e3", "0x1F", "1_000", "+4420", ".inf"]
TEXTS = [*NUMBERS, "no", "On", "True", "2026-01-05", "="]


def written(path, text):
    path.write_text(text)
    return path


@pytest.mark.parametrize("text", [*TEXTS, "null", "Null"])
def test_a_rule_stays_as_typed(tmp_path, text):
    written(tmp_path / "publish.yml", f"redact: [{text}]\nexclude:\n  - {text}")
    publishing, _ = read_publishing(tmp_path)
    assert (publishing.redact, publishing.exclude) == ([text], [text])


@pytest.mark.parametrize("text", TEXTS)
def test_text_stays_as_typed_in_a_config_a_study_and_a_cast(tmp_path, text):
    assert read_plan(written(tmp_path / "a.yml", f"{CONFIG}title: {text}")).config.title == text
    study = f"{CONFIG}title: {text}\nconditions:\n  {text}:\n    title: {text}"
    read = read_study(written(tmp_path / "b.yml", study))
    assert (read.design.conditions, read.plans[text].config.title) == ((text,), text)
    assert read.title == text
    for cast in (f"ada: {text}", f"cast:\n  ada:\n    model: {text}"):
        [ada] = Cast(written(tmp_path / "c.yml", cast)).applied_to([agent("ada")])
        assert ada.model == text


@pytest.mark.parametrize(
    ("typed", "meant"), [("010", 10), ("08", 8), ("1_000", 1000), ("0x1F", 31), ("1e3", 1000)]
)
def test_a_number_means_what_a_person_means(tmp_path, typed, meant):
    config = read_plan(
        written(tmp_path / "a.yml", f"{CONFIG}seed: {typed}\nbudget_usd: 1.50")
    ).config
    assert (config.seed, type(config.seed), type(config.budget_usd)) == (meant, int, float)


def test_a_time_is_no_number(tmp_path):
    with pytest.raises(BadInput, match=r"a\.yml:3: steps: .*'1:30'"):
        read_plan(written(tmp_path / "a.yml", f"{CONFIG}steps: 1:30"))


def test_switches_absent_values_and_merges_keep_their_meaning(tmp_path):
    text = "downloads: no\ncrawlers: Off\nauthor: null\nredact: ~\n<<: {model_inputs: false}"
    written(tmp_path / "publish.yml", text)
    read, _ = read_publishing(tmp_path)
    assert (read.downloads, read.crawlers, read.model_inputs) == (False, False, False)
    assert (read.author, read.redact) == (None, [])


def test_a_frozen_file_can_be_read_by_yamls_own_rules():
    assert YamlFile.parse("[010, 4.10]", "frozen", as_typed=False).data == [8, 4.1]


def test_a_question_mark_needs_no_quotes():
    typed = "{text: Are you real? Truly?, asks: [Who?, Why ?]}"
    assert YamlFile.parse(typed, "a").data == {
        "text": "Are you real? Truly?",
        "asks": ["Who?", "Why ?"],
    }


@pytest.mark.parametrize(
    "typed",
    [
        "redact:\n  - Flat #4 Elm Street",
        "redact:\n  - Flat # 4 Elm Street",
        "\nredact: [Flat #4 Elm Street]",
        "redact:\r\n  - channel #ops",
        "redact:\n  - 42 #b",
        "redact:\n  - #ops",
        "\nredact: #ops",
        "\nauthor: Team #one",
        "\nauthor: team #1",
        "collections:\n  Phones: They press the # key.",
    ],
)
def test_text_that_a_hash_would_cut_is_refused_with_its_line(tmp_path, typed):
    with pytest.raises(BadInput, match=r"publish\.yml:2: .*cut at the '#'"):
        read_publishing(written(tmp_path / "publish.yml", typed).parent)


def test_comments_and_quoted_hashes_mean_what_they_did(tmp_path):
    typed = """redact: #the list
  - Ann Lee # a neighbour
  - Bo  #2
  - "Flat #4" #hers
  - C#
#downloads: false
downloads: true #for now
generator: material #for now
quotes: # 2 of them
  pin:
    - run: first
      seq: 3 #4 is better
author: |
  Team #1
"""
    read, _ = read_publishing(written(tmp_path / "publish.yml", typed).parent)
    assert (read.redact, read.author) == (["Ann Lee", "Bo", "Flat #4", "C#"], "Team #1\n")


def test_a_file_that_a_config_names_is_checked_but_one_frozen_in_a_run_is_not(tmp_path):
    text = "- name: Ada\n  about: Sails boat #3 daily"
    written(tmp_path / "people.yml", text)
    with pytest.raises(BadInput, match=r"people\.yml:2: .*cut at the '#'"):
        read_plan(written(tmp_path / "a.yml", f"{CONFIG}personas: people.yml"))
    assert YamlFile.parse(text, "frozen").data == [{"name": "Ada", "about": "Sails boat"}]


def test_a_file_read_again_is_untouched_by_its_first_reader():
    text = "usual: &usual {days: 010, seed: 1}\nown: {<<: *usual, seed: 2}\n"
    YamlFile.parse(text, "config").data["own"].clear()
    own = YamlFile.parse(text, "config").data["own"]
    assert (own, str(own["days"])) == ({"days": 10, "seed": 2}, "010")
