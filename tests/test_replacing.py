"""A file, a folder and a site are replaced whole or not at all."""

import os
import resource
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from terra_site.errors import TerraError
from terra_site.replacing import finish_interrupted, replacing
from terra_site.site.building.output import files_under, publish
from tests.support.kills import RENAMES, kills

OLD = {"index.html": "old", "same.css": "same", "runs/gone/index.html": "gone"}
NEW = {"index.html": "new", "same.css": "same", "runs/come/index.html": "come" * 1000}
OWN = {"CNAME": "example.org", ".git/HEAD": "main"}
EVERY_CHANGE = (*RENAMES, "os.link", "os.remove", "os.rmdir", "shutil.copyfile")
PUBLISH = """
from pathlib import Path
from terra_site.site.building.output import files_under, publish
publish(files_under(Path("new")), Path("www/site"))
"""


def write(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)
    return files_under(Path(folder))


def site():
    files = files_under(Path("www/site"))
    return {name: path.read_text() for name, path in files.items() if name != ".terra-files"}


def publish_the_old_site():
    shutil.rmtree("www", ignore_errors=True)
    publish(write("old", OLD), Path("www/site"))
    write("www/site", OWN)


@contextmanager
def no_room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_kill_at_any_moment_leaves_the_old_site_or_the_new_and_a_second_try_clears_up(project):
    new, seen = write("new", NEW), []
    for _ in kills(PUBLISH, EVERY_CHANGE, before=publish_the_old_site):
        seen.append(site())
        finish_interrupted(Path("www"))
        publish(new, Path("www/site"))
        assert (site(), os.listdir("www")) == (NEW | OWN, ["site"])  # noqa: PTH208
    assert seen[0] == OLD | OWN
    assert seen[-1] == NEW | OWN
    assert all(each in (seen[0], seen[-1]) for each in seen)


def test_where_folders_cannot_be_swapped_the_next_writer_puts_the_old_one_back(project):
    write("new", NEW)
    plain = "import terra_site.replacing as r; r._exchanged = lambda *paths: False" + PUBLISH
    for _ in kills(plain, before=publish_the_old_site):
        finish_interrupted(Path("www"))
        assert (site(), os.listdir("www")) == (OLD | OWN, ["site"])  # noqa: PTH208
    assert site() == NEW | OWN


@pytest.mark.parametrize("mounted", [False, True])
def test_a_full_disk_leaves_the_last_site_and_is_told_of_it(project, monkeypatch, mounted):
    publish_the_old_site()
    new = write("new", NEW)
    monkeypatch.setattr(Path, "is_mount", lambda path: mounted)
    with pytest.raises(TerraError, match=r"www/site.* is as it was"), no_room_for(1000):
        publish(new, Path("www/site"))
    assert (site(), os.listdir("www")) == (OLD | OWN, ["site"])  # noqa: PTH208
    publish(new, Path("www/site"))
    assert site() == NEW | OWN
    assert not Path("www/site/runs/gone").exists()


def test_a_site_behind_a_link_stays_behind_it(project):
    publish_the_old_site()
    Path("link").symlink_to("www/site")
    publish(write("new", NEW), Path("link"))
    assert (Path("link").is_symlink(), site()) == (True, NEW | OWN)


def test_writers_of_one_file_take_turns(tmp_path):
    def add_one(_):
        with replacing(tmp_path / "count") as draft:
            draft.write_text(str(int((tmp_path / "count").read_text()) + 1))

    (tmp_path / "count").write_text("0")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(40)))
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("count", "40")]


def test_a_living_writers_draft_is_not_cleared_away(tmp_path):
    with replacing(tmp_path / "file") as draft:
        draft.write_text("whole")
        with ThreadPoolExecutor() as pool:
            pool.submit(finish_interrupted, tmp_path).result()
    assert (tmp_path / "file").read_text() == "whole"


def test_a_fault_in_another_file_is_not_laid_to_the_target(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"), replacing(tmp_path / "file") as draft:
        draft.write_text((tmp_path / "absent").read_text())
