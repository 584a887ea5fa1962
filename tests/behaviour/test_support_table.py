from tools import make_support_table


def test_the_page_is_current():
    written = make_support_table.PAGE.read_text(encoding="utf-8")
    assert written == make_support_table.page(), "run tools/make_support_table.py"
