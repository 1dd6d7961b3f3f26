"""The text and headings of HTML, laid out so that its lists and tables can be told again."""

import re
from dataclasses import dataclass

from sbc_lab.text.formats.extracted import Extracted
from sbc_lab.text.formats.markup.furniture import without_furniture
from sbc_lab.text.formats.markup.page import BLOCKS, HEADINGS, Element, parse_page
from sbc_lab.text.formats.markup.tables import caption, table_paragraphs
from sbc_lab.text.formats.numbering import numeral
from sbc_lab.text.formats.raised import grouped, raised
from sbc_lab.text.formats.titles import outline
from sbc_lab.text.sections import Heading

_GAPS = {
    **dict.fromkeys((*BLOCKS, "td", "th", "tr"), "\n\n"),
    **dict.fromkeys(("line", "dd", "mtr", "text"), "\n"),
    **dict.fromkeys(("button", "label", "textarea", "img", "mtd"), " "),
}
_BETWEEN_PARTS = {
    "mfrac": ["/"],
    "mroot": ["^1/"],
    "msup": ["^"],
    **{tag: ["_"] for tag in ("msub", "munder")},
    **{tag: ["_", "^"] for tag in ("msubsup", "munderover")},
}
_SWITCH = re.compile(r"toggle|switch|accordion|(?<![a-z])(?:tab|nav)")  # a box that works the page
_INITIAL = re.compile(r"[\"“‘']?[^\W\d_]")
_WIDE = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f"  # Chinese and Japanese
_WRAP_IN_WIDE = re.compile(f"(?<=[{_WIDE}])[ \t]*+\n[ \t\n]*+(?=[{_WIDE}])")
_SPACES = re.compile(r"[ \t\r\n\f]+")
_NOTE_MARK = re.compile(r"\[\w{1,3}\]")
_BEFORE_MARK = re.compile(r"""[\w.,;!?%)\]"”’]\Z""")
_LIST_STYLES = {"lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
_LINK_SIGNS = ("↑", "↩", "↩\ufe0e", "¶", "#", "^")


def read_html(html: str, name: str, *, furniture: bool = True) -> Extracted:
    """Without `furniture`, a web page's menus, footer and cookie notice are left out."""
    page = parse_page(html, name)
    return write_page(page if furniture else without_furniture(page))


def write_page(page: Element) -> Extracted:
    writer = Writer()
    writer.write(page)
    return writer.result()


def html_text(html: str, name: str) -> str:
    return read_html(html, name).text


@dataclass
class _List:
    style: str  # "1", "a", "A", "i" or "I"; empty for bullets
    number: int
    step: int


class Writer:
    """Writes pages one after another. `anchors` has the offset of each element with an id."""

    def __init__(self) -> None:
        self.anchors: dict[str, int] = {}
        self.length = 0
        self._parts: list[str] = []
        self._headings: list[Heading] = []
        self._gap = ""  # the white space owed before the next text,
        self._marker = ""  # and the bullet or number
        self._initial = ""  # the letter that the last picture shows
        self._lists: list[_List] = []
        self._verbatim = 0
        self._in_menu = 0

    def result(self) -> Extracted:
        text = "".join(self._parts)
        return Extracted(text, outline(self._headings, text))

    def write(self, element: Element) -> None:
        tag = element.attributes.get("shown-as", element.tag)
        if anchor := element.attributes.get("id") or element.attributes.get("name"):
            self.anchors.setdefault(anchor, self.length)
        if tag == "br":
            self._gap = "\n\n" if "\n" in self._gap else "\n"
        elif tag in HEADINGS:
            self._heading(element, int(tag[1]))
        elif tag == "figcaption":
            self._paragraph(caption(_one_line(element)))
        elif tag == "table" and (paragraphs := table_paragraphs(element, _one_line)) is not None:
            for paragraph in paragraphs:
                self._paragraph(paragraph)
        elif tag in ("ul", "ol", "menu"):
            self._list(element)
        elif tag == "li":
            self._item(element)
        elif tag in ("sup", "sub", "a"):
            self._mark(element, tag)
        elif tag in ("input", "select"):
            self._text(f" {_entered(element)} ")
        elif tag == "img" and _INITIAL.fullmatch(alt := element.attributes.get("alt", "").strip()):
            self._initial = alt if alt.isupper() else ""
        elif tag == "tspan" and element.attributes.keys() & {"x", "y"}:
            self._break(" ")
            self._children(element)
        elif tag in _BETWEEN_PARTS or tag in ("msqrt", "mfenced"):
            self._text(_formula(element, tag))
        elif tag == "dt":
            self._break("\n\n")
            self._children(element)
        else:
            self._verbatim += tag == "pre"
            self._in_menu += tag == "nav"
            self._break(_GAPS.get(tag, ""))
            self._children(element)
            self._break(_GAPS.get(tag, ""))
            self._verbatim -= tag == "pre"
            self._in_menu -= tag == "nav"

    def _children(self, element: Element) -> None:
        children = element.children
        for child, following in zip(children, [*children[1:], None], strict=False):
            if isinstance(child, str):
                self._text(child)
            elif child.tag == "sup" and following in ("/", "⁄"):  # a fraction
                self._text(f" {child.text()}")
            else:
                self.write(child)

    def _heading(self, element: Element, level: int) -> None:
        text = _one_line(element)
        self._paragraph(text)
        for inner in element.elements():
            self.anchors.setdefault(inner.attributes.get("id", ""), self.length - len(text))
        if (title := _NOTE_MARK.sub("", text).strip()) and not self._in_menu:
            self._headings.append(Heading(title, level, self.length - len(text), self.length))

    def _list(self, element: Element) -> None:
        given = element.attributes
        named = (kind for name, kind in _LIST_STYLES.items() if name in given.get("style", ""))
        style = next(named, given["type"] if given.get("type") in ("a", "A", "i", "I") else "1")
        items = sum(isinstance(c, Element) and c.tag == "li" for c in element.children)
        step = -1 if "reversed" in given else 1
        first = _integer(given.get("start"), items if step < 0 else 1)
        gap = "\n" if self._lists else "\n\n"
        self._break(gap)
        self._lists.append(_List(style if element.tag == "ol" else "", first, step))
        self._children(element)
        self._lists.pop()
        self._break(gap)

    def _item(self, element: Element) -> None:
        self._break("\n")
        marker = "•"
        if self._lists and (held := self._lists[-1]).style:
            number = _integer(element.attributes.get("value"), held.number)
            marker, held.number = f"{numeral(number, held.style)}.", number + held.step
        self._marker = f"{self._marker or '  ' * (len(self._lists) - 1)}{marker} "
        self._children(element)
        self._marker = ""
        self._break("\n")

    def _mark(self, element: Element, tag: str) -> None:
        """A link, or raised or lowered text, which must not run into a number before it."""
        before = "" if self._gap else "".join(self._parts[-2:])[-8:]
        text = element.text().strip()
        if tag == "sup" and len(text) <= 20:
            self._text(raised(before, text) + " " * element.text()[-1:].isspace())
            return
        if tag == "a" and text in _LINK_SIGNS and element.attributes.get("href", "")[:1] == "#":
            return
        only_text = all(isinstance(child, str) for child in element.children)
        if tag == "a" and text.isdigit() and only_text and _BEFORE_MARK.search(before):
            self._text(f"[{text}]")
            return
        if tag == "sup" or (tag == "sub" and before[-1:].isdigit() and text[:1].isdigit()):
            self._text(" " if tag == "sup" else "_")
        self._children(element)

    def _paragraph(self, text: str) -> None:
        self._break("\n\n")
        self._add(text)
        self._break("\n\n")

    def _text(self, data: str) -> None:
        if self._initial and data.strip():
            data, self._initial = _with_initial(self._initial, data), ""
        blank = "\n" if self._verbatim else " "
        if not self._verbatim:
            if data.startswith("\n") and self._parts and not self._gap:  # a wrap after a tag
                data = _WRAP_IN_WIDE.sub("", self._parts[-1][-1] + data)[1:]
            data = _SPACES.sub(" ", data if data.isascii() else _WRAP_IN_WIDE.sub("", data))
        if data.startswith(blank) or data.isspace():
            self._gap = self._gap or (data if self._verbatim and "\n" not in data else blank)
        if not data.isspace() and (text := data.strip(blank)):
            self._add(text)
            self._gap = blank if data.endswith(blank) else ""

    def _add(self, text: str) -> None:
        if text:
            self._parts.append(piece := (self._gap if self._parts else "") + self._marker + text)
            self.length += len(piece)
            self._gap = self._marker = ""

    def _break(self, gap: str) -> None:
        self._gap = max(self._gap, gap, key=lambda space: (space.count("\n"), len(space)))


def _one_line(element: Element) -> str:
    if all(isinstance(child, str) for child in element.children):
        return " ".join(_WRAP_IN_WIDE.sub("", element.text()).split())
    writer = Writer()
    writer.write(Element("", children=element.children))
    return " ".join(writer.result().text.split())


def _with_initial(initial: str, text: str) -> str:
    """The text after a picture of a letter, which may be the first letter of its first word."""
    rest = text.lstrip()
    if (
        rest.startswith(initial)
        or not rest[0].isalpha()
        or (rest[0].isupper() and rest[1:2].islower())
    ):
        return text
    return initial + (text if initial[-1] in "AIO" else rest)


def _entered(field: Element) -> str:
    """What a form's field shows."""
    given = field.attributes
    if field.tag == "select":
        options = [option for option in field.elements() if option.tag == "option"]
        chosen = [option for option in options if "selected" in option.attributes]
        listed = "multiple" in given or "size" in given
        return ", ".join(o.text().strip() for o in chosen or (options if listed else options[:1]))
    kind = given.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        if _SWITCH.search(f"{given.get('class')} {given.get('id')}"):
            return ""
        return "☒" if "checked" in given else "☐"
    unread = kind in ("hidden", "password", "submit", "reset", "button", "image", "range", "color")
    return "" if unread else given.get("value", "")


def _formula(element: Element, tag: str) -> str:
    """A fraction, a power, an index or a root of MathML, on one line."""
    if tag == "msqrt":
        return f"√({_one_line(element)})"
    texts = [_one_line(Element("", children=[c])) for c in element.children]
    if tag == "mfenced":
        given = element.attributes
        inside = given.get("separators", ",")[:1].join(filter(None, texts))
        return given.get("open", "(") + inside + given.get("close", ")")
    first, *rest = [grouped(text) for text in texts if text] or [""]
    return " " * (tag == "mfrac") + first + "".join(map(str.__add__, _BETWEEN_PARTS[tag], rest))


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"\s*-?[0-9]{1,9}\s*", text) else default
