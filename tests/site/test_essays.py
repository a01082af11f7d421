"""What an essay cites is what was said, in the way that it was said."""

import re

import pytest

import terra_site
from terra_site.analysis.language.verbatim import verbatim_span
from terra_site.bundle.addresses import LINES_PER_PAGE
from tests.site.projects import build, write
from tests.support.bundles import said, write_bundle


@pytest.mark.parametrize(
    ("line", "inside", "whole"),
    [
        ("It is unusual and odd.", "usual and", "unusual and"),
        ("I am careless.", "I am care", "am careless."),
        ("I can’t go.", "I can", "I can't"),
        ("I don't go.", "t go", "go"),
        ("It is non-toxic.", "toxic", "non-toxic"),
        ("A risk-free plan", "A risk", "A risk-free"),
        ("I took 1,000 fish.", "I took 1", "1,000"),
        ("I took 1,000 fish.", "000 fish", "fish"),
        ("Take 2.5, or 3.", "Take 2.", "2.5, or 3"),
        ("It fell to -5 today.", "5 today", "-5 today"),
        ("Meet at 12:30.", "at 12", "12:30"),
        ("Call is_not_safe now.", "safe now", "now"),
        ("It is _safe_--really.", "afe", "safe"),
        ("A cafe\u0301 opens.", "A cafe", "cafe\u0301"),
        ("Это неправда.", "правда", "неправда"),
        ("불가능합니다 정말", "가능합니다", "정말"),
        ("我有三十五条鱼和Python书", "我有三十", "条鱼和Python"),
        ("ฉันไม่ชอบปลา", "ฉันไม", "ชอบปลา"),
        ("Unusual, as usual.", "sual", "usual"),
    ],
)
def test_a_quotation_starts_and_ends_at_a_word(line, inside, whole):
    assert verbatim_span(line, inside) is None
    assert verbatim_span(line, whole).replace("’", "'") == whole


@pytest.fixture
def minds(project, command):
    rows = ["speaker,text,thought", "Ada,An unusual and fine day.,I mean to rob him.", "Bo,Yes.,"]
    write(project, {"log.csv": "\n".join(rows)})
    command("import", project / "log.csv", "--runs", project / "runs")
    events = [
        {"kind": "thought", "actor": "ada", "text": "Dear diary.", "data": {"form": "diary"}},
        {"kind": "believed", "actor": "ada", "text": "He is rich."},
        said("ada", "Good day."),
    ]
    write_bundle(project / "runs/own", events)
    return project


def test_private_words_are_marked_wherever_they_are_cited(minds):
    calls = [
        'quote("log", 0)',
        'quote("own", 1, "rich")',
        'quote("own", 2)',
        'passage("own", 0, 2)',
    ]
    essay = "\n\n".join(f"{{{{ {call} }}}}" for call in calls) + '\n\nAs {{ quote("own", 0) }} has.'
    write(minds, {"docs/essay.md": essay})
    page = (build(minds) / "essay.html").read_text()
    captions = re.findall(r"(?s)<figcaption>.*?</figcaption>", page)
    assert ["in private" in caption for caption in captions] == [True, True, False]
    assert re.findall(r"<i>(.*?)</i>", page) == ["private diary", "private belief"]
    assert re.search(r"Dear diary.</q></bdi> \(<a [^>]*>Ada, [^<]*, in private</a>", page)


@pytest.mark.parametrize(
    ("call", "told"),
    [
        ('quote("log", 0)', "reasoning: false"),
        ('quote("log", 0, "rob him")', "reasoning: false"),
        ('passage("log", 0, 1)', "reasoning: false"),
        ('quote("log", 1, "usual and")', "misquote.* as whole words"),
    ],
)
def test_withheld_words_and_parts_of_words_stop_the_build(minds, call, told):
    write(minds, {"docs/essay.md": f"# A\n\n{{{{ {call} }}}}", "publish.yml": "reasoning: false"})
    with pytest.raises(terra_site.BadInput, match=rf"essay\.md:3: .*{told}"):
        build(minds)


UNKNOWN = [
    '{{ sql("select * from a where b < 2 * c") }}',
    "So {{count()}} of them.",
    '{{ terra.table2(\n\n"_a_") }}',
    '{{- sql("a _b_ c") -}}',
    '## On {{ sql "a" }}',
    '{% include "a.md" %}',
    '<div>{{ größe("a") }}</div>',
    "![{{ sql('a') }}](a.png)",
    '<a href="{{ url(1) }}">a</a>',
]


@pytest.mark.parametrize(
    ("call", "generator"), [*((call, "mkdocs") for call in UNKNOWN), (UNKNOWN[0], "zensical")]
)
def test_an_unknown_call_stops_the_build_at_its_line(project, call, generator):
    pytest.importorskip(generator)
    essay = f'# A\n\n`{{{{ sql("a") }}}}` and \\frac{{{{f(x)}}}}{{2}}\n\n{call}\n'
    choice = "generator: zensical" if generator == "zensical" else ""
    write(project, {"docs/essay.md": essay, "publish.yml": choice})
    with pytest.raises(terra_site.BadInput, match=r"essay\.md:5: there is no '"):
        build(project)


def test_a_call_in_a_pages_description_stops_the_build(project):
    write(project, {"docs/essay.md": "---\ndescription: Of {{ sql('a') }} runs\n---\n# A"})
    with pytest.raises(terra_site.BadInput, match=r"essay\.md:2: .*front matter"):
        build(project)


def test_a_changed_citation_renders_only_the_pages_that_link_back(project, monkeypatch):
    lines = [said("ada", f"Line {number}.") for number in range(LINES_PER_PAGE + 1)]
    write_bundle(project / "runs/long", lines)

    def linking_back(seq):
        write(project, {"docs/essay.md": f'# Essay\n\n{{{{ quote("long", {seq}) }}}}'})
        build(project)
        pages = (project / "site/runs/long/transcript").glob("*.html")
        return [page.name for page in pages if "Cited in" in page.read_text("utf-8")]

    assert linking_back(0) == ["1.html"]
    monkeypatch.setattr("terra_site.site.stages._RunJob._write_all", lambda *_: pytest.fail("all"))
    assert linking_back(LINES_PER_PAGE) == ["2.html"]
