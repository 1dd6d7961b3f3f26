"""A Word document, turned into HTML by mammoth.

Mammoth does not know which number Word shows for a paragraph, which text is hidden or raised, what
a formula, a field, a shape or a symbol font says, or that a style of one's own is a heading. Those
are first written into the document plainly.
"""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, tostring

import mammoth
from mammoth.docx.dingbats import dingbats

from sbc_lab.common.errors import InputError, warn
from sbc_lab.files.package import Package
from sbc_lab.text.formats.extracted import Extracted
from sbc_lab.text.formats.markup import page
from sbc_lab.text.formats.markup.word_formula import formula
from sbc_lab.text.formats.markup.word_objects import (
    diagram_paragraphs,
    drawn_paragraphs,
    embedded_html,
    related_parts,
)
from sbc_lab.text.formats.markup.word_styles import Styles, integer, local, value
from sbc_lab.text.formats.markup.writer import write_page

_TEXT_PARTS = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_MOST_COLUMNS = 63  # as in Word
_STYLE_MAP = "p[style-name='caption'] => figcaption:fresh"
# Mammoth drops these with what they hold, and keeps a smart tag's content.
_RENAMED = {"ptab": "tab", **dict.fromkeys(("moveTo", "fldSimple", "dir", "bdo"), "smartTag")}
_IGNORED = re.compile(r"An unrecognised element was ignored: .*[:}](\w+)")
_SYMBOL_FONTS = {font for font, _ in dingbats}
_EMBEDDED = "\ufdd0"  # no character; with a number, it holds an embedded file's place
_CLAUSE_END = re.compile(r"(?:[.;:,]|; (?:and|or))[\"”’)]?$")


def read_word(package: Package) -> Extracted:
    return write_page(_page(package, embedded=False))


def _page(package: Package, *, embedded: bool) -> page.Element:
    styles, plain = Styles(package), io.BytesIO()
    files: list[str] = []
    roots = []
    with zipfile.ZipFile(plain, "w") as archive:
        for part in package.names:
            if _TEXT_PARTS.fullmatch(part):
                roots.append(_Rewriter(package, part, styles, files).rewritten())
                archive.writestr(part, tostring(roots[-1], "utf-8"))
            elif part.endswith((".rels", "].xml", "styles.xml")):
                archive.writestr(part, tostring(package.xml(part), "utf-8"))
    try:
        result = mammoth.convert_to_html(plain, style_map=_STYLE_MAP, convert_image=lambda _: [])
    except MemoryError:
        raise
    except Exception as error:  # a damaged document can raise almost anything inside mammoth
        raise InputError(f"{package.name}: the Word document is damaged: {error!r}") from error
    _report([message.message for message in result.messages], roots, package.name)
    tree = page.parse_page(result.value, package.name)
    places = {f"{_EMBEDDED}{number}": part for number, part in enumerate(files)}
    for element in list(tree.elements()) if places else ():
        if element.tag == "p" and (place := element.text()) in places:
            element.children = [_embedded_page(package, places[place], nested=embedded)]
    return tree


def _report(messages: list[str], roots: list[Element], name: str) -> None:
    """Warn where mammoth says that it ignored something, and that thing shows text."""
    for message in dict.fromkeys(messages):
        if ignored := _IGNORED.fullmatch(message):
            path = f".//{{*}}{ignored[1]}//{{*}}t"
            if lost := [t.text for root in roots for t in root.iterfind(path) if t.text]:
                warn(f"{name}: left out the text in <{ignored[1]}>, such as {lost[0][:40]!r}")
        elif "w:sym" in message:
            warn(f"{name}: left out a symbol: {message.rpartition(': ')[2]}")


def _embedded_page(package: Package, part: str, *, nested: bool) -> page.Element:
    data, name = package.read(part), f"{package.name}, {part}"
    if data.startswith(b"PK") and not nested:
        return _page(Package(data, name, len(data)), embedded=True)
    if (html := embedded_html(data, part, name)) is None:
        warn(f"{name}: left out this embedded file; to merge it in, save the document with Word")
    return page.parse_page(html or "", name)


