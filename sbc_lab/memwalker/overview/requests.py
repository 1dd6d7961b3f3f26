"""Questions that ask for a summary or for the contents, which no one passage could answer."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from sbc_lab.common.errors import InputError
from sbc_lab.memwalker.search.english import NUMBER_WORDS
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.tree.within import Named, find_named, named_places, parsed
from sbc_lab.text.document import page_at

_POLITE = r"(?:(?:please|(?:can|could|would) you|help me|just|briefly|now|and|also|then),? )*"
_GIVE = (
    r"(?:(?:give|show|tell|write)(?: me)? |i (?:want|need) |what(?:'s| is| are) )?(?:an? |the )?"
)
_COUNT = "|".join([r"\d{1,5}", "a", *NUMBER_WORDS])
_LENGTH = (
    r"(?: (?:briefly|for me|please)"
    rf"| in (?:about |under |at most )?(?P<count>{_COUNT}) (?P<unit>word|sentence|paragraph)s?)*"
)
_WORDS_IN = {"word": 1, "sentence": 30, "paragraph": 120}
_RANGE = re.compile(r"(\w+)s (\d{1,3}) ?(?:to|-|–|through) ?(\d{1,3})", re.I)  # "chapters 1 to 3"
_PARTS = r"(?:main )?(?P<parts>chapters|sections|parts|headings)"
_OF = r"(?: (?:of|in|for) (?P<subject>.+?))?"
_FORMS: dict[Literal["summary", "outline"], Sequence[str]] = {
    "summary": (
        r"(?:summari[sz]e|sum up|recap|tl;?dr:?)(?: (?P<subject>.+?))??",
        rf"{_GIVE}(?:(?:short|brief|quick) )?(?:summary|overview|synopsis|gist){_OF}",
        rf"{_GIVE}(?:main|key) (?:points|ideas|takeaways){_OF}",
        r"what(?:'s| is| are) (?P<subject>.+?) (?:all )?about",
        r"what happens in (?P<subject>.+?)",
    ),
    "outline": (
        rf"(?:list |name |{_GIVE}(?:list of )?)(?:all )?(?:of )?(?:the |its )?{_PARTS}{_OF}",
        rf"(?:what|which) {_PARTS} (?:are there|does (?P<subject>.+?) (?:have|contain))",
        rf"(?:what|which) {_PARTS} are(?: there)? in (?P<subject>.+?)",
        rf"(?:list )?{_GIVE}(?:outline|(?:table of )?contents){_OF}",
        r"outline (?P<subject>.+?)",
    ),
}
_WHOLE = re.compile(
    r"|it|this|that|everything|(?:this|these|that|the|each)(?: \w+)? "
    r"(?:text|document|file|pdf|book|novel|report|paper|article|story|speech|address|scene"
    r"|episode|transcript|manual|thing)s?|this (?:chapter|section)",
    re.I,
)


class Request(NamedTuple):
    kind: Literal["summary", "outline"]
    subject: str  # a title as it was said, "this book", or nothing
    words: int | None = None
    parts: str = ""  # such as "chapters"


def request_in(question: str) -> Request | None:
    plain = " ".join(question.replace("’", "'").split()).rstrip("?.! ")
    for kind, forms in _FORMS.items():
        for form in forms:
            if match := re.fullmatch(f"{_POLITE}{form}{_LENGTH}", plain, re.I):
                found = match.groupdict("")
                subject = found.get("subject", "")
                count = found["count"].lower()
                number = int(count) if count.isdigit() else NUMBER_WORDS.get(count, 1)
                words = number * _WORDS_IN.get(found["unit"].lower(), 0) or None
                return Request(kind, subject.strip("\"“”'"), words, found.get("parts", "").lower())
    return None


def subject_of(request: Request, tree: MemoryTree, scope: Sequence[Named]) -> list[Named] | None:
    """What in the scope is asked about; None if that is a topic, and so a matter for the search.

    A numbered title that the tree lacks, such as "chapter 99", is refused.
    """
    inside = _inside(tree, scope)
    if run := _RANGE.fullmatch(request.subject):
        titles = (f"{run[1]} {number}" for number in range(int(run[2]), int(run[3]) + 1))
        return sorted((own for t in titles for own in find_named(inside, t)), key=lambda n: n.place)
    title, _, outer = request.subject.rpartition(" of ")
    with suppress(InputError):  # "Item 2 of the 2023 report"
        return find_named(_inside(tree, find_named(inside, outer)), title)
    try:
        return find_named(inside, request.subject)
    except InputError:
        if parsed(request.subject).kind:
            raise
        return list(scope) if _WHOLE.fullmatch(request.subject) else None


def outline(tree: MemoryTree, named: Sequence[Named], parts: str) -> str:
    """The titles one level down, a line each; or those that are labelled as the `parts` asked for.

    A level with only one title, such as a book's own, is passed over.
    """
    lines = []
    for outer in named:
        below = [own for own in _inside(tree, [outer]) if own.level > outer.level]
        listed = [own for own in below if parts and parsed(own.title).kind == parts[:-1]]
        levels = (
            [own for own in below if own.level == n] for n in sorted({b.level for b in below})
        )
        listed = listed or next((level for level in levels if len(level) > 1), below)
        document = tree.documents[outer.place[0]]
        lines += [f"{document.name}:"] * (len(named) > 1 and bool(listed))
        for own in listed:
            page = page_at(document, own.place[1])
            lines.append(own.title + f" (page {page})" * bool(page))
    if not lines:
        raise InputError(f"{named[0].title} has no sections to list")
    return "\n".join(lines)


def _inside(tree: MemoryTree, scope: Sequence[Named]) -> list[Named]:
    spans: dict[int, list[tuple[int, int]]] = {}
    for _, _, (document, start, end) in scope:
        spans.setdefault(document, []).append((start, end))
    return [
        own
        for own in named_places(tree, spans)
        if any(start <= own.place[1] and own.place[2] <= end for start, end in spans[own.place[0]])
    ]
