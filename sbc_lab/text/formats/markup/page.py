"""An HTML page as a tree of the elements that a reader sees."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

from sbc_lab.common.errors import InputError

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
BLOCKS = {
    *("p", "div", "pre", "blockquote", "hr", "center", "ul", "ol", "dl", "table", "caption"),
    *("figure", "figcaption", "form", "fieldset", "article", "section", "aside", "header"),
    *("footer", "main", "nav", "address", "details", "summary", "legend", "menu", *HEADINGS),
}
_PLACED = {*BLOCKS, "td", "th", "tr", "li"}  # kept, whatever their class
_NOT_TEXT = {"script", "style", "title", "template", "noscript", "svg", "iframe"}
_UNSEEN = {"rt", "rp", "del", "s", "strike", "annotation", "annotation-xml", "datalist"}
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
_SELECTOR = re.compile(rf"\s*(?:{'|'.join(sorted(_INLINE))})?([.#][\w-]+)\s*")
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


def parse_page(html: str, name: str, style: str = "") -> Element:
    """The page's tree. `style` is a style sheet that it links to."""
    parser = _PageParser()
    parser.read_style(style)
    try:
        parser.feed(html)
        parser.close()
    except AssertionError as error:  # how the parser reports a malformed declaration
        raise InputError(f"{name}, line {parser.getpos()[0]}: is not HTML: {error}") from None
    if parser.skipped:
        tag, line = parser.skipped
        raise InputError(f"{name}, line {line}: <{tag}> is never closed and hides the rest")
    return parser.open[0]


class _PageParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("")]
        self.skipped: tuple[str, int] | None = None  # the open element that holds no text
        self._depth = 0  # of elements with that one's name
        self._counts: Counter[str] = Counter()  # of the open elements, by tag
        self._styles: dict[str, str] = {}  # by ".class" or "#id"

    def read_style(self, sheet: str) -> None:
        for rule in _AT_RULE.sub("", sheet).split("}"):
            selectors, _, declarations = rule.partition("{")
            for selector in selectors.rpartition(";")[2].split(","):
                if match := _SELECTOR.fullmatch(selector):
                    self._styles[match[1]] = declarations[:1000]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self.skipped:
            self._depth += tag == self.skipped[0] == "svg"
            return
        if tag in _NOT_TEXT:
            self.skipped, self._depth = (tag, self.getpos()[0]), 1
            return
        if tag in HEADINGS and self.open[-1].tag in HEADINGS:
            self._close(len(self.open) - 1)
        if tag in BLOCKS:
            self._end_implied(*_PARAGRAPH_ENDS)
        if tag in _ENDS:
            self._end_implied(*_ENDS[tag])
        if len(self.open) > _DEEPEST:
            self._close(_DEEPEST)
        element = Element(tag, {key: value or "" for key, value in attrs})
        if self._is_shown(element):
            self.open[-1].children.append(element)
        if tag not in VOID:
            self.open.append(element)
            self._counts[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        if self.skipped:
            self._depth -= tag == self.skipped[0]
            self.skipped = self.skipped if self._depth else None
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
        elif self.skipped[0] == "style":
            self.read_style(data)

    def _is_shown(self, element: Element) -> bool:
        """Whether an element is seen. One that a style raises or sets apart gets a `shown-as`."""
        given = element.attributes
        if element.tag in _UNSEEN or not given:
            return element.tag not in _UNSEEN
        kinds = " ".join(given.get(key, "") for key in ("class", "role", "epub:type"))
        style = given.get("style", "")
        inline = element.tag in _INLINE
        if inline:  # a block that a sheet hides is most often a closed tab
            names = [f"#{given.get('id')}", *(f".{kind}" for kind in kinds.split())]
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
