"""Markdown, rendered as HTML with its footnotes and its angle brackets kept."""

import re
from html import escape, unescape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from sbc_lab.common.errors import InputError
from sbc_lab.text.formats.extracted import Extracted
from sbc_lab.text.formats.markup.page import VOID
from sbc_lab.text.formats.markup.writer import read_html

_FRONT_MATTER = re.compile(
    r"\A(?:--- *\n[\w-]+:.*?\n(?:---|\.\.\.)|\+\+\+ *\n.*?\n\+\+\+) *\n", re.S
)
_TITLE = re.compile(r"(?im)^title *[:=] *(?:[>|][-+]? *$)?(.*(?:\n +.*)*)")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"' r"|'((?:[^']|'')*)'")
_DEEPEST = 50  # lists inside one another, each two of the parser's levels
_TAG = re.compile(r"<([A-Za-z][\w-]*)([^<>]*)>")
_END_TAG = re.compile(r"</([A-Za-z][\w-]*)")
_MAY_STAY_OPEN = {*VOID, "p", "li", "tr", "td", "th", "dt", "dd"}
# "[^1]: Ibid." and "[1]: Ibid." have the form of a link's definition, but hold no address.
_NOTE = re.compile(r"\[\^[^\]\s]+\]:|\[\d+\]:\s*[^\s/#:.<]+\.?\s*$")
_STARS_IN_SUM = re.compile(r"(?<=\d)\*{1,2}(?=\d)")
_HEADING_ID = re.compile(r" \{#[\w:.-]+\}$")
_NOTE_MARK = re.compile(r"\[\^([^\]\s]+)\]")


def read_markdown(markdown: str, name: str) -> Extracted:
    front = _FRONT_MATTER.match(markdown, 0, 1 << 14)
    body = markdown[front.end() if front else 0 :]
    title = _title(front[0]) if front else ""
    try:
        return read_html(_titled(_rendered(body, name, html=True), title), name)
    except InputError:  # prose that names a tag, as in "close <title> before </head>"
        return read_html(_titled(_rendered(body, name, html=False), title), name)


def _title(front_matter: str) -> str:
    """The title in YAML or TOML, on one line."""
    found = _TITLE.search(front_matter)
    title = " ".join(found[1].split()) if found else ""
    if quoted := _QUOTED.match(title):
        return quoted[1].replace('\\"', '"') if quoted[1] else (quoted[2] or "").replace("''", "'")
    return title.partition(" #")[0]


def _titled(html: str, title: str) -> str:
    """The title is the top heading, unless the text has such headings of its own."""
    if not title or re.match(rf"<h\d>{re.escape(title)}</h", unescape(html[:2000])):
        return html
    tag = "p" if "<h1>" in html else "h1"
    return f"<{tag}>{escape(title)}</{tag}>{html}"


def _rendered(markdown: str, name: str, *, html: bool) -> str:
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * _DEEPEST + 2, "html": html})
    parser.enable(["table", "strikethrough"])
    parser.block.ruler.at("reference", _link_definition)
    parser.inline.ruler.before("emphasis", "product", _product_sign)
    closed = set(_END_TAG.findall(markdown))

    def tag_or_text(match: re.Match[str]) -> str:
        """A tag that nothing closes is text, as in `List<String>`."""
        tag, rest = match[1], match[2]
        known = tag in _MAY_STAY_OPEN or (tag.isupper() and tag.lower() in VOID)
        return (
            match[0] if known or tag in closed or "=" in rest or "/" in rest else escape(match[0])
        )

    tokens = parser.parse(markdown)
    for block in tokens:
        if block.level > 2 * _DEEPEST and block.type.endswith(("item_open", "quote_open")):
            raise InputError(  # the parser would drop the rest of the file
                f"{name}: has lists or quotations nested deeper than the limit of {_DEEPEST} levels"
            )
        before: Token | None = None
        for token in [block, *(block.children or ())]:
            if token.type in ("html_inline", "html_block"):
                token.content = _TAG.sub(tag_or_text, token.content)
            elif token.type == "text":
                if before and before.type == "softbreak" and _NOTE.match(token.content):
                    before.type = "hardbreak"
                token.content = _NOTE_MARK.sub(r"[\1]", _HEADING_ID.sub("", token.content))
            before = token
    return str(parser.renderer.render(tokens, parser.options, {}))


def _product_sign(state: StateInline, silent: bool) -> bool:
    """The stars of `3*4*5` are no emphasis, which would make 345 of it."""
    if stars := _STARS_IN_SUM.match(state.src, state.pos):
        state.pending += "" if silent else stars[0]
        state.pos = stars.end()
    return bool(stars)


def _link_definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    line = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]]
    return not _NOTE.match(line) and reference(state, start, end, silent)
