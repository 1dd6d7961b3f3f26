"""A PDF's own page with a passage marked, as the data of the Page tab."""

import base64
import io
import re

from matplotlib.image import imsave

from sbc_lab.common.errors import InputError
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.text.page_view import UNMARKED, view_page

_SIDE = 1500  # pixels


def sheet(passage: Passage) -> dict[str, object]:
    """`mark` is how far down the page the passage stands, and `note` says what is amiss."""
    try:
        view = view_page(passage.document, passage.page or 1, passage.span, passage.mark, _SIDE)
    except InputError as error:
        return {"note": re.sub(r": give its place as file=", "", str(error)) + "."}
    imsave(png := io.BytesIO(), view.tinted(), format="png", pil_kwargs={"compress_level": 3})
    boxes = view.mark or view.passage
    pages = passage.pages()
    runs_on = f"The passage runs from page {pages[0]} to {pages[-1]}." * (len(pages) > 1)
    return {
        "picture": f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}",
        "mark": boxes[0][1] if boxes else 0,
        "note": runs_on if boxes else UNMARKED,
    }
