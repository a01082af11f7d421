import pytest

from terra_site.errors import BadInput
from terra_site.importers.files import text_lines
from terra_site.userfiles import read_text

READERS = [read_text, lambda path: "".join(text_lines(path))]


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Zoë’s café", name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")),
        *((text, "utf-8") for text in ("", "4 ≠", "P1→5, P2→3, P3→1")),
    ],
)
def test_text_is_read_as_it_was_saved(tmp_path, read, text, encoding):
    (tmp_path / "saved").write_bytes(text.encode(encoding))
    assert read(tmp_path / "saved") == text


@pytest.mark.parametrize("read", READERS)
def test_another_code_page_is_refused_and_not_garbled(tmp_path, read):
    (tmp_path / "saved").write_bytes("Привет, кто сегодня волк?".encode("cp1251"))
    with pytest.raises(BadInput, match=r"saved: not UTF-8.*Save it as UTF-8"):
        read(tmp_path / "saved")
