"""What every format's reader returns."""

from collections.abc import Sequence
from typing import NamedTuple

from sbc_lab.text.sections import Heading


class Extracted(NamedTuple):
    """A file's text, its headings, and the offset at which each of its pages starts.

    A paged file also has its printed page numbers, and a digest by which to know it again.
    """

    text: str
    headings: Sequence[Heading] = ()
    pages: tuple[int, ...] = ()
    page_labels: tuple[str, ...] = ()
    digest: str = ""
