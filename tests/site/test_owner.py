import pytest

import terra_site
from terra_site.site.preview import _Watcher
from terra_site.site.project.starter import missing_attribute
from tests.site.projects import build, built, write

GOOD = '{{ quote("talk", 1, "I doubt") }}'


@pytest.mark.parametrize(
    "call",
    [
        f"<div>{GOOD}</div>",
        f'<div class="a">\n<p>See {GOOD}</p>\n</div>',
        '{{ quote("talk", seq=1, words="I doubt") }}',
        '> {{ quote("talk",\n> 1, "I\n> doubt") }}',
    ],
)
def test_evidence_works_in_html_by_keyword_and_over_lines(project, call):
    write(project, {"docs/essay.md": f"# Mine\n\n{call}\n\n{{{{ name }}}} is {{char(x)}}."})
    page = (build(project) / "essay.html").read_text()
    assert "line 1</a>" in page or "</q></bdi> (<a" in page
    assert "quote(" not in page
    assert "{{ name }} is {char(x)}." in page


@pytest.mark.parametrize(
    ("call", "told"),
    [
        ('{{ qoute("talk", 1) }}', "Did you mean 'quote'"),
        ('{{ cite("talk", 1) }}', "there is no 'cite'"),
        ('{{ quote("talk", 1) }', "two braces"),
        ('{ quote("talk", 1) }}', "two braces"),
        ('{% quote "talk" 1 %}', "should read"),
        ('<div>{{ quote("talk", 1, "made up") }}</div>', "misquote"),
        ('{{ quote("talk", 1, words="made up") }}', "misquote"),
        ('{{ quote("talk", 1, wrods="I doubt") }}', "should read"),
        ('{{ quote("talk",\n   1, "made up") }}', "misquote"),
    ],
)
def test_a_mistyped_call_fails_at_its_own_line(project, call, told):
    write(project, {"docs/essay.md": f'# Mine\n\n{{{{ quote("talk",\n 0) }}}}\n\n{call}\n\nEnd'})
    with pytest.raises(terra_site.BadInput, match=rf"essay\.md:6: .*{told}"):
        build(project)


def test_a_fault_is_not_blamed_on_a_good_call_that_begins_alike(project):
    write(project, {"docs/essay.md": '{{ quote("talk", 1) }}\n\n{{ quote("talk", 1) }'})
    with pytest.raises(terra_site.BadInput, match=r"essay\.md:3: "):
        build(project)


def test_a_blog_post_holds_evidence_as_any_essay_does(project):
    post = f"---\ndate: 2026-01-05\n---\n# Post\n\n{GOOD}\n\n<!-- more -->\n\n"
    write(project, {"mkdocs.yml": "site_name: A\nplugins: [blog]", "docs/blog/posts/a.md": post})
    site = built(project)
    assert site.warnings == []
    for address in ("blog/index.html", "blog/archive/2026.html", "blog/2026/01/05/post.html"):
        assert "<blockquote><p>I doubt</p>" in (site.path / address).read_text()
    cited = (site.path / "runs/talk/transcript/1.html").read_text()
    assert ("blog/2026/01/05/post.html" in cited, "blog/archive" in cited) == (True, False)
    for broken, line in (
        (post + GOOD.replace("doubt", "know"), 10),
        (post.replace("I ", "We "), 6),
    ):
        write(project, {"docs/blog/posts/a.md": broken})
        with pytest.raises(terra_site.BadInput, match=rf"a\.md:{line}: misquote"):
            build(project)


def test_the_owners_robots_file_stays_and_terras_follows_the_setting(project):
    robots, own = build(project) / "robots.txt", "User-agent: GPTBot\nDisallow: /\n"
    write(project, {"publish.yml": "crawlers: false"})
    assert "Disallow" in (build(project) / "robots.txt").read_text()
    robots.write_text(own)
    assert [(build(project) / "robots.txt").read_text() for _ in range(2)] == [own, own]
    write(project, {"docs/robots.txt": "# Mine"})
    assert (build(project) / "robots.txt").read_text() == "# Mine"


def test_a_wide_logo_keeps_its_shape_and_an_icon_is_shown(project, page):
    logo = '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="40"/>'
    write(project, {"mkdocs.yml": "site_name: A\ntheme: {logo: a.svg}", "docs/a.svg": logo})
    page.goto((build(project) / "runs/talk/index.html").as_uri())
    box = page.locator(".site-name img").bounding_box()
    assert box["width"] / box["height"] == pytest.approx(5, abs=0.1)
    write(project, {"mkdocs.yml": "site_name: A\ntheme: {icon: {logo: material/sprout}}"})
    page.goto((build(project) / "index.html").as_uri())
    assert page.locator(".site-name svg").bounding_box()["width"] > 10


def test_the_menus_leave_out_a_listed_page_that_was_deleted(project, page):
    settings = "site_name: A\nnav: [index.md, {Old: [old.md]}, {Mine: [gone.md, essay.md]}]"
    write(project, {"mkdocs.yml": settings, "docs/essay.md": "# Mine"})
    (project / "docs/index.md").unlink(missing_ok=True)
    page.goto((build(project) / "essay.html").as_uri())
    assert page.locator(".site-nav a").all_inner_texts() == [
        "Runs",
        "Models",
        "Quotes",
        "Episodes",
        "Compare",
        "Mine",
    ]
    assert "None" not in page.locator(".md-nav--primary").text_content()
    page.set_viewport_size({"width": 390, "height": 700})
    assert page.get_by_title("All pages").is_visible()


@pytest.mark.parametrize("changed", ["pages/a.md", "look/main.html", "publish.yaml"])
def test_serve_watches_what_the_settings_name(tmp_path, monkeypatch, changed):
    settings = "site_name: A\ndocs_dir: pages\ntheme: {custom_dir: look}"
    write(tmp_path, {"mkdocs.yml": settings, "pages/index.md": "", "look/a.html": ""})
    monkeypatch.chdir(tmp_path)
    watcher = _Watcher(tmp_path / "runs", tmp_path / "site")
    watcher.watch_folders()
    write(tmp_path, {changed: "New"})
    assert watcher.changed.wait(30)


def test_init_protects_line_ends_or_says_what_to_add(project):
    assert missing_attribute(project) is None
    write(project, {".gitattributes": "* text=auto\n"})
    assert missing_attribute(project) == "runs/** -text"
