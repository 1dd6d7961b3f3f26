"""An HTML page as a tree of the elements that a reader sees.

A web page's linked style sheets are not fetched. Text that only they hide is kept, unless it has a
usual class name such as `hidden` or `sr-only`.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from html import escape
from html.parser import HTMLParser
from itertools import islice

from sbc_lab.common.errors import InputError
from sbc_lab.files.encoding import decode_chunks, unix_lines

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
BLOCKS = {
    *("p", "div", "pre", "blockquote", "hr", "center", "ul", "ol", "dl", "table", "caption"),
    *("figure", "figcaption", "form", "fieldset", "article", "section", "aside", "header"),
    *("footer", "main", "nav", "address", "details", "summary", "legend", "menu", *HEADINGS),
}
_PLACED = {*BLOCKS, "td", "th", "tr", "li"}  # kept, whatever their class
_NOT_TEXT = {"script", "style", "title", "template", "noscript", "iframe"}
_UNSEEN = {
    *("rt", "rp", "del", "s", "strike", "annotation", "annotation-xml", "datalist"),
    *("desc", "defs", "metadata", "symbol"),  # in SVG
}
_PANEL = re.compile(
    r"(?i)accordion|collaps|faq|(?<![a-z])(?:tab(?:s|pane|panel|content)?|panel)(?![a-z])"
)
_MESSAGE = re.compile(r"(?i)alert|error|success|status|dialog|modal|tooltip|menu")
_CONTROLS = ("aria-controls", "data-target", "data-bs-target")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)
# What editors and publishers put beside the text: page numbers, links back, a formula's double.
_APPARATUS = re.compile(
    r"(?<!\S)(?:pagenum|pageno|(?:doc-)?pagebreak|mw-editsection|mw-cite-backlink|headerlink"
    r"|sortkey|katex-html|MathJax_Preview|footnote-back(?:ref)?|doc-backlink"
    r"|(?:hidden|d-none)(?!.{0,200}(?:inline|block|flex))|sr-only|visually-?hidden|screen-reader-text)(?!\S)"
)
_HIDING = re.compile(
    r"(?i)(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden"
    r"|text-decoration[\w-]*\s*:[^;]*line-through)"
)
_STRIKING = re.compile(r"(?i)line-through")
_NOT_FOR_SCREEN = re.compile(r"(?i)\s*(?:print|speech|aural|amzn-mobi)\s*$")
IMPORT = re.compile(r"""@import\s+(?:url\()?\s*["']?([^"')\s;]+)""")
_RAISING = re.compile(r"(?i)vertical-align\s*:\s*super")
# These also place ordinary text, so they make a note's mark only of digits that touch a word.
_LIFTING = re.compile(
    r"(?i)vertical-align\s*:\s*(?:(?:text-)?top|[\d.]*[1-9])|(?<![\w-])top\s*:\s*-"
)
_MARK_CLASS = re.compile(
    r"(?i)(?<![a-z])(?:sup|super(?:script)?|fn|(?:foot|end)?note|ref)(?![a-z])"
)
_FADING = re.compile(r"(?i)(?<![\w-])(?:font-size|opacity)\s*:\s*0(?![\d.])")
_INLINE = {"span", "a", "font", "small", "b", "i", "em", "strong", "sup", "sub"}
_BREAKING = re.compile(r"(?i)display\s*:\s*block")
_AT_RULE = re.compile(r"@[^{};@]*+\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}|/\*[^*]*+\*/")
_SELECTOR = re.compile(r"\s*(\w*[.#][\w-]+)\s*")
# For a tag, the open elements that it ends, and those beyond which it ends none.
_CELL_ENDS = ({"td", "th", "caption"}, {"tr", "table"})
_TERM_ENDS = ({"dt", "dd"}, {"dl", "table"})
_ENDS = {
    "li": ({"li"}, {"ul", "ol", "menu", "table"}),
    "tr": ({"tr", "td", "th", "caption"}, {"table"}),
    "option": ({"option"}, {"select"}),
    **dict.fromkeys(("td", "th"), _CELL_ENDS),
    **dict.fromkeys(("dt", "dd"), _TERM_ENDS),
    **dict.fromkeys(("rt", "rp"), ({"rt", "rp"}, {"ruby"})),
    **dict.fromkeys(("tbody", "tfoot"), ({"thead", "tbody", "tr", "caption"}, {"table"})),
}
_PARAGRAPH_ENDS = ({"p"}, {"td", "th", "li", "button", *BLOCKS - {"p"}})
_DEEPEST = 120  # as in a browser, what is nested deeper is placed beside its parent
_PAGE = re.compile(r"(?is)\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype html|html[\s>])")
_CHARSET = re.compile(rb"""(?i)<(?:meta[^<>]*charset|\?xml[^<>]*encoding)\s*=\s*["']?([\w-]+)""")


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element | str"] = field(default_factory=list)

    def elements(self) -> Iterator["Element"]:
        """This element and all inside it, in the order of the page."""
        waiting = [self]
        while waiting:
            yield (element := waiting.pop())
            waiting += [c for c in reversed(element.children) if isinstance(c, Element)]

    def text(self) -> str:
        """The characters inside, with no regard to layout."""
        return "".join(c if isinstance(c, str) else c.text() for c in self.children)


def is_html(text: str) -> bool:
    """Whether a text opens as a web page does."""
    return bool(_PAGE.match(text, 0, 4096))


def declared_encoding(head: bytes) -> str | None:
    """The encoding that a page's label means on the web, unless content tells it better."""
    import webencodings

    found = _CHARSET.search(head, 0, 4096)
    encoding = webencodings.lookup(found[1].decode()) if found else None
    if encoding is None or encoding.name.startswith(("utf", "x-user", "replace")):
        return None
    # Browsers decode these labels with a superset of Python's codec of the same name.
    wider = {"gbk": "gb18030", "shift_jis": "cp932", "euc-kr": "cp949", "big5": "big5hkscs"}
    return wider.get(encoding.name, str(encoding.codec_info.name))


def decoded_page(data: bytes, name: str) -> str:
    return "".join(unix_lines(decode_chunks([data], name, declared=declared_encoding(data))))


def parse_page(html: str, name: str, sheet: Callable[[str], str] | None = None) -> Element:
    """The page's tree. For a book's page, `sheet` gives a style sheet by its address.

    A book's page is XML, and may be set in SVG. On a web page, SVG is taken for a picture.
    """
    if sheet or html.lstrip().startswith("<?xml"):
        html = _CDATA.sub(lambda section: escape(section[1], quote=False), html)
    parser = _PageParser(sheet)
    try:
        parser.feed(html)
        parser.close()
    except AssertionError as error:  # how the parser reports a malformed declaration
        raise InputError(f"{name}, line {parser.getpos()[0]}: is not HTML: {error}") from None
    if parser.skipped:
        tag, line = parser.skipped
        raise InputError(f"{name}, line {line}: <{tag}> is never closed and hides the rest")
    parser.drop_hidden()
    return parser.open[0]


@lru_cache(16)
def _rules(sheet: str) -> dict[str, str]:
    """The declarations for each selector of the form ".class", "#id" or "tag.class"."""
    rules = {}
    for rule in _AT_RULE.sub("", sheet).split("}"):
        selectors, _, declarations = rule.partition("{")
        for selector in selectors.rpartition(";")[2].split(","):
            if match := _SELECTOR.fullmatch(selector):
                rules[match[1]] = declarations[:1000]
    return rules


class _PageParser(HTMLParser):
    def __init__(self, sheet: Callable[[str], str] | None) -> None:
        super().__init__()
        self._sheet = sheet or (lambda _: "")
        self._unseen = _UNSEEN if sheet else {*_UNSEEN, "svg"}
        self.open = [Element("")]
        self.skipped: tuple[str, int] | None = None  # the open element that holds no text
        self._counts: Counter[str] = Counter()  # of the open elements, by tag
        self._styles: dict[str, str] = {}  # by selector
        self._for_screen = True  # whether the last style sheet is one that a screen applies
        self._holders: dict[int, Element] = {}  # the elements that have a hidden child
        self._controlled: set[str] = set()  # the ids of what a button or a tab opens

    def drop_hidden(self) -> None:
        """A closed panel or tab stays, since a click shows it."""
        for holder in self._holders.values():
            kept: list[Element | str] = []
            before = holder
            for child in holder.children:
                if isinstance(child, str) or self._stays(child, holder, before):
                    kept.append(child)
                before = before if isinstance(child, str) else child
            holder.children = kept

    def _stays(self, element: Element, holder: Element, before: Element) -> bool:
        given = element.attributes
        if given.get("hidden") != "closed":
            return True
        kinds = f"{given.get('class', '')} {given.get('role', '')}"
        if _MESSAGE.search(kinds):
            return False
        named = _PANEL.search(f"{kinds} {holder.attributes.get('class', '')}")
        heads = () if before is holder else islice(before.elements(), 3)
        opened = any(
            "aria-expanded" in head.attributes and "aria-controls" not in head.attributes
            for head in heads
        )
        return bool(named or opened or given.get("id") in self._controlled)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self.skipped:
            return
        given = {key: value or "" for key, value in attrs}
        if tag in ("style", "link"):
            self._for_screen = not _NOT_FOR_SCREEN.match(given.get("media", ""))
            if self._for_screen and given.get("rel", "").lower() == "stylesheet":
                self._styles |= _rules(self._sheet(given.get("href", "")))
        if tag in _NOT_TEXT:
            self.skipped = tag, self.getpos()[0]
            return
        toggles = given.get("role") == "tab" or any(key.endswith("toggle") for key in given)
        for key in (*_CONTROLS, "href") if toggles else _CONTROLS:
            self._controlled.update(given.get(key, "").replace("#", "").split())
        if tag in HEADINGS and self.open[-1].tag in HEADINGS:
            self._close(len(self.open) - 1)
        if tag in BLOCKS:
            self._end_implied(*_PARAGRAPH_ENDS)
        if tag in _ENDS:
            self._end_implied(*_ENDS[tag])
        if len(self.open) > _DEEPEST:
            self._close(_DEEPEST)
        element = Element(tag, given)
        if self._is_shown(element):
            self.open[-1].children.append(element)
        if tag not in VOID:
            self.open.append(element)
            self._counts[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        if self.skipped:
            self.skipped = None if tag == self.skipped[0] else self.skipped
            return
        names = HEADINGS if tag in HEADINGS else (tag,)
        if any(self._counts[name] for name in names):
            for depth in reversed(range(len(self.open))):
                if self.open[depth].tag in names:
                    self._close(depth)
                    return
                if self.open[depth].tag == "table":  # a stray end tag in a cell
                    return
        elif tag in BLOCKS and tag not in VOID:
            self.open[-1].children.append(Element("p"))

    def handle_data(self, data: str) -> None:
        if not self.skipped:
            self.open[-1].children.append(data)
        elif self.skipped[0] == "style" and self._for_screen:
            imported = "".join(self._sheet(address) for address in IMPORT.findall(data)[:20])
            self._styles |= _rules(imported + data)

    def _is_shown(self, element: Element) -> bool:
        """Whether an element is seen. One that a style raises or sets apart gets a `shown-as`."""
        given = element.attributes
        if element.tag in self._unseen or not given:
            return element.tag not in self._unseen
        kinds = " ".join(given.get(key, "") for key in ("class", "role", "epub:type"))
        style = given.get("style", "")
        inline = element.tag in _INLINE
        if inline:  # a block that a sheet hides is most often a closed tab
            names = [f"#{given.get('id')}", *(f".{kind}" for kind in kinds.split())]
            names += [element.tag + name for name in names]
            style += "".join(f";{self._styles.get(name, '')}" for name in names)
        if _RAISING.search(style) or "noteref" in kinds or "fnanchor" in kinds:
            given["shown-as"] = "sup"
        elif _BREAKING.search(style) and element.tag in ("span", "a"):
            given["shown-as"] = "line"
        elif element.tag in ("span", "font", "small") and (
            _LIFTING.search(style) or _MARK_CLASS.search(kinds)
        ):
            given["shown-as"] = "a"
        elif given.get("role") == "heading":
            given["shown-as"] = tag if (tag := f"h{given.get('aria-level')}") in HEADINGS else "h2"
        if "mathml" in kinds or element.tag in ("html", "body"):
            return True  # a formula is hidden where a picture of it is shown
        hidden = given.get("hidden", "until-found") != "until-found" or _HIDING.search(style)
        drawn_formula = "aria-hidden" in given and (element.tag == "nobr" or "mjx-math" in kinds)
        if hidden and not inline and element.tag not in VOID and not _STRIKING.search(style):
            given["hidden"], self._holders[id(self.open[-1])] = "closed", self.open[-1]
            return True  # until `drop_hidden` knows what can be opened
        if hidden or drawn_formula or (inline and _FADING.search(style)):
            return False
        return element.tag in _PLACED or not _APPARATUS.search(kinds)

    def _end_implied(self, ended: set[str], bounds: set[str]) -> None:
        if any(self._counts[tag] for tag in ended):
            for depth in reversed(range(len(self.open))):
                if self.open[depth].tag in bounds:
                    return
                if self.open[depth].tag in ended:
                    self._close(depth)

    def _close(self, depth: int) -> None:
        for element in self.open[depth:]:
            self._counts[element.tag] -= 1
        del self.open[depth:]
