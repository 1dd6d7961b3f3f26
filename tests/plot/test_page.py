import shutil
from dataclasses import replace

import pytest

import sbc_lab as lab
from sbc_lab.memwalker.search.passage import Passage
from tests.memwalker.conftest import HOUSE, REPORTS
from tests.text.files import drawn, pdf, write

LINE = "The ferry leaves at seven."


def underlines(ax):
    """The left, right and height of each, as shares of the page from its top left."""
    return [(*line.get_xdata(), line.get_ydata()[0]) for line in ax.lines]


@pytest.mark.parametrize("turned", [b"", b"/Rotate 90"])
def test_the_cited_copy_of_a_line_is_marked(tmp_path, turned):
    page = drawn(LINE, y=700) + drawn("Fog is rare in June.", y=500) + drawn(LINE, y=300)
    (document,) = lab.read_documents(write(tmp_path / "a.pdf", pdf(page, page_keys=turned)))
    start = document.text.rindex(LINE)
    ax = lab.plot.page(Passage(document, start, start + len(LINE)))
    pixels = ax.images[0].get_array().astype(int)
    rows, columns = (pixels[..., 0] - pixels[..., 2] > 50).nonzero()  # the yellow
    down, across = rows.mean() / len(pixels), columns.mean() / pixels.shape[1]
    assert down == pytest.approx(1 - 303 / 792, abs=0.01)
    assert across == pytest.approx(131 / 612, abs=0.01)


def test_the_best_row_is_underlined_and_both_page_numbers_are_given():
    walker = lab.MemWalker()
    walk = walker.ask(walker.build(REPORTS / "ferries.pdf"), "What were wages in 2024?")
    ax = lab.plot.page(walk.passages[0])
    ((left, right, _),) = underlines(ax)
    assert (left, right) == pytest.approx((48 / 420, 360 / 420), abs=0.01)
    assert ax.get_title() == "ferries.pdf, page 4 (printed 3)"


def test_a_passage_over_a_page_break_can_be_seen_on_either_page(tmp_path):
    pages = drawn("The ferry leaves at seven and", y=100), drawn("comes back at noon.")
    (document,) = lab.read_documents(write(tmp_path / "a.pdf", pdf(*pages)))
    passage = Passage(document, 0, len(document.text))
    assert "from page 1 to 2" in lab.plot.page(passage).texts[-1].get_text()
    ax = lab.plot.page(passage, number=2)
    assert ax.get_title() == "a.pdf, page 2" and underlines(ax)[0][2] < 0.2
    with pytest.raises(lab.InputError, match="not on page 3"):
        lab.plot.page(passage, number=3)


def test_a_moved_or_changed_file_is_said_to_be(tmp_path):
    (document,) = lab.read_documents(shutil.copy(REPORTS / "ferries.pdf", tmp_path))
    passage, moved = Passage(document, 0, 17), (tmp_path / "ferries.pdf").rename(tmp_path / "b.pdf")
    with pytest.raises(lab.InputError, match=r"ferries\.pdf has been moved or deleted.*file="):
        lab.plot.page(passage)
    assert len(underlines(lab.plot.page(passage, file=moved))) == 1
    shutil.copy(REPORTS / "cannery.pdf", tmp_path / "ferries.pdf")
    with pytest.raises(lab.InputError, match="has changed since"):
        lab.plot.page(passage)


def test_a_document_that_knows_no_file_can_be_given_one():
    (document,) = lab.read_documents(REPORTS / "ferries.pdf")
    passage = Passage(replace(document, source=None), 0, 17)
    with pytest.raises(lab.InputError, match="does not know which file"):
        lab.plot.page(passage)
    assert underlines(lab.plot.page(passage, file=REPORTS / "ferries.pdf"))
    for other in ("boatyard.pdf", "cannery.pdf"):  # the second has as many pages
        with pytest.raises(lab.InputError, match=r"is not ferries\.pdf"):
            lab.plot.page(passage, file=REPORTS / other)


def test_what_has_no_page_is_refused():
    walker = lab.MemWalker()
    walk = walker.ask(walker.build(HOUSE), "Where is the telescope?")
    with pytest.raises(lab.InputError, match="house has no pages"):
        lab.plot.page(walk.passages[0])
    with pytest.raises(lab.InputError, match=r"give one of walk\.passages"):
        lab.plot.page(walk)