class _Rewriter:
    """Rewrites one part in the terms that mammoth knows. Embedded files are added to `files`."""

    def __init__(self, package: Package, part: str, styles: Styles, files: list[str]) -> None:
        self._package, self._styles, self._files = package, styles, files
        self._root = package.xml(part)
        self._related = related_parts(package, part)
        self._taken: set[str | None] = set()
        self._word = self._root.tag.partition("}")[0] + "}"

    def rewritten(self) -> Element:
        self._rewrite(self._root, None)
        paragraphs = [p for p in self._root.iter(f"{self._word}p") if p.find("{*}pPr") is not None]
        levels = {p: level for p in paragraphs if (level := self._styles.heading_level(p))}
        clauses = _clauses(list(levels))
        for paragraph in paragraphs:
            settings = paragraph.findall("{*}pPr")[0]
            deleted = settings.find("{*}rPr/{*}del") is not None
            label = "" if deleted else self._styles.label(paragraph)
            kept = ("rPr",) if paragraph in levels else ("pStyle", "rPr")
            settings[:] = [setting for setting in settings if local(setting) in kept]
            if label and any(text.strip() for text in paragraph.itertext()):
                paragraph.insert(1, self._run(f"{label} "))
            if paragraph in levels and paragraph not in clauses:
                settings.append(self._new("pStyle", val=f"Heading{min(levels[paragraph], 6)}"))
        return self._root

    def _rewrite(self, parent: Element, style: str | None) -> None:
        """`style` is that of the paragraph around `parent`."""
        style = value(parent, "pPr/pStyle") if local(parent) == "p" else style
        parent[:] = [made for child in parent for made in self._plain(child, style)]
        for child in parent:
            if local(child) not in ("pPr", "rPr", "trPr"):
                self._rewrite(child, style)

    def _plain(self, element: Element, style: str | None) -> Iterator[Element]:
        """What takes an element's place."""
        match tag := local(element):
            case "del" | "moveFrom":
                return
            case "AlternateContent":  # the same thing, for newer and for older programs
                versions = [e for e in element if e.find(".//{*}t") is not None] or list(element)[
                    :1
                ]
                for child in versions[-1] if versions else ():
                    yield from self._plain(child, style)
                return
            case "oMath" | "oMathPara":
                for holder in element.iter():
                    holder[:] = [c for c in holder if local(c) not in ("del", "moveFrom")]
                element = self._run(formula(element))
            case "drawing" | "pict" | "object":
                element = self._new("pict", *self._boxed(element))
            case "ruby":
                element = self._new("smartTag", *element.iterfind("{*}rubyBase/*"))
            case "altChunk" if part := self._take(element, "id"):
                element = self._new("p", self._run(f"{_EMBEDDED}{len(self._files)}"))
                self._files.append(part)
            case "fldChar" if entries := element.findall("{*}ffData/{*}ddList/{*}listEntry"):
                default = integer(value(element, "ffData/ddList/default"), 0)
                chosen = integer(value(element, "ffData/ddList/result"), default)
                yield from (self._run(value(e, "") or "") for e in entries[chosen : chosen + 1])
            case "br" | "cr":  # a page break too parts two words
                element = self._new("br")
            case "pPr":
                for mark in element.iterfind("{*}rPr/{*}moveFrom"):
                    mark.tag = f"{self._word}del"
            case "tr":
                if value(element, "trPr/del") is not None:
                    return
                skipped = min(integer(value(element, "trPr/gridBefore"), 0), _MOST_COLUMNS)
                element[:0] = [self._new("tc") for _ in range(skipped)]
            case "r":
                self._apply_font(element, self._styles.font(element, style))
            case _ if tag in _RENAMED:
                element.tag = self._word + _RENAMED[tag]
        yield element

    def _boxed(self, shape: Element) -> Iterator[Element]:
        """The paragraphs and tables in a drawing's text boxes, diagrams and lettering."""
        for child in shape:
            texts: Iterable[str] = ()
            match local(child):
                case "txbxContent":
                    yield from child
                case "relIds" if part := self._take(child, "dm"):
                    texts = diagram_paragraphs(self._package.xml(part))
                case "txBody":
                    texts = drawn_paragraphs(child)
                case "textpath":
                    texts = [child.get("string", "")]
                case "AlternateContent":
                    yield from self._boxed(self._new("pict", *self._plain(child, None)))
                case _:
                    yield from self._boxed(child)
            yield from (self._new("p", self._run(text)) for text in texts)

    def _take(self, element: Element, attribute: str) -> str | None:
        """The part that an element refers to. Each is given once, so that none is multiplied."""
        keys = [key for name, key in element.items() if name.endswith(f"}}{attribute}")]
        part = self._related.get(keys[0]) if keys else None
        if part in self._taken:
            return None
        self._taken.add(part)
        return part

    def _apply_font(self, run: Element, font: dict[str, str]) -> None:
        """Keep only what changes the text. Fonts and colours are most of mammoth's time."""
        run[:] = [child for child in run if local(child) != "rPr"]
        if any(
            font.get(e, "0") not in ("0", "false", "off") for e in ("vanish", "strike", "dstrike")
        ):
            run.clear()
        texts = run.findall("{*}t")
        for text in texts if font.get("face") in _SYMBOL_FONTS else ():
            codes = (ord(character) for character in text.text or "")
            text.text = "".join(
                chr(dingbats.get((font["face"], code % 0xF000), code)) for code in codes
            )
        lifted = integer(font.get("position"), 0) > 3 and "".join(run.itertext()).isdigit()
        if texts and (shift := "superscript" if lifted else font.get("vertAlign")):
            run.insert(0, self._new("rPr", self._new("vertAlign", val=shift)))

    def _new(self, tag: str, *children: Element, **attributes: str) -> Element:
        made = Element(self._word + tag, {self._word + k: v for k, v in attributes.items()})
        made.extend(children)
        return made

    def _run(self, text: str) -> Element:
        run = self._new("r")
        SubElement(run, f"{self._word}t").text = text
        return run


def _clauses(headings: list[Element]) -> set[Element]:
    """The paragraphs that are in the outline only to be numbered, as a contract's clauses are.

    They end as sentences do, and are long or in a style that is mostly used for sentences.
    """
    by_style: defaultdict[str | None, dict[Element, str]] = defaultdict(dict)
    for paragraph in headings:
        text = "".join(t.text or "" for t in paragraph.iterfind(".//{*}t")).strip()
        by_style[value(paragraph, "pPr/pStyle")][paragraph] = text
    clauses: set[Element] = set()
    for texts in by_style.values():
        ended = {p: text.split() for p, text in texts.items() if _CLAUSE_END.search(text)}
        small = {p: sum(map(str.islower, words)) for p, words in ended.items()}
        mostly = 2 * sum(count > 3 for count in small.values()) > len(texts)
        clauses.update(p for p, count in small.items() if count > (1 if mostly else 9))
    return clauses
