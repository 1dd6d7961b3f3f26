import sbc_lab as lab
from tests.text.files import drawn, pdf, write

NAMES = ["Oars", "Nets", "Ropes", "Sails", "Tar", "Salt"]


def labels(tmp_path, feet, **options):
    pages = [
        drawn(f"{name} are kept in the shed by the slip.\nThe key is with the warden.", y=400)
        + drawn(foot, y=40, size=8)
        for name, foot in zip(NAMES, feet, strict=False)
    ]
    (document,) = lab.read_documents(write(tmp_path / "a.pdf", pdf(*pages, **options)))
    return document.page_labels


def test_printed_numbers_are_read_from_the_margins(tmp_path):
    feet = ["", "i", "ii", "F-1", "F-2", "F-3"]
    assert labels(tmp_path, feet) == tuple(feet)


def test_a_year_in_the_running_foot_is_no_page_number(tmp_path):
    feet = [f"Report 2023 | {number}" for number in (7, 8, 9, 10)]
    assert labels(tmp_path, feet) == ("7", "8", "9", "10")
    assert labels(tmp_path, ["Report 2023"] * 4) == ()


def test_the_files_own_labels_serve_where_none_is_printed(tmp_path):
    catalog = b"/PageLabels << /Nums [0 << /S /r >> 2 << /S /D /St 5 >>] >>"
    assert labels(tmp_path, [""] * 4, catalog=catalog) == ("i", "ii", "5", "6")
