import pytest

from terra_site.site.publishing import Pattern
from terra_site.site.withholding.rules import Redactor


@pytest.mark.parametrize(
    ("rule", "text", "left"),
    [
        ("Ann", "Ann's planner, Annie and JOANN", "#'s planner, Annie and JOANN"),
        ("Ann", "ann-lee ann_2 ann2 AnnLee anns-house", "#-lee #_2 #2 #Lee #s-house"),
        ("Ann", r'{"say": "Hi\nAnn \u0041nn"}', r'{"say": "Hi\n# #"}'),
        ("Ann Lee", "**Ann** Lee, ann.lee@x.org, Ann%20Lee&amp;", "**#, #@x.org, #&amp;"),
        ("José O'Brien", "jose-obrien, Jos%C3%A9 O&#39;Brien, JOSÉ O’BRIEN", "#, #, #"),
        ("St. John & Sons", "st-john-sons, St. John & Sons", "#, #"),
        ("Иван", "Иван и Иванов", "# и Иванов"),
        ("田中", "私は田中です", "私は#です"),
        ("Ann", "これはAnnです", "これは#です"),
        ("555-1234", "555 1234, tel555-1234, 555-12345", "#, tel#, 555-12345"),
        ("020 7123 4567", "(020) 7123 4567, 02071234567, 020.7123.4567", "(#, #, #"),
        ("02071234567", "+44 (0)20 7123 4567, +442071234567, 020\xa07123\n4567", "#, #, #"),
        ("+44 20 7123 4567", "020 7123 4567, 442071234567, ２０７１２３４５６７", "#, #, #"),
        ("+442071234567", "020 7123 4567", "#"),
        ("(415) 555-0132", "+14155550132, 415 555 0132, 415 555 0133", "#, #, 415 555 0133"),
        ("482100", "482,100 or 48 21 00, not 1482100", "# or #, not 1482100"),
        ("GB29 NWBK 6016 1331", "gb29nwbk60161331", "#"),
        ("12:30", "12:30, not 1230", "#, not 1230"),
        ("red", "[redacted] red", "# #"),
        (Pattern(regex="nn"), "planner", "pla#er"),
    ],
)
def test_a_rule_blanks_whole_words_however_they_are_written(rule, text, left):
    assert Redactor([rule]).text(text) == left.replace("#", "[redacted]")


def test_a_short_rule_does_not_spoil_a_longer_one():
    assert Redactor(["Ann", "Ann Lee"]).text("Ask Ann Lee.") == "Ask [redacted]."
