"""What a web page has around its content: menus, footers and cookie notices."""

import re

from sbc_lab.text.formats.markup.page import Element

_ROLES = {"navigation", "contentinfo", "search", "menu", "menubar"}
_FOOTER = re.compile(r"(?<!\S)(?:(?:site|page|main|global)[-_]?)?footer(?!\S)")
_MENU = re.compile(r"nav|menu|breadcrumb|sidebar|skip|footer|header|aside|banner|pagination|share")
_CONSENT = re.compile(r"cookie|consent|gdpr|onetrust|dialog|(?<![a-z])cc-")
_NOTICE = re.compile(r"banner|notice|(?<!side)bar\b|popup|dialog|message|warning|overlay|consent")
_RIGHTS = re.compile(r"©|copyright|rights reserved", re.I)
_CONTENT = {"main", "article", "section", "blockquote", "figure", "table"}  # have their own footers
_LONGEST_NOTICE = 3000  # characters


def without_furniture(page: Element) -> Element:
    """The page's content; or the whole page, if that is all furniture."""
    content = _content(page, inside=False)
    return content if content.text().strip() else page


def _content(element: Element, *, inside: bool) -> Element:
    inside = inside or element.tag in _CONTENT
    children = [
        child if isinstance(child, str) else _content(child, inside=inside)
        for child in element.children
        if isinstance(child, str) or not _is_furniture(child, inside=inside)
    ]
    return Element(element.tag, element.attributes, children)


def _is_furniture(element: Element, *, inside: bool) -> bool:
    """A name alone is not enough: a restaurant has a "menu", and a baker has "cookies".

    Within the page's own content, only a tag or a role counts.
    """
    given = element.attributes
    names = " ".join([element.tag, *(given.get(k, "") for k in ("id", "class", "role"))]).lower()
    declared = element.tag == "nav" or given.get("role") in _ROLES
    if not declared and (inside or element.tag in _CONTENT) and "dialog" not in names:
        return False
    declared = declared or _is_page_footer(element, names)
    consent = _CONSENT.search(f"{names} {given.get('aria-label', '').lower()}")
    if element.tag in ("html", "body") or not (declared or consent or _MENU.search(names)):
        return False
    within = list(element.elements())
    if any(e.tag in ("main", "h1") or e.attributes.get("role") == "main" for e in within):
        return False  # such as a menu that is never closed
    text = "".join(element.text().lower().split())
    if consent and "cookie" in text and len(text) < _LONGEST_NOTICE:
        tags = {e.tag for e in within}
        asks = "button" in tags and tags.isdisjoint({"h2", "h3"})  # a recipe has a title
        return bool(_NOTICE.search(names)) or asks or declared
    if declared:
        return True
    links = [e for e in within if e.tag == "a" and "href" in e.attributes]
    linked = sum(len("".join(link.text().split())) for link in links)
    return (
        bool(_MENU.search(names))
        and (len(links) > 1 or "skip" in names)
        and linked > 0.7 * len(text)
    )


def _is_page_footer(element: Element, names: str) -> bool:
    """A card has a "footer" too, but a page's has links or a claim of rights."""
    if element.tag == "footer" or not _FOOTER.search(names):
        return element.tag == "footer"
    return any(e.tag == "a" for e in element.elements()) or bool(_RIGHTS.search(element.text()))
