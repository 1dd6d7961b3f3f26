"""Which format a file is in, and its text as that format's reader gives it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from sbc_lab.common.errors import InputError, warn
from sbc_lab.files import limits
from sbc_lab.files.encoding import decode_chunks, unix_lines
from sbc_lab.files.paths import HTML, MARKDOWN, TABLES, suffix
from sbc_lab.files.unpack import WORD, package_kind, peek, read_chunks, refuse_other_kinds, whole
from sbc_lab.text.formats import markup
from sbc_lab.text.formats.extracted import Extracted
from sbc_lab.text.formats.gutenberg import book_proper, without_boilerplate
from sbc_lab.text.formats.plain import plain_headings

_PIECE = 1 << 20
_ZIP = b"PK\x03\x04"


def open_text(
    path: Path, encoding: str | None, boilerplate: bool
) -> tuple[Iterator[str], Extracted | None]:
    """A file's text in pieces and, unless it is plain text, all that its format tells."""
    name = str(path)
    head, chunks = peek(read_chunks(path, packages=True), b"")
    if _is_pdf(head, path):
        from sbc_lab.text.formats.pdf import read_pdf

        found = read_pdf(whole(chunks, name, b""), name)
    elif head.startswith(_ZIP):
        found = _read_package(whole(chunks, name, b""), path)
    else:
        start, pieces = peek(_decoded(head, chunks, path, encoding), "")
        if suffix(path) in HTML or markup.is_html(start):
            page = markup.read_html(whole(pieces, name, ""), name, furniture=boilerplate)
            found = _or_plain_headings(page)
        elif suffix(path) in MARKDOWN:
            from sbc_lab.text.formats.markup.markdown import read_markdown

            found = read_markdown(whole(pieces, name, ""), name)
        else:
            if suffix(path) in (*TABLES, ".xml", ".ipynb"):
                warn(
                    f"{name}: read as plain text, with its field names and markup; "
                    "for one field's text, pass that column's name as column="
                )
            return _cut(pieces if boilerplate else without_boilerplate(pieces), name), None
    found = found if boilerplate else book_proper(found)
    return _cut([found.text], name), found


def _read_package(data: bytes, path: Path) -> Extracted:
    from sbc_lab.files.package import Package
    from sbc_lab.text.formats.markup import epub, word

    package = Package(data, str(path), os.path.getsize(path))
    kind = package_kind(package.names)
    if kind is None:
        refuse_other_kinds(data[:4], path, "text")
    return _or_plain_headings(word.read_word(package) if kind == WORD else epub.read_epub(package))


def _or_plain_headings(found: Extracted) -> Extracted:
    """Many people set a heading by hand, in bold or in capitals."""
    return found if found.headings else found._replace(headings=plain_headings(found.text))


def probe(path: Path, encoding: str | None) -> None:
    """Refuse a file that has no text, reading as little of it as its format allows."""
    with closing(read_chunks(path, packages=True)) as source:
        head, chunks = peek(source, b"")
        marked_up = suffix(path) in (*HTML, *MARKDOWN) or _is_page(head, path)
        if _is_pdf(head, path):
            from sbc_lab.text.formats.pdf import check_pdf

            check_pdf(whole(chunks, path, b""), str(path))
        elif marked_up or head.startswith(_ZIP):
            next(open_text(path, encoding, True)[0])  # only rendering shows whether it has any text
        elif not any(piece.strip() for piece in _decoded(head, chunks, path, encoding)):
            raise InputError(f"{path}: holds no text")


def _decoded(
    head: bytes, chunks: Iterator[bytes], path: Path, encoding: str | None
) -> Iterator[str]:
    refuse_other_kinds(head, path, "text")
    if suffix(path) in (".docx", ".epub") and head:
        raise InputError(
            f"{path}: is damaged, or is not the {suffix(path)} file that its name says"
        )
    declared = markup.declared_encoding(head) if _is_page(head, path) else None
    return unix_lines(decode_chunks(chunks, str(path), encoding, declared=declared))


def _is_page(head: bytes, path: Path) -> bool:
    return suffix(path) in HTML or markup.is_html(head[:4096].decode("latin-1"))


def _is_pdf(head: bytes, path: Path) -> bool:
    return head.startswith(b"%PDF-") or (suffix(path) == ".pdf" and b"%PDF-" in head[:1024])


def _cut(pieces: Iterable[str], name: str) -> Iterator[str]:
    """The same text, cut again just after white space."""
    held, line, blank = "", 1, True
    for piece in pieces:
        blank = blank and not piece.strip()
        for start in range(0, len(piece), _PIECE):
            held += piece[start : start + _PIECE]
            if len(held) < _PIECE:
                continue
            end = 0
            for space in " \n\t\u3000":  # a kind that is absent is not sought all the way back
                end = held.rfind(space, end) + 1 or end
            if end:
                yield held[:end]
                held, line = held[end:], line + held.count("\n")
            if len(held) > limits.UNBROKEN_TEXT:
                raise InputError(
                    f"{name}, line {line}: runs for over {limits.UNBROKEN_TEXT:,} characters "
                    "with no space or line end, which is the limit"
                )
    if blank:
        raise InputError(f"{name}: holds no text")
    if held:
        yield held
