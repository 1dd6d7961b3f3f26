"""The one type for a piece of a document: what a search finds, a reader reads and a walk cites."""

from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import pairwise, zip_longest
from typing import Self

from sbc_lab.common import display
from sbc_lab.text.document import Document, page_at, page_label_at, titles_at
from sbc_lab.text.segments import around
from sbc_lab.text.sentences import Span, units

_TABLE_TOP = 2000  # characters in which a table's header is sought


@dataclass(frozen=True)
class Passage:
    """A span of a document's characters. Two passages are equal if their spans are.

    `mark` is the span, in the document, of its best sentence or row, or of a model's answer.
    `titles` are the lines that let it be read alone: its section's title, a caption, a table's
    header. `score` is the search's, and `via` is the word of the link that led to it, if any.
    """

    document: Document
    start: int
    end: int
    _: KW_ONLY
    mark: Span | None = field(default=None, compare=False)
    titles: tuple[str, ...] = field(default=(), compare=False)
    leaf: int = field(default=0, compare=False)
    score: float = field(default=0.0, compare=False)
    via: str = field(default="", compare=False)

    @classmethod
    def of_text(cls, text: str) -> Self:
        """A text that is no part of a document, such as a baseline's notes."""
        return cls(Document("", text, sections=()), 0, len(text))

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def text(self) -> str:
        """Its characters, as they stand in the document."""
        return self.document.text[self.start : self.end]

    @property
    def marked(self) -> str:
        """Its best sentence or row, or the words that a model quoted; empty if none is marked."""
        return self.document.text[slice(*self.mark)] if self.mark else ""

    @property
    def page(self) -> int | None:
        """The page, from 1, of its mark or else its start; None unless the document has pages."""
        return page_at(self.document, (self.mark or self.span)[0])

    @property
    def page_label(self) -> str | None:
        """The number that is printed on that page, such as "12" or "F-3"; None if not known."""
        return page_label_at(self.document, (self.mark or self.span)[0])

    @property
    def section(self) -> tuple[str, ...]:
        """The titles of the sections that it is in, outermost first."""
        return titles_at(self.document, self.start)

    @property
    def header(self) -> str:
        """If it starts among a table's rows, the table's header; otherwise empty."""
        text = self.document.text
        end = text.find("\n", self.start)
        line = text[self.start : len(text) if end < 0 else end]
        if "|" not in line and "\t" not in line:
            return ""
        first, last = self.start, self.start + len(line)
        if not line.startswith("|"):  # a row with no outer bars is known only by its table's top
            first = 0 if (gap := text.rfind("\n\n", 0, self.start)) < 0 else gap + 2
            if last - first > _TABLE_TOP:
                last = max(text.rfind("\n", first, first + _TABLE_TOP), first + 1)
        header = units(text, first, last)[-1].header
        return text[slice(*header)].strip() if header else ""

    def overlaps(self, other: Self) -> bool:
        return self.start < other.end and other.start < self.end and self.document == other.document

    def part(self, start: int, end: int) -> Self:
        """Another span of its document, under the same titles."""
        return replace(self, start=start, end=end)

    def with_mark(self, start: int, end: int) -> Self:
        """The same passage, marked from `start` to `end` of its own text."""
        return replace(self, mark=(self.start + start, self.start + end))

    def around_mark(self) -> Self:
        """Only the sentences or rows that its mark touches."""
        start, end = self.mark or self.span
        first, last = around(self.text, (start - self.start, end - self.start))
        return self.part(self.start + first, self.start + last)

    def readable(self, marks: tuple[str, str] = ("", "")) -> str:
        """Its text unwrapped, with its mark between `marks`.

        Rows come under their titles, and a reply under the question that is its heading.
        """
        first, last = self.mark or (self.start, self.start)
        text, is_table, pieces = self.text, bool(self.header), []
        found = units(text)
        for unit, following in zip_longest(found, found[1:]):
            start, end = self.start + unit.start, self.start + unit.end
            cuts = [start, *(min(max(edge, start), end) for edge in (first, last)), end]
            before, inside, after = (self.document.text[a:b] for a, b in pairwise(cuts))
            opens, closes = marks[0] * (start <= first < end), marks[1] * (start < last <= end)
            own = f"{before}{opens}{inside}{closes}{after}" if inside else before + after
            is_prose = following is None or unit.kind == following.kind == "sentence"
            is_table |= unit.kind in ("header", "row")
            space = own[len(own.rstrip()) :]
            pieces.append(own.strip() if is_table and "\t" in own else " ".join(own.split()))
            pieces.append(
                "\n" if "\n" in space and (is_table or not is_prose) else " " * bool(space)
            )
        asked = [title.split(" > ")[-1] for title in self.titles[-1:] if title.endswith("?")]
        return "\n".join([*(self.titles if is_table else asked), "".join(pieces).strip()])

    def glimpse(self, most: int) -> str:
        """One line of at most `most` characters from its mark on, after its table's header."""
        rest = self.part(self.mark[0], self.end) if self.mark and len(self.text) > most else self
        text = " ".join(rest.text.split())
        if len(text) > most:
            text = text[: most - 1].rsplit(" ", 1)[0] + "…"
        return f"{rest.header} / {text}" if rest.header else text

    def pages(self) -> range:
        """All the pages that it is on."""
        first, last = (page_at(self.document, at) for at in (self.start, self.end - 1))
        return range(first, max(first, last) + 1) if first and last else range(0)

    def page_in_words(self) -> str:
        """Such as "page 19 (printed 12)"; empty unless the document has pages."""
        differs = self.page_label not in (None, str(self.page))
        return f"page {self.page}" * bool(self.page) + f" (printed {self.page_label})" * differs

    def citation(self) -> str:
        section = f", {' > '.join(self.section)}" if self.section else ""
        page = "" if self.page is None else f", {self.page_in_words()}"
        via = f" (via {self.via})" if self.via else ""
        characters = f"characters {self.start:,} to {self.end:,}"
        return f"{self.document.name}{section}{page}, {characters}{via}"

    def __repr__(self) -> str:
        return f"<Passage: {self.citation()}>"

    def _repr_html_(self) -> str:
        opens, closes = "\ufdd0", "\ufdd1"  # code points that Unicode keeps out of any text
        lines = map(display.escape, self.readable((opens, closes)).splitlines())
        text = "<br>".join(lines).replace(opens, "<mark>").replace(closes, "</mark>")
        source = display.escape(self.citation())
        return display.block(f"<blockquote>{text}<br><small>{source}</small></blockquote>")
