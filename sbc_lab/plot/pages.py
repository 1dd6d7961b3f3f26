"""The page of a PDF on which a passage stands."""

from matplotlib.axes import Axes

from sbc_lab.common.errors import InputError, brief, whole_number
from sbc_lab.common.storage import StrPath
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.plot.style import LIGHT, heading, palette, settle, target

_SIDE = 1600  # pixels
_HEIGHT = 9.5  # inches


def page(
    passage: Passage,
    *,
    number: int | None = None,
    file: StrPath | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The PDF's own page, with a passage tinted and its best sentence or row marked.

    `passage` is one of `walk.passages`, of `walk.ranking` (the leads), or of a summary's. If it
    runs over a page break, `number` chooses the page. The file is opened again, and is refused if
    it has changed. If it has moved, `file` gives its new place.
    """
    if not isinstance(passage, Passage):
        advice = "; give one of walk.passages or walk.ranking"
        raise InputError(f"page takes one passage, not {brief(passage)}{advice}")
    from sbc_lab.text.page_view import UNMARKED, view_page

    shown, pages = passage, passage.pages()
    if number is not None and pages:
        if whole_number(number, "number") not in pages:
            raise InputError(f"the passage is not on page {number}, but on {brief(list(pages))}")
        shown = Passage(passage.document, *[passage.document.pages[number - 1]] * 2)
    view = view_page(passage.document, shown.page or 1, passage.span, passage.mark, _SIDE, file)
    height, width = view.pixels.shape[:2]
    ax = target(ax, _HEIGHT * width / max(height, width), _HEIGHT * height / max(height, width) + 1)
    ax.imshow(view.tinted(), extent=(0, 1, 1, 0), aspect=height / width)
    for left, top, across, down in view.mark:  # a line as well, for those who miss the hue
        ax.plot([left, left + across], [top + down] * 2, color=LIGHT.orange, linewidth=0.7)
    ax.set(xticks=[], yticks=[], xlim=(0, 1), ylim=(1, 0))
    ax.grid(False)
    for spine in ax.spines.values():
        spine.set(visible=True, color=palette(ax).faint)
    settle(ax)
    detail = " > ".join(passage.section) if view.passage else UNMARKED
    if len(pages) > 1:
        detail = f"The passage runs from page {pages[0]} to {pages[-1]}. {detail}"
    heading(ax, f"{passage.document.name}, {shown.page_in_words()}", detail)
    return ax
