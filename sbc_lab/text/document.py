"""A named text, with its pages and sections."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import InitVar, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from sbc_lab.common.errors import InputError, brief
from sbc_lab.text.formats.plain import plain_sections
from sbc_lab.text.sections import Section, check_sections, sections_at


class SourceFile(NamedTuple):
    """The file that a document was read from. Only a paged file has a `digest` of its bytes."""

    path: str  # absolute
    digest: str = ""


@dataclass(frozen=True, repr=False, init=False)
class Document:
    """A text and its name. For a paged source, `pages` holds the offset where each page starts.

    `page_labels` holds the number printed on each page, and `source` the file that was read.
    `meta` holds its other fields, such as a year or an author, in a dict.
    Unless `sections` are given, they are those that the text's own heading lines open. Two
    documents are equal if their names, texts and pages are. `dataclasses.replace` keeps the
    sections unless it changes the text.
    """

    name: str
    text: str
    pages: tuple[int, ...] = field(default=(), kw_only=True)
    page_labels: tuple[str, ...] = field(default=(), kw_only=True, compare=False)
    source: SourceFile | None = field(default=None, kw_only=True, compare=False)
    meta: dict[str, Any] = field(default_factory=dict, kw_only=True, compare=False)
    # `dataclasses.replace` reads this from the old document and passes it to the new one.
    _replaced: InitVar[object] = field(default=property(lambda self: self), kw_only=True)

    def __init__(
        self,
        name: str,
        text: str,
        *,
        pages: tuple[int, ...] = (),
        sections: Iterable[Section] | None = None,
        page_labels: tuple[str, ...] = (),
        source: SourceFile | None = None,
        meta: Mapping[str, Any] | None = None,
        _replaced: object = None,
    ) -> None:
        for part, value in (("name", name), ("text", text)):
            if not isinstance(value, str):
                raise InputError(f"a document's {part} must be a string, not {brief(value)}")
        if meta is not None and not isinstance(meta, dict | Mapping):
            raise InputError(f"a document's meta must be a dict, not {brief(meta)}")
        vars(self).update(name=name, text=text, pages=pages, meta=dict(meta) if meta else {})
        if page_labels or source:  # most rows of a large table have neither
            vars(self).update(page_labels=page_labels, source=source)
        if sections is None and isinstance(_replaced, Document) and _replaced.text == text:
            sections = _replaced.sections
        if sections is not None:
            if not isinstance(sections, Iterable):
                raise InputError(f"a document's sections must be a list, not {brief(sections)}")
            vars(self).update(sections=tuple(sections))
            check_sections(self.sections, len(text))

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        """The sections in reading order, each before those inside it."""
        return plain_sections(self.text)

    def __repr__(self) -> str:
        return (
            f"Document({self.name!r}, {len(self.text):,} characters: {brief(self.text[:60], 50)})"
        )


def page_at(document: Document, offset: int) -> int | None:
    """The page, from 1, that holds a character; None for a document without pages."""
    return max(1, bisect_right(document.pages, offset)) if document.pages else None


def page_label_at(document: Document, offset: int) -> str | None:
    """The number printed on the page that holds a character, if it is known."""
    page = page_at(document, offset)
    return "".join(document.page_labels[page - 1 : page]) or None if page else None


def titles_at(document: Document, offset: int) -> tuple[str, ...]:
    """The titles of the sections that hold a character, outermost first."""
    return tuple(section.title for section in sections_at(document.sections, offset))


def document_record(document: Document) -> dict[str, Any]:
    """A document as JSON's types."""
    return {
        "name": document.name,
        "text": document.text,
        "pages": list(document.pages),
        "sections": [[s.title, s.level, s.start, s.end, s.body] for s in document.sections],
    }


def document_from_record(record: Mapping[str, Any]) -> Document:
    """The reverse of `document_record`. With no "sections" key, they are the text's own."""
    try:
        sections = None
        if (rows := record.get("sections")) is not None:
            sections = [
                Section(title, level, start, end, body=body)
                for title, level, start, end, body in rows
            ]
        name, text, pages = record["name"], record["text"], tuple(record.get("pages", ()))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"a document's record is incomplete or malformed: {error}") from None
    return Document(name, text, pages=pages, sections=sections)
