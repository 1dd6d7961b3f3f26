"""What a Word document keeps in other parts: SmartArt diagrams and embedded files."""

import email
import email.policy
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from sbc_lab.files.package import Package
from sbc_lab.text.formats.markup.page import decoded_page, is_html


def related_parts(package: Package, part: str) -> dict[str | None, str]:
    """The parts that a part refers to, by the identifiers that it has for them."""
    folder, name = posixpath.split(part)
    if (index := f"{folder}/_rels/{name}.rels") not in package.names:
        return {}
    return {
        link.get("Id"): posixpath.normpath(
            posixpath.join(folder, unquote(link.get("Target", "")))
        ).lstrip("/")
        for link in package.xml(index)
    }


def drawn_paragraphs(element: Element) -> list[str]:
    """The paragraphs of a shape's own text."""
    return [
        "".join(
            " " if e.tag.endswith("}br") else e.text or ""
            for e in paragraph.iter()
            if e.tag.endswith(("}t", "}br"))
        )
        for paragraph in element.iterfind(".//{*}p")
    ]


def diagram_paragraphs(model: Element) -> Iterator[str]:
    """A diagram's text, each point before those under it, in the order that its links give."""
    points = {point.get("modelId"): point for point in model.iterfind("{*}ptLst/{*}pt")}
    under: defaultdict[str | None, list[str | None]] = defaultdict(list)
    links = [c for c in model.iterfind("{*}cxnLst/{*}cxn") if c.get("type", "parOf") == "parOf"]
    for link in sorted(links, key=lambda link: link.get("srcOrd", "").zfill(9)):
        under[link.get("srcId")].append(link.get("destId"))
    waiting = sorted(points, key=lambda key: points[key].get("type") != "doc")[::-1]
    while waiting:
        if (point := points.pop(key := waiting.pop(), None)) is not None:
            yield from drawn_paragraphs(point)
            waiting += reversed(under[key])


def embedded_html(data: bytes, part: str, name: str) -> str | None:
    """An embedded web page, web archive or plain text as HTML; None for any other kind of file."""
    if part.lower().endswith((".mht", ".mhtml")) or data[:13].lower() == b"mime-version:":
        body = email.message_from_bytes(data, policy=email.policy.default).get_body(("html",))
        content = body.get_payload(decode=True) if body else None
        return decoded_page(content, name) if isinstance(content, bytes) else None
    if part.lower().endswith(".txt"):
        lines = decoded_page(data, name).split("\n")
        return "".join(f"<p>{escape(line)}</p>" for line in lines)
    if part.lower().endswith((".htm", ".html", ".xhtml")) or is_html(data[:4096].decode("latin-1")):
        return decoded_page(data, name)
    return None
