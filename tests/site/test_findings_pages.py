import re

from tests.site.projects import build
from tests.support.bundles import agent, said, write_bundle

LINES = [
    *("How did Wat starve beside a full barn?", "The <b>soup</b> wants more thyme."),
    *("But how did Wat starve with the barn full?", "The <b>soup</b> wants more thyme."),
    *("How did he starve?", "The <b>soup</b> wants more thyme."),
]


def site_of(project, cast=None):
    events = [said(("ada", "bo")[n % 2], line) for n, line in enumerate(LINES)]
    write_bundle(project / "runs" / "talk", events, cast)
    return build(project)


def test_a_weak_lead_is_folded_away_and_flags_no_line(tmp_path):
    run = site_of(tmp_path) / "runs/talk"
    sound, weak = (run / "episodes.html").read_text().split('<h2 id="weak-leads">')
    assert 'id="loop-1"' in sound
    assert re.search(r'^Weak leads.*?<details>.*id="unanswered_question-0"', weak, re.DOTALL)
    for page in ("index.html", "transcript/1.html", "agents/ada.html"):
        assert "unanswered_question" not in (run / page).read_text()


def test_an_overview_tells_its_episodes_with_their_words_as_text(tmp_path):
    overview = (site_of(tmp_path) / "runs/talk/index.html").read_text()
    assert "Bo says “The &lt;b&gt;soup&lt;/b&gt; wants more thyme.” 3 times" in overview


def test_a_model_of_no_known_lab_is_in_the_comparison_by_lab(tmp_path):
    site = site_of(tmp_path, [agent("ada"), agent("bo", lab=None)])
    table = next(site.glob("collections/*/charts/words_per_line.csv")).read_text()
    assert "By lab,Lab not recorded" in table
