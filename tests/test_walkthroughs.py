"""The README and the manual's walk-throughs, with their own files and commands."""

import pytest

from scripts.walkthroughs import PAGES, Command, Picture, follow


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_command_prints_what_is_shown_and_each_picture_is_of_a_page(page, tmp_path):
    steps = list(follow(page, tmp_path))
    commands = [step for step in steps if isinstance(step, Command)]
    assert commands
    assert [(each.line, each.printed) for each in commands if not each.is_as_shown] == []
    pictures = [step for step in steps if isinstance(step, Picture)]
    assert pictures or page.name == "README.md"
    assert all(picture.file.is_file() and picture.page.is_file() for picture in pictures)


def test_output_that_has_changed_is_noticed(tmp_path):
    (tmp_path / "page.md").write_text("```console\n$ terra init a\na/...\n$ terra init b\nno\n```")
    steps = follow(tmp_path / "page.md", tmp_path)
    assert [step.is_as_shown for step in steps] == [True, False]
