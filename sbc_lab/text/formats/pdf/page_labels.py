"""The number that is printed on each page, which often differs from its place in the file."""

import re
from collections.abc import Sequence

from sbc_lab.text.formats.numbering import number_of

_NUMBER = re.compile(r"(?<![\w,.$-])([A-Z]{1,2}[-–])?(\d{1,4}|[ivxl]{1,6})(?![\w-]|[,.]\d)")


def page_labels(margins: Sequence[str], declared: Sequence[str]) -> tuple[str, ...]:
    """A label for each page, empty where none is known; or none at all if no page has one.

    `margins` has each page's running heads and feet. A number there is the page's own if a nearby
    page counts on from it. Where most pages have none, those that the file `declared` are used.
    """
    found = [_numbers(text, page) for page, text in enumerate(margins)]
    labels = []
    for page, own in enumerate(found):
        near = found[max(page - 2, 0) : page] + found[page + 1 : page + 3]
        printed = (label for series, label in own.items() if any(series in other for other in near))
        labels.append(next(printed, ""))
    if any(declared) and 2 * labels.count("") > len(labels):
        return tuple(declared)
    return tuple(labels) if any(labels) else ()


def _numbers(text: str, page: int) -> dict[tuple[str, int], str]:
    """Each number by its series: its prefix, and how far it is ahead of the page's place."""
    values = ((match, number_of(match[2])) for match in _NUMBER.finditer(text))
    return {(match[1] or "", value - page): match[0] for match, value in values if value}
