"""An EPUB book: the pages of its spine, one after another."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from unicodedata import normalize
from urllib.parse import unquote
from xml.etree.ElementTree import Element as XmlElement

from sbc_lab.common.errors import InputError
from sbc_lab.files.package import Package
from sbc_lab.text.formats.extracted import Extracted
from sbc_lab.text.formats.markup.page import IMPORT, Element, decoded_page, parse_page
from sbc_lab.text.formats.markup.writer import Writer
from sbc_lab.text.formats.titles import outline
from sbc_lab.text.sections import Heading

_LOCKS = "META-INF/encryption.xml"
_PICTURE = re.compile(r"image/(?!svg)")
_LONGEST_SHEET = 1 << 18  # characters
_Entry = tuple[str, int, str]  # of a table of contents: a title, its level and its address


def read_epub(package: Package) -> Extracted:
    root = package.xml("META-INF/container.xml").find(".//{*}rootfile")
    if root is None:
        raise InputError(f"{package.name}: the EPUB book is damaged: it names no content")
    index = _stored(package, root.get("full-path", ""))
    content = package.xml(index)
    items = {item.get("id"): item for item in content.iterfind("{*}manifest/{*}item")}
    paths = {key: _beside(package, index, item.get("href", "")) for key, item in items.items()}
    spine = dict.fromkeys(entry.get("idref") for entry in content.iterfind("{*}spine/{*}itemref"))
    if missing := [key for key in spine if key not in items]:
        raise InputError(f"{package.name}: the EPUB book is damaged: it lacks {missing[0]!r}")
    pages = dict.fromkeys(
        paths[k] for k in spine if not _PICTURE.match(items[k].get("media-type", ""))
    )
    if _LOCKS in package.names:
        locked = package.xml(_LOCKS).iterfind(".//{*}CipherReference")
        if any(_beside(package, "", entry.get("URI", "")) in pages for entry in locked):
            raise InputError(f"{package.name}: the EPUB book is locked with DRM")

    @cache
    def sheet(path: str, depth: int = 3) -> str:
        """A style sheet, after those that it imports."""
        if path not in package.names or not depth:
            return ""
        own = package.read(path).decode("latin-1").removeprefix("ï»¿")[:_LONGEST_SHEET]
        imported = (sheet(_beside(package, path, a), depth - 1) for a in IMPORT.findall(own)[:20])
        return ("".join(imported) + own)[-_LONGEST_SHEET:]

    def page(path: str) -> Element:
        name = f"{package.name}, {path}"
        html = decoded_page(package.read(path), name)
        return parse_page(html, name, lambda address: sheet(_beside(package, path, address)))

    writer = Writer()
    places: dict[str, int] = {}
    for path in pages:
        places[path], writer.anchors = writer.length, {}
        writer.write(Element("div", children=[page(path)]))
        places |= {f"{path}#{anchor}": offset for anchor, offset in writer.anchors.items()}
    book = writer.result()
    starts = [places[path] for path in pages]
    headed = {bisect_right(starts, heading.start) for heading in book.headings}
    if len(book.headings) > 1 and 3 * len(headed) > len(pages):
        return book
    # Many books set their titles as styled paragraphs, and only the table of contents knows them.
    entries: list[_Entry] = []
    for key, item in items.items():
        if entries or paths[key] not in package.names:
            continue
        source = paths[key]
        if "nav" in item.get("properties", "").split():
            menus = (e for e in page(paths[key]).elements() if e.tag == "nav")
            entries = list(_links(next(menus, Element("")), 0))
        elif item.get("media-type") == "application/x-dtbncx+xml":
            entries = list(_points(package.xml(paths[key]), 0))
    headings = []
    for title, level, address in entries:
        file, mark, anchor = address.partition("#")
        if (place := _beside(package, source, file) + mark + unquote(anchor)) in places:
            headings.append(_heading(book.text, title, level, places[place]))
    found = outline(sorted(headings, key=lambda heading: heading.start), book.text)
    return book._replace(headings=found) if len(found) > max(len(book.headings), 1) else book


def _beside(package: Package, path: str, address: str) -> str:
    """The part at an address that the part `path` gives."""
    folder = posixpath.dirname(path)
    with suppress(UnicodeError):
        folder = folder.encode("cp437").decode()
    return _stored(package, posixpath.normpath(posixpath.join(folder, unquote(address))))


def _stored(package: Package, path: str) -> str:
    """A part's name as `zipfile` has it, which takes unflagged UTF-8 for code page 437."""
    forms = [normalize(form, path) for form in ("NFC", "NFD")]
    forms += [form.encode(errors="replace").decode("cp437") for form in forms]
    return next((form for form in forms if form in package.names), path)


def _links(element: Element, level: int) -> Iterator[_Entry]:
    if element.tag == "a":
        yield element.text(), level, element.attributes.get("href", "")
    for child in element.children:
        if isinstance(child, Element):
            yield from _links(child, level + (child.tag == "ol"))


def _points(element: XmlElement, level: int) -> Iterator[_Entry]:
    for child in element:
        target = child.find("{*}content")
        if child.tag.endswith("navPoint") and target is not None:
            yield child.findtext("{*}navLabel/{*}text", ""), level, target.get("src", "")
        yield from _points(child, level + 1)


def _heading(text: str, title: str, level: int, offset: int) -> Heading:
    """The heading is the paragraph at `offset` if that is the title or a part of it."""
    title, ahead = " ".join(title.split()), text[offset : offset + 300]
    start = offset + len(ahead) - len(ahead.lstrip())
    line = ahead.lstrip().partition("\n\n")[0]
    return Heading(title, level, start, start + len(line) * (line.lower() in title.lower()))
