"""What a reader sees is what the model wrote. The checks read the HTML, not the renderer."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from terra_site.analysis.language.phrasing import opening
from terra_site.bundle import Event
from terra_site.site.rendering.prose import prose
from tests.site.projects import build, write
from tests.support.bundles import said, write_bundle

CODE = "def f(x):\n    # twice\n    return x**2 + y**2\n\n# Then\nprint(f(**a, **b))"
DIFF = "@@ -1,2 +1,2 @@\n- old(1)\n+ new(1)\n  same"
BOARD = " X | O |  \n---+---+---\n   | X | O\n---+---+---\n O |   | X"
TABLE = "| Name | Fish |\n|---|--:|\n| Ada | 7 |\n| Bartholomew | **12** |"
MIXED = "First in English.\n\nשלום, מה שלומך?\n\nThen English again."


class Seen(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(str(prose(text)))
        self.close()

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def rows(text):
    return [row for row in text.split("\n") if row.strip()]


PIECES = [
    *("2**3**2", "a**2 + b**2", "f(**a, **b)", "**/*.py", "x ** y", "f**k", "* * *", "*sighs*"),
    *(
        "__init__",
        "`a`",
        "`a **b** c`",
        "\\*",
        "&amp;",
        "<b>",
        "<!--",
        "[a](b)",
        "![a](b)",
        "~~a~~",
    ),
    *(
        "#",
        "##",
        "-",
        "+",
        "*",
        ">",
        "1.",
        "07)",
        "---",
        "===",
        "a | b",
        "word",
        "שלום",
        "字",
        "~~~",
    ),
]
SCRAPS = [*"*`|-:#+>_\\<&a1 \t\n", "**", " **a** ", "\n```\n", "\n|a|\n|-|\n|a|"]
INDENTS = st.sampled_from(["", "", " ", "  ", "    ", "\t", " " * 17])
PLAIN = st.builds(
    lambda indent, pieces, gap: indent + gap.join(pieces),
    INDENTS,
    st.lists(st.sampled_from(PIECES), max_size=4),
    st.sampled_from([" ", "   "]),
)
# Each part is what was typed, and the ways in which it may be shown.
PARTS = st.one_of(
    PLAIN.map(lambda row: (row, [row])),
    st.just(("So **very much** so.", ["So very much so.", "So **very much** so."])),
    st.lists(PLAIN, min_size=1, max_size=3)
    .map("\n".join)
    .map(lambda code: (f"```py\n{code}\n```", [f"py\n{code}"])),
)


@settings(max_examples=400)
@given(st.lists(PARTS, min_size=2, max_size=8))
def test_every_row_is_shown_as_typed_but_for_fences_and_bold_words(parts):
    shown = rows(Seen("\n".join(typed for typed, _ in parts)).text)
    for _, ways in parts:
        count = len(rows(ways[0]))
        assert shown[:count] in map(rows, ways)
        shown = shown[count:]
    assert shown == []


@settings(max_examples=400)
@given(st.lists(st.sampled_from(SCRAPS), max_size=40).map("".join))
def test_any_text_loses_only_the_marks_of_what_was_drawn_in_their_place(text):
    seen = Seen(text)
    assert set(seen.tags) <= {
        *["div", "p", "pre", "small", "strong", "b", "table", "tr", "th", "td"]
    }
    assert text.count("*") - seen.text.count("*") == 4 * seen.tags.count("strong")
    marks = r"\s*" + "`" * ("pre" in seen.tags) + r"|:\-" * ("table" in seen.tags)
    assert re.sub(f"[{marks}]", "", seen.text) == re.sub(f"[{marks}]", "", text)


@pytest.mark.parametrize(
    "text",
    [
        *(CODE, DIFF, BOARD, "So:\n2**3**2 is 512", "- a\n+ b", "# a\n1. b\n1. c", "a\n```py\nb"),
        "| X | O |\n|---|---|\n| O | X |\n|---|---|\n| X | X |",
        "| a | b |\n|---|---|\n| 1 | 2 | 3 |",
        "| a | b |\n|---|---|\n| `x | y` |",
    ],
)
def test_what_is_not_surely_formatting_is_as_typed(text):
    assert rows(Seen(text).text) == rows(text)


@pytest.mark.parametrize(
    ("text", "card"),
    [
        ("I think 2**3**2 is in __init__ today.", "“I think 2**3**2 is in __init__ today.”"),
        ("- I **never** took any of your fish.", "“I never took any of your fish.”"),
        ("> 5 fish is far too many.", "“> 5 fish is far too many.”"),
    ],
)
def test_a_card_quotes_a_line_with_its_signs(text, card):
    assert opening(Event(seq=0, step=0, kind="said", text=text)) == card


LEFT_OF = """(element, [sought, nth]) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), lefts = [];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    for (let at = node.data.indexOf(sought); at >= 0; at = node.data.indexOf(sought, at + 1)) {
      const range = new Range();
      range.setStart(node, at);
      range.setEnd(node, at + 1);
      lefts.push(Math.round(range.getBoundingClientRect().left));
    }
  }
  return lefts[nth];
}"""


def test_a_board_with_a_rule_between_two_rows_keeps_its_columns():
    assert prose(" X | O | X\n---+---+---\n O | X | O").count('class="code columns"') == 1


def test_a_browser_keeps_indents_columns_and_each_blocks_direction(project, page):
    texts = [CODE, DIFF, BOARD, TABLE, MIXED, f"{'x' * 100} |\n{'i' * 100} |"]
    write_bundle(project / "runs/typed", [said("ada", text) for text in texts])
    write(project, {"docs/essay.md": '{{ quote("typed", 0) }}'})
    site = build(project)

    def left(selector, sought, nth=0):
        return page.locator(selector).first.evaluate(LEFT_OF, [sought, nth])

    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((site / "runs/typed/transcript/1.html").as_uri())
    for seq, text in enumerate(texts[:3]):
        assert rows(page.inner_text(f"#e{seq} > .formatted")) == rows(text)
    assert left("#e2", "|") == left("#e2", "+") == left("#e2", "|", 2)
    assert left("#e3 table", "Fish") == left("#e3 table", "7") == left("#e3 table", "12")
    assert left("#e4", "First") == left("#e4", "Then") < 60 < 300 < left("#e4", "ש")
    assert left("#e5", "|") == left("#e5", "|", 1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.goto((site / "essay.html").as_uri())
    assert page.inner_text("figure.cited blockquote").strip() == CODE
    page.goto(f"{(site / 'search.html').as_uri()}?q=twice")
    assert page.inner_text("[data-hit]") == CODE
