from hypothesis import given
from hypothesis import strategies as st

from terra_site.bundle import Manifest, Message, Status
from terra_site.bundle.calls import StoredMessage, join_parts, split_into_parts
from terra_site.bundle.writer import new_bundle


@given(st.text(alphabet="aé \r\n"))
def test_a_prompt_comes_back_exactly(content):
    parts = split_into_parts(content)
    stored = StoredMessage(role="user", parts=tuple(each.part for each in parts))
    joined = join_parts([stored], {each.part: each.text for each in parts})
    assert joined == [{"role": "user", "content": content}]


def test_a_paragraph_that_recurs_is_stored_once(tmp_path):
    manifest = Manifest(terra_version="0", title="A", scenario="table", status=Status.COMPLETE)
    with new_bundle(tmp_path / "run", manifest) as writer:
        for day in range(3):
            writer.store_messages([Message(role="user", content=f"The rules.\n\nDay {day}.")])
    stored = (tmp_path / "run/parts.jsonl").read_text()
    assert (stored.count("The rules."), stored.count("Day")) == (1, 3)
